package cooptest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// TB is the part of [testing.TB] that a table needs.
type TB interface {
	Helper()
	Cleanup(func())
	Fatalf(format string, args ...any)
}

// TableOptions set up a table.
type TableOptions struct {
	// Players is the number that are seated. The default is 2.
	Players int
	// Seed decides the run's seed and id, and all that the network does.
	Seed       uint64
	Conditions Conditions
	// NoRelay is as in [NetworkOptions].
	NoRelay bool
	Content coop.ContentLoader
	// Match, if set, makes each player's match loader.
	Match func(player int) coop.MatchLoader
	// Picks are the players' picks in order, as far as they go.
	Picks []string
	// Identities are the players' in order, as far as they go. [NewIdentity] makes one.
	Identities []coop.Identity
	// Settings are the host's.
	Settings []byte
	// Resume, if set, is the save that the room opens on. [Table.Save] takes one.
	Resume *replay.Replay
}

// Table is the players of one room, on one network and one clock. Use it from
// one goroutine.
//
// Start, Play and Finish fail the test if a player has failed, then or earlier,
// unless the test has seen that through [Player.Failed]. Advance and Until do not.
type Table[G any] struct {
	// Players are in lobby order, which at the start becomes slot order. The
	// first is the host.
	Players []*Player[G]
	Network *Network
	// Code is the room's.
	Code signal.Code
	// OnFrame, if set, is called for each player before each of its frames,
	// to play it.
	OnFrame func(p *Player[G])

	t      TB
	ticker Ticker
	seed   uint64
}

const (
	// FrameInterval is the simulated time between two calls of Update.
	FrameInterval = 4 * TickInterval
	// patience is the simulated time after which a wait fails the test.
	patience = 5 * time.Minute
)

// NewTable seats players in a lobby, all linked. They leave when the test ends.
func NewTable[G any](t TB, r rules.CoopRules[G], options TableOptions) *Table[G] {
	t.Helper()
	table := &Table[G]{t: t, seed: options.Seed}
	table.Network = NewNetwork(&table.ticker, NetworkOptions{Seed: options.Seed, Conditions: options.Conditions, NoRelay: options.NoRelay})
	for i := range cmp.Or(options.Players, 2) {
		own := coop.Options{Content: options.Content}
		if options.Match != nil {
			own.Match = options.Match(i)
		}
		if i < len(options.Identities) {
			own.Identity = options.Identities[i]
		}
		p := table.Add(r, own)
		var pick string
		if i < len(options.Picks) {
			pick = options.Picks[i]
		}
		if i == 0 {
			p.Host(coop.HostOptions{Pick: pick, Settings: options.Settings, Seed: cmp.Or(options.Seed, 1), Resume: options.Resume})
		} else {
			p.Join(string(table.Code), coop.JoinOptions{Pick: pick})
		}
		table.untilOrFailure("a player is in the room", func() bool { return p.Lobby().Code != "" })
		table.Code = p.Lobby().Code
	}
	table.untilOrFailure("all players are linked", func() bool {
		return table.all(func(p *Player[G]) bool { return p.linked() == len(table.Players) })
	})
	return table
}

// Add adds a player with no seat, who may have other rules or content than the
// rest. The table sets the options' Ticker, and their Rooms and Random if those are nil.
func (t *Table[G]) Add(r rules.CoopRules[G], options coop.Options) *Player[G] {
	t.t.Helper()
	p := &Player[G]{Endpoint: t.Network.NewEndpoint(), Index: len(t.Players), rules: r}
	p.clock, p.reader = playerClock{Ticker: &t.ticker, frozen: &p.Frozen}, p.keep
	p.clock.load.random = rand.New(rand.NewPCG(^t.seed, uint64(p.Index)))
	options.Ticker = &p.clock
	if options.Rooms == nil {
		options.Rooms = laggingRooms{p.Endpoint, &p.clock}
	}
	if options.Random == nil {
		options.Random = rand.NewPCG(t.seed, uint64(p.Index))
	}
	client, err := coop.NewClient(r, options)
	if err != nil {
		t.t.Fatalf("cooptest: %v", err)
	}
	p.Client = client
	t.Players = append(t.Players, p)
	t.t.Cleanup(func() { client.Leave() })
	return p
}

// Start starts the run, and waits until every player has started.
func (t *Table[G]) Start() {
	t.t.Helper()
	host := t.Players[0]
	if lobby := host.Lobby(); !lobby.CanStart {
		t.t.Fatalf("cooptest: the host cannot start with %d linked and %d bots: Spec.MinPlayers is %d",
			host.linked(), lobby.Bots, host.spec().MinPlayers)
	}
	host.Start()
	t.untilOrFailure("all players have started", func() bool {
		return t.all(func(p *Player[G]) bool {
			return p.done() || p.Phase() == coop.PhaseRunning || p.Phase() == coop.PhaseComparing
		})
	})
}

// Play goes on until every player with a seat has simulated that many steps in
// all, or has ended the run.
func (t *Table[G]) Play(steps rules.Step) {
	t.t.Helper()
	t.wait(fmt.Sprintf("step %d", steps), patience+time.Duration(steps)*time.Second, true, func() bool {
		return t.all(func(p *Player[G]) bool { return p.done() || p.Phase() == coop.PhaseRunning && p.Stats().Step >= steps })
	})
	t.requireASeat()
}

// Finish goes on until the run has ended and its final hashes agree. It fails
// the test if the run outlasts an hour.
func (t *Table[G]) Finish() {
	t.t.Helper()
	t.wait("the run ends", time.Hour, true, func() bool { return t.all((*Player[G]).done) })
	t.requireASeat()
}

func (t *Table[G]) requireASeat() {
	t.t.Helper()
	if t.all(func(p *Player[G]) bool { return p.killed || p.Phase() == coop.PhaseIdle }) {
		t.t.Fatalf("cooptest: no player is left to play")
	}
}

// Now returns the simulated time since the table was made.
func (t *Table[G]) Now() time.Duration { return t.ticker.Now() }

// Advance lets simulated time pass, rounded up to whole ticks.
func (t *Table[G]) Advance(d time.Duration) {
	for ; d > 0; d -= TickInterval {
		t.ticker.Advance(TickInterval)
		t.frame()
	}
}

func (t *Table[G]) frame() {
	for _, p := range t.Players {
		if !p.takeFrame() {
			continue
		}
		if t.OnFrame != nil {
			t.OnFrame(p)
		}
		p.frame()
	}
}

// Until lets frames pass until done holds, and returns how long that took. It
// fails the test, saying what it waited for, after five simulated minutes.
func (t *Table[G]) Until(what string, done func() bool) time.Duration {
	t.t.Helper()
	return t.wait(what, patience, false, done)
}

func (t *Table[G]) untilOrFailure(what string, done func() bool) {
	t.t.Helper()
	t.wait(what, patience, true, done)
}

func (t *Table[G]) wait(what string, limit time.Duration, strict bool, done func() bool) time.Duration {
	t.t.Helper()
	start := t.Now()
	for {
		if strict {
			t.checkFailures(what)
		}
		if done() {
			return t.Now() - start
		}
		if t.Now()-start >= limit {
			t.t.Fatalf("cooptest: waited %v of simulated time until %s%s", limit, what, t.standings())
		}
		t.Advance(FrameInterval - t.Now()%FrameInterval)
	}
}

func (t *Table[G]) checkFailures(what string) {
	t.t.Helper()
	for i, p := range t.Players {
		if phase := p.Phase(); phase == coop.PhaseComparing || phase == coop.PhaseFailing {
			p.readLastEvents()
		}
		if p.unnoticed {
			var why string
			if seated := len(p.lobby.Players); p.failed.Reason == coop.ReasonLeftOut && seated > p.lobby.MaxPlayers {
				why = fmt.Sprintf(" (%d are seated, and Spec.MaxPlayers is %d)", seated, p.lobby.MaxPlayers)
			}
			t.t.Fatalf("cooptest: waiting until %s, player %d failed with %s: %v%s", what, i, p.failed.Reason, p.failed.Err, why)
		}
	}
}

// standings has a line for each player, to show why a wait went on.
func (t *Table[G]) standings() string {
	var lines strings.Builder
	for i, p := range t.Players {
		fmt.Fprintf(&lines, "\n    player %d: %s", i, p.standing())
	}
	return lines.String()
}

func (t *Table[G]) all(holds func(*Player[G]) bool) bool {
	return !slices.ContainsFunc(t.Players, func(p *Player[G]) bool { return !holds(p) })
}
