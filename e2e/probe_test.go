//go:build integration && unix && !race

package e2e

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"sync"

	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	webserve "github.com/coopkit/coopkit/web/serve"
)

var buildProbe = sync.OnceValues(func() (webserve.Game, error) {
	watchSources()
	return webserve.Builder{Dir: "..", Package: "./e2e/testdata/probe"}.Build(context.Background())
})

// probeOptions set up a page with testdata/probe on it.
type probeOptions struct {
	server string // the signalling server
	turn   string // a TURN server that takes the user "u" with the credential "c"
	worker string // the worker's URL
	policy string // the content security policy

	relayedOnly bool
}

func (c chromium) openProbe(options probeOptions) *tab {
	c.t.Helper()
	game, err := buildProbe()
	require.NoError(c.t, err)
	files := http.FileServer(http.Dir("testdata/probe"))
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/game.wasm":
			w.Header().Set("Content-Type", "application/wasm")
			w.Header().Set("Content-Encoding", "gzip")
			_, _ = w.Write(game.GzippedWasm)
		case "/wasm_exec.js":
			w.Header().Set("Content-Type", "text/javascript")
			_, _ = w.Write(game.WasmExec)
		case "/tick.js":
			w.Header().Set("Content-Type", "text/javascript")
			_, _ = w.Write([]byte(coop.WorkerScript()))
		default:
			w.Header().Set("Content-Security-Policy", options.policy)
			files.ServeHTTP(w, r)
		}
	}))
	c.t.Cleanup(site.Close)
	if options.server == "" {
		options.server = site.URL // for a probe that plays alone, and never dials
	}
	query := url.Values{"server": {options.server}, "turn": {options.turn}, "worker": {options.worker}}
	query.Set("relayedOnly", strconv.FormatBool(options.relayedOnly))
	p := c.open(site.URL + "/?" + query.Encode())
	p.await("window.probe?.alone")
	return p
}

// playAlone returns once the probe is some steps into a run of its own.
func (p *tab) playAlone() {
	p.t.Helper()
	p.do("probe.steps = 0; probe.alone()")
	p.await(`probe.look().phase === "lobby"`)
	p.do("probe.start()")
	p.await("probe.steps > 10")
}

// leaveProbe returns once the probe's seat is released and nothing is open.
func (p *tab) leaveProbe() {
	p.t.Helper()
	p.do("probe.leave()")
	p.await("probe.released && spy.open() === 0")
}

// enter has the probe join a native host, and returns once their run is under way.
func (w *world) enter(probe *tab, host *player) {
	w.Helper()
	probe.do("probe.steps = 0; probe.join(%q)", host.code())
	w.until("the probe is linked", func() bool {
		players := last[coop.Lobby](host).Players
		return len(players) == 2 && players[1].Linked
	})
	w.start(host)
	probe.await("probe.steps > 0")
}
