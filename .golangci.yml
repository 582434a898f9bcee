version: "2"

run:
  build-tags: [integration]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - gocritic
    - intrange
    - misspell
    - nolintlint
    - revive
    - testifylint
    - unconvert
    - unparam
    - usetesting
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    testifylint:
      disable: [require-error]
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)$
          msg: a pure package is given the time
        - pattern: ^rand\.(Int|Uint|Float|Perm|Shuffle|N$|Read$|Text$)
          msg: a pure package is given its randomness
    # Each rule lists the packages of ours that a folder may stand on.
    depguard:
      rules:
        content:
          list-mode: lax
          files: ["${base-path}/content/**", "!$test"]
          deny: &ours
            - pkg: github.com/coopkit/coopkit
              desc: this folder may not stand on that one
          allow:
            - github.com/coopkit/coopkit/content
        rules:
          list-mode: lax
          files: ["${base-path}/rules/**", "${base-path}/internal/save/**", "${base-path}/internal/state/**", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/content$
            - github.com/coopkit/coopkit/internal/save
            - github.com/coopkit/coopkit/internal/state$
            - github.com/coopkit/coopkit/rules$
            - github.com/coopkit/coopkit/rules/fixed$
        fixed:
          list-mode: strict
          files: ["${base-path}/rules/fixed/**", "!$test"]
          # Every game's wasm links it, so it stands on little.
          allow: [bytes$, errors$, math$, math/bits$, strconv$, strings$]
        round:
          list-mode: strict
          files: ["${base-path}/rules/round/**", "!$test"]
          allow: [errors$, fmt$, iter$, math/bits$, slices$, strings$, github.com/coopkit/coopkit/rules$]
        on-rules:
          list-mode: lax
          files:
            - "${base-path}/testing/testgame/**"
            - "${base-path}/internal/demo/*.go"
            - "!$test"
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/content$
            - github.com/coopkit/coopkit/rules
        lockstep:
          list-mode: lax
          files: ["${base-path}/lockstep/*.go", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/rules$
            - github.com/coopkit/coopkit/signal$
        wire:
          list-mode: lax
          files: ["${base-path}/internal/wire/*.go", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/content$
            - github.com/coopkit/coopkit/lockstep$
            - github.com/coopkit/coopkit/signal$
        lobby:
          list-mode: lax
          files: ["${base-path}/lobby/*.go", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/content$
            - github.com/coopkit/coopkit/internal/servername$
            - github.com/coopkit/coopkit/internal/wire$
            - github.com/coopkit/coopkit/lockstep$
            - github.com/coopkit/coopkit/rules$
            - github.com/coopkit/coopkit/signal$
        peerlink:
          list-mode: lax
          files: ["${base-path}/internal/peerlink/*.go", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/internal/clock$
            - github.com/coopkit/coopkit/internal/pack$
            - github.com/coopkit/coopkit/internal/wire$
            - github.com/coopkit/coopkit/signal$
        sigclient:
          list-mode: lax
          files: ["${base-path}/internal/sigclient/*.go", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/internal/clock$
            - github.com/coopkit/coopkit/internal/peerlink$
            - github.com/coopkit/coopkit/lockstep$
            - github.com/coopkit/coopkit/rules$
            - github.com/coopkit/coopkit/signal$
        sim:
          list-mode: lax
          files: ["${base-path}/internal/sim/*.go", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/content$
            - github.com/coopkit/coopkit/internal/state$
            - github.com/coopkit/coopkit/lockstep$
            - github.com/coopkit/coopkit/rules$
            - github.com/coopkit/coopkit/rules/round$
        desync:
          list-mode: lax
          files: ["${base-path}/internal/desync/*.go", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/internal/clock$
            - github.com/coopkit/coopkit/internal/delta$
            - github.com/coopkit/coopkit/internal/diff$
            - github.com/coopkit/coopkit/internal/sim$
            - github.com/coopkit/coopkit/internal/tape$
            - github.com/coopkit/coopkit/lockstep$
            - github.com/coopkit/coopkit/replay$
            - github.com/coopkit/coopkit/rules$
        run:
          list-mode: lax
          files: ["${base-path}/internal/run/*.go", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/internal/clock$
            - github.com/coopkit/coopkit/internal/desync$
            - github.com/coopkit/coopkit/internal/fault$
            - github.com/coopkit/coopkit/internal/peerlink$
            - github.com/coopkit/coopkit/internal/sim$
            - github.com/coopkit/coopkit/internal/tape$
            - github.com/coopkit/coopkit/internal/wire$
            - github.com/coopkit/coopkit/lobby$
            - github.com/coopkit/coopkit/replay$
            - github.com/coopkit/coopkit/lockstep$
            - github.com/coopkit/coopkit/rules$
            - github.com/coopkit/coopkit/signal$
        ending:
          list-mode: lax
          files: ["${base-path}/internal/ending/*.go", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/internal/clock$
            - github.com/coopkit/coopkit/internal/pack$
            - github.com/coopkit/coopkit/internal/peerlink$
            - github.com/coopkit/coopkit/internal/run$
            - github.com/coopkit/coopkit/internal/sigclient$
            - github.com/coopkit/coopkit/internal/wire$
            - github.com/coopkit/coopkit/lobby$
            - github.com/coopkit/coopkit/lockstep$
            - github.com/coopkit/coopkit/signal$
        messaging:
          list-mode: lax
          files: ["${base-path}/internal/messaging/*.go", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/internal/wire$
            - github.com/coopkit/coopkit/rules$
            - github.com/coopkit/coopkit/signal$
        fetch:
          list-mode: lax
          files: ["${base-path}/internal/fetch/*.go", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/content$
            - github.com/coopkit/coopkit/content/load$
            - github.com/coopkit/coopkit/internal/wire$
            - github.com/coopkit/coopkit/signal$
        member:
          list-mode: lax
          files: ["${base-path}/internal/member/*.go", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/content$
            - github.com/coopkit/coopkit/internal/clock$
            - github.com/coopkit/coopkit/internal/ending$
            - github.com/coopkit/coopkit/internal/fault$
            - github.com/coopkit/coopkit/internal/fetch$
            - github.com/coopkit/coopkit/internal/messaging$
            - github.com/coopkit/coopkit/internal/peerlink$
            - github.com/coopkit/coopkit/internal/run$
            - github.com/coopkit/coopkit/internal/sigclient$
            - github.com/coopkit/coopkit/internal/sim$
            - github.com/coopkit/coopkit/internal/wire$
            - github.com/coopkit/coopkit/lobby$
            - github.com/coopkit/coopkit/lockstep$
            - github.com/coopkit/coopkit/rules$
            - github.com/coopkit/coopkit/signal$
        demo-maps:
          list-mode: lax
          files: ["${base-path}/internal/demo/maps/**", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/content
            - github.com/coopkit/coopkit/internal/demo$
        demo-progress:
          list-mode: lax
          files: ["${base-path}/internal/demo/progress/**", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/coop$
            - github.com/coopkit/coopkit/coop/flow$
            - github.com/coopkit/coopkit/coop/profile$
            - github.com/coopkit/coopkit/coop/profile/career$
            - github.com/coopkit/coopkit/internal/demo$
            - github.com/coopkit/coopkit/signal$
        leaves:
          list-mode: lax
          files: ["${base-path}/internal/clock/*.go", "${base-path}/internal/delta/*.go", "${base-path}/internal/durable/*.go", "${base-path}/internal/fault/*.go", "${base-path}/internal/hook/*.go", "!$test"]
          deny: *ours
        diff:
          list-mode: lax
          files: ["${base-path}/internal/diff/*.go", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/internal/state$
        replay:
          list-mode: lax
          files: ["${base-path}/replay/**", "${base-path}/internal/tape/**", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/content$
            - github.com/coopkit/coopkit/lobby$
            - github.com/coopkit/coopkit/lockstep$
            - github.com/coopkit/coopkit/internal/pack
            - github.com/coopkit/coopkit/internal/save$
            - github.com/coopkit/coopkit/internal/tape
            - github.com/coopkit/coopkit/rules$
        vet:
          list-mode: lax
          files: ["${base-path}/cmd/coopkit/internal/vet/*.go"]
          deny: *ours
        testfrom:
          list-mode: lax
          files: ["${base-path}/cmd/coopkit/internal/testfrom/*.go", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/cmd/coopkit/internal/vet$
            - github.com/coopkit/coopkit/content$
            - github.com/coopkit/coopkit/replay$
        signal:
          list-mode: lax
          files: ["${base-path}/signal/*.go", "!$test"]
          deny: *ours
        server:
          list-mode: lax
          files: ["${base-path}/signal/server/*.go", "${base-path}/internal/server/**", "!$test"]
          deny:
            - pkg: github.com/coopkit/coopkit
              desc: this folder may not stand on that one
            - {pkg: github.com/pion, desc: TURN belongs in signal/server/turn}
            - {pkg: github.com/prometheus, desc: metrics belong in signal/server/metrics}
            - {pkg: github.com/nats-io, desc: NATS belongs in signal/server/natsbus}
            - {pkg: github.com/go-jose, desc: JWTs belong in signal/server/signin}
            - {pkg: github.com/caddyserver, desc: ACME belongs in cmd/signald/internal/certs}
          allow:
            - github.com/coopkit/coopkit/internal/server/
            - github.com/coopkit/coopkit/internal/servername
            - github.com/coopkit/coopkit/signal$
        natsbus:
          list-mode: lax
          files: ["${base-path}/signal/server/natsbus/**", "!$test"]
          deny:
            - pkg: github.com/coopkit/coopkit
              desc: this folder may not stand on that one
            - {pkg: github.com/nats-io/nats-server, desc: only tests embed the NATS server}
          allow:
            - github.com/coopkit/coopkit/internal/server/
            - github.com/coopkit/coopkit/signal/server$
        signin:
          list-mode: lax
          files: ["${base-path}/signal/server/signin/**", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/internal/servername$
            - github.com/coopkit/coopkit/signal$
            - github.com/coopkit/coopkit/signal/server$
        admin:
          list-mode: lax
          files: ["${base-path}/signal/server/admin/**", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/internal/durable$
            - github.com/coopkit/coopkit/internal/server/
            - github.com/coopkit/coopkit/internal/servername$
            - github.com/coopkit/coopkit/signal$
            - github.com/coopkit/coopkit/signal/server$
        match:
          list-mode: lax
          files: ["${base-path}/internal/server/match/**", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/signal$
        record:
          list-mode: lax
          files: ["${base-path}/internal/server/record/**", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/internal/server/frames$
            - github.com/coopkit/coopkit/signal$
        board:
          list-mode: lax
          files: ["${base-path}/internal/server/board/**", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/internal/server/frames$
            - github.com/coopkit/coopkit/internal/server/match$
            - github.com/coopkit/coopkit/internal/server/record$
            - github.com/coopkit/coopkit/signal$
        frames:
          list-mode: strict
          files: ["${base-path}/internal/server/frames/**", "!$test"]
          allow: [bytes$, encoding/binary$, math$, github.com/coopkit/coopkit/signal$]
        on-server:
          list-mode: lax
          files: ["${base-path}/signal/server/turn/**", "${base-path}/signal/server/metrics/**", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/internal/server/frames
            - github.com/coopkit/coopkit/signal$
            - github.com/coopkit/coopkit/signal/server$
        certs:
          list-mode: lax
          files: ["${base-path}/cmd/signald/internal/certs/**", "${base-path}/internal/acmetest/**", "!$test"]
          deny: *ours
        load:
          list-mode: lax
          files: ["${base-path}/cmd/signalload/internal/load/**", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/internal/clock$
            - github.com/coopkit/coopkit/internal/peerlink$
            - github.com/coopkit/coopkit/internal/sigclient$
            - github.com/coopkit/coopkit/rules$
            - github.com/coopkit/coopkit/signal$
        coop:
          list-mode: lax
          files: ["${base-path}/coop/*.go", "!$test"]
          deny:
            - pkg: github.com/coopkit/coopkit
              desc: this folder may not stand on that one
            - pkg: github.com/pion
              desc: transports belong in coop/rtc
            - pkg: github.com/coder/websocket
              desc: transports belong in coop/rtc
          allow:
            - github.com/coopkit/coopkit/content
            - github.com/coopkit/coopkit/internal/clock$
            - github.com/coopkit/coopkit/internal/desync$
            - github.com/coopkit/coopkit/internal/fault$
            - github.com/coopkit/coopkit/internal/fetch$
            - github.com/coopkit/coopkit/internal/hook$
            - github.com/coopkit/coopkit/internal/member$
            - github.com/coopkit/coopkit/internal/messaging$
            - github.com/coopkit/coopkit/internal/peerlink$
            - github.com/coopkit/coopkit/internal/run$
            - github.com/coopkit/coopkit/internal/sigclient$
            - github.com/coopkit/coopkit/internal/sim$
            - github.com/coopkit/coopkit/internal/wire$
            - github.com/coopkit/coopkit/lobby$
            - github.com/coopkit/coopkit/lockstep$
            - github.com/coopkit/coopkit/replay$
            - github.com/coopkit/coopkit/rules$
            - github.com/coopkit/coopkit/signal$
        saves:
          list-mode: lax
          files: ["${base-path}/coop/saves/**", "${base-path}/coop/dedicated/**", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/coop$
            - github.com/coopkit/coopkit/coop/profile/indexeddb$
            - github.com/coopkit/coopkit/coop/profile/kv$
            - github.com/coopkit/coopkit/coop/saves$
            - github.com/coopkit/coopkit/internal/durable$
            - github.com/coopkit/coopkit/replay$
            - github.com/coopkit/coopkit/rules$
            - github.com/coopkit/coopkit/signal$
        rtc:
          list-mode: lax
          files: ["${base-path}/coop/rtc/**", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/coop$
            - github.com/coopkit/coopkit/internal/browser$
            - github.com/coopkit/coopkit/internal/servername
            - github.com/coopkit/coopkit/internal/socket$
            - github.com/coopkit/coopkit/signal$
        socket:
          list-mode: lax
          files: ["${base-path}/internal/socket/*.go", "${base-path}/internal/browser/*.go", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/internal/browser$
        flow:
          list-mode: lax
          files: ["${base-path}/coop/flow/**", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/coop$
            - github.com/coopkit/coopkit/internal/hook$
            - github.com/coopkit/coopkit/internal/wire$
            - github.com/coopkit/coopkit/rules$
            - github.com/coopkit/coopkit/signal$
        profile:
          list-mode: lax
          files: ["${base-path}/coop/profile/*.go", "${base-path}/coop/profile/internal/wire/**", "!$test"]
          deny:
            - pkg: github.com/coopkit/coopkit
              desc: this folder may not stand on that one
            - {pkg: go.etcd.io, desc: storage belongs in a store's own package}
          allow:
            - github.com/coopkit/coopkit/coop$
            - github.com/coopkit/coopkit/coop/profile/internal
            - github.com/coopkit/coopkit/internal/save
        profile-stores:
          list-mode: lax
          files: ["${base-path}/coop/profile/kv/**", "${base-path}/coop/profile/bolt/**", "${base-path}/coop/profile/indexeddb/**", "${base-path}/coop/profile/natsdb/**", "${base-path}/testing/profiletest/**", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/coop/profile$
            - github.com/coopkit/coopkit/coop/profile/internal
            - github.com/coopkit/coopkit/coop/profile/kv$
            - github.com/coopkit/coopkit/coop$
            - github.com/coopkit/coopkit/internal/durable$
        profile-remote:
          list-mode: lax
          files: ["${base-path}/coop/profile/remote/**", "${base-path}/coop/profile/internal/protocol/**", "!$test"]
          deny:
            - pkg: github.com/coopkit/coopkit
              desc: this folder may not stand on that one
            - {pkg: net/http, desc: a browser build must not link it}
          allow:
            - github.com/coopkit/coopkit/coop$
            - github.com/coopkit/coopkit/coop/profile$
            - github.com/coopkit/coopkit/coop/profile/internal
            - github.com/coopkit/coopkit/coop/profile/kv$
            - github.com/coopkit/coopkit/internal/servername$
            - github.com/coopkit/coopkit/internal/socket$
            - github.com/coopkit/coopkit/signal$
        profile-service:
          list-mode: lax
          files: ["${base-path}/coop/profile/service/**", "!$test"]
          deny:
            - pkg: github.com/coopkit/coopkit
              desc: this folder may not stand on that one
            - {pkg: github.com/nats-io, desc: a database is linked only if it is used}
            - {pkg: go.etcd.io, desc: a database is linked only if it is used}
          allow:
            - github.com/coopkit/coopkit/coop$
            - github.com/coopkit/coopkit/coop/profile$
            - github.com/coopkit/coopkit/coop/profile/internal/protocol$
            - github.com/coopkit/coopkit/coop/profile/kv$
            - github.com/coopkit/coopkit/internal/servername$
            - github.com/coopkit/coopkit/signal$
            - github.com/coopkit/coopkit/signal/server$
        career:
          list-mode: lax
          files: ["${base-path}/coop/profile/career/**", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/coop$
            - github.com/coopkit/coopkit/coop/flow$
            - github.com/coopkit/coopkit/coop/profile$
        synccheck:
          list-mode: lax
          files: ["${base-path}/internal/synccheck/**", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/content$
            - github.com/coopkit/coopkit/internal/diff
            - github.com/coopkit/coopkit/internal/state$
            - github.com/coopkit/coopkit/replay$
            - github.com/coopkit/coopkit/rules$
        cooptest:
          list-mode: lax
          files: ["${base-path}/testing/cooptest/**", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/content$
            - github.com/coopkit/coopkit/coop$
            - github.com/coopkit/coopkit/internal/server/
            - github.com/coopkit/coopkit/coop/flow$
            - github.com/coopkit/coopkit/coop/profile
            - github.com/coopkit/coopkit/internal/synccheck
            - github.com/coopkit/coopkit/lockstep$
            - github.com/coopkit/coopkit/replay$
            - github.com/coopkit/coopkit/rules$
            - github.com/coopkit/coopkit/signal$
            - github.com/coopkit/coopkit/testing/profiletest$
        serve:
          list-mode: lax
          files: ["${base-path}/web/serve/**", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/content
            - github.com/coopkit/coopkit/coop$
            - github.com/coopkit/coopkit/signal/server
        page:
          list-mode: lax
          files: ["${base-path}/web/page/**", "${base-path}/internal/workbench/**", "!$test"]
          deny: *ours
          allow:
            - github.com/coopkit/coopkit/coop$
            - github.com/coopkit/coopkit/coop/rtc$
            - github.com/coopkit/coopkit/internal/browser$
            - github.com/coopkit/coopkit/internal/workbench$
            - github.com/coopkit/coopkit/internal/tape$
            - github.com/coopkit/coopkit/coop/profile/indexeddb$
            - github.com/coopkit/coopkit/coop/profile/kv$
            - github.com/coopkit/coopkit/replay$
            - github.com/coopkit/coopkit/rules
            - github.com/coopkit/coopkit/signal$
            - github.com/coopkit/coopkit/testing/cooptest$
        examples:
          list-mode: lax
          files: ["**/examples/**", "${base-path}/internal/starter/game/**"]
          deny:
            - {pkg: github.com/coopkit/coopkit/internal, desc: an example uses only what any game can}
        pure:
          list-mode: lax
          files:
            - "${base-path}/lockstep/*.go"
            - "${base-path}/lobby/**"
            - "${base-path}/internal/clock/**"
            - "${base-path}/internal/desync/**"
            - "${base-path}/internal/ending/**"
            - "${base-path}/internal/member/**"
            - "${base-path}/internal/messaging/**"
            - "${base-path}/internal/peerlink/**"
            - "${base-path}/internal/run/**"
            - "${base-path}/internal/sigclient/**"
            - "${base-path}/internal/sim/**"
            - "${base-path}/internal/wire/**"
            - "${base-path}/internal/server/**"
            - "!${base-path}/internal/server/cluster/bus.go"
            - "${base-path}/coop/flow/table.go"
            - "!$test"
          deny:
            - {pkg: sync, desc: a pure package holds no lock}
            - {pkg: net, desc: a pure package holds no socket}
            - {pkg: os, desc: a pure package does no I/O}
            - {pkg: context, desc: a pure package never waits}
            - {pkg: crypto/rand, desc: a pure package is given its randomness}
  exclusions:
    rules:
      - linters: [forbidigo]
        path-except: ^(lockstep|lobby|internal/(clock|desync|ending|member|messaging|peerlink|run|sigclient|sim|wire)|rules|rules/fixed|rules/round|internal/server/[a-z]+|internal/demo|testing/testgame)/[^/]*\.go$
      - linters: [forbidigo]
        path: _test\.go$

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
