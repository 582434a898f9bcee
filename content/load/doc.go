// Package load loads a match whole or not at all.
//
// The game turns the host's settings into a [Plan]: layers of files (common content, the map's,
// mods) and stages that decode and bake them. A [Match] runs the plan in the background and, once
// nothing can fail any more, installs the result on its next [Match.Tick]. What a stage derives is
// kept in a [Cache]. [Once] is the blocking way, for replays, tools and tests.
//
// # Layers
//
// A later layer replaces a whole file of an earlier one. A broken override fails the load, and so
// does a layer with no files. Pictures, sounds and fonts are read when a stage asks for them, and
// may hold 256 MiB each. All other files are read at once.
//
// # Stages
//
// Stages run once the layers are read. They pass values to each other through the variables of the
// Plan call that made them. A stage that panics fails the load, with its stack in the error.
//
// In a browser each checkpoint of a [Job] also lets the page draw. With cooptest's Ticker.Go as
// [Options.Go], a load runs within one tick, and a test repeats exactly.
//
// # Requests
//
// A client calls [Match.Load], [Match.Tick] and [Match.Teardown] itself, so hooks run as the game's
// rules do, and never during a view. A new request tears a live match down first. Each request ends
// once, and [Options.Log] gets a line such as:
//
//	load 2 "cave": ready; reused ["navigation"], built []; decoded 3, shared 1; overrides 1, duplicates 0; reused the layers ["common"] and 2 decodes
//
// # The order of hooks
//
//   - When every stage has succeeded, each [Resource]'s Install runs in the order of registration,
//     and then [Options.Announce]. If an Install panics, what went in is taken out and the request
//     fails.
//   - When the match ends, each Exit runs from last to first. Then Remove and Release of each
//     resource run, from last to first.
//   - When a load fails or is cancelled, only Release runs, once the stages have stopped, and
//     possibly on a stage's goroutine.
//
// A round has a scope inside the match's. With [Options.Round], the client opens and ends it by the
// first round.Round in the game's state, up to four structs deep. [World.BeginRound] does it by
// hand.
//
// # Loading together
//
// After Start each player is in coop.PhaseLoading. Step 0 and all input wait until every player's
// match is ready, services included. The match stays live through the run's end, and a rematch or
// leaving tears it down.
//
//   - If a guest's load or required service fails, or the game cancels it, the guest fails with the
//     reason content and the load's message. The others go on.
//   - If the host's fails, or is not ready within the client's LoadTimeout, the host fails with
//     content and nothing starts. Under migration a guest takes over the lobby.
//   - If a guest is not ready by then, the run starts without it. With late join it comes in once
//     it is ready, and otherwise it fails with leftOut. A guest that MinPlayers needs gets 10 s
//     more, and then fails with removed. Under rejoin it is away instead, and has the grace.
//   - If a guest has loaded other content, and does not fetch the host's, it fails with
//     contentMismatch.
//   - A player who joins late or rejoins loads while the run goes on, and sees only its own
//     progress. After LoadTimeout it fails with content.
//
// # Content from the host
//
// A guest with coop.Options.Fetch fetches what differs in Options.Content, and then in each match's
// layers. It is offered nothing if its cache has every file.
//
//   - A wrong hash, a path that escapes, a file over 60 MiB, or more than Fetch.Limit in all fails
//     the seat with content. The message names the file.
//   - A match's pictures, sounds and fonts come with the rest, up to 48 MiB, unless their layer is
//     [Kept] or the guest has a file of that name. Peers do not compare them, so they alone start
//     no fetch. Those of Options.Content never come.
//   - To play a replay that such a guest recorded, you need the host's content.
//   - Matchmaking still joins only parties with the same Options.Content.
//
// # The cache
//
// A product's key is the SHA-256 of its [Recipe]: the name, the version, the parameters, and each
// input's name and bytes. Each entry has a checksum, so a damaged one is a miss. [DiskCache]
// renames an entry into place, which is why processes can share its folder.
//
// On two shared cores of an AMD EPYC with Go 1.26, the demo's map "ruins" takes 142 ms to load
// cold, and 5.9 ms from a warm disk cache. Those are the processor time of each further iteration,
// which other work on the machine disturbs less than the clock's:
//
//	go test ./internal/demo/maps -run '^$' -bench Load -cpu 1
package load
