package flow_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/coopkit/coopkit/content/load"
	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/flow"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// screens reads a flow as a game's screens do, and keeps all of it.
type screens struct {
	*flow.Flow
	news []flow.News
}

func (s *screens) read() { s.news = slices.AppendSeq(s.news, s.News()) }

func newsOf[N flow.News](s *screens) (found []N) {
	s.read()
	for _, n := range s.news {
		if n, ok := n.(N); ok {
			found = append(found, n)
		}
	}
	return found
}

// trail lists the transitions since it was last asked, as "event:state", and forgets nothing else.
func (s *screens) trail() (trail []string) {
	for _, t := range newsOf[flow.Transition](s) {
		trail = append(trail, fmt.Sprintf("%s:%s", t.Event, t.To))
	}
	s.news = slices.DeleteFunc(s.news, func(n flow.News) bool { _, ok := n.(flow.Transition); return ok })
	return trail
}

func (s *screens) faults() (kinds []flow.FaultKind) {
	for _, f := range newsOf[flow.Fault](s) {
		kinds = append(kinds, f.Kind)
	}
	return kinds
}

func (s *screens) requireOneAbandonedReport(t *testing.T) {
	t.Helper()
	reports := newsOf[flow.Report](s)
	require.Len(t, reports, 1)
	assert.True(t, reports[0].Abandoned)
	assert.Zero(t, reports[0].Earnings)
}

var oneMatch = []string{"search:matchmaking", "found:loading", "loaded:preMatch", "go:live", "finished:postMatch", "report:afterAction"}

// bank pays 100 for each match, and a rank.
type bank struct {
	paid []flow.Result
	// next, if set, pays in its place.
	next flow.Progression
}

func (b *bank) Rank() int { return len(b.paid) }

func (b *bank) Award(r flow.Result) flow.Earnings {
	b.paid = append(b.paid, r)
	if b.next != nil {
		return b.next.Award(r)
	}
	return flow.Earnings{Experience: 100, RankGained: 1, Unlocks: []string{"hat"}}
}

// loader takes some ticks over each match.
type loader struct {
	ticks, left int
	err         error
	wanted      bool
}

func (l *loader) Load([]byte) load.RequestID {
	l.wanted, l.left = true, l.ticks
	return 1
}

func (l *loader) Teardown() { l.wanted = false }

func (*loader) Idle() <-chan struct{} {
	idle := make(chan struct{})
	close(idle)
	return idle
}

func (l *loader) Tick() load.Status {
	switch {
	case !l.wanted:
		return load.Status{}
	case l.left > 0:
		l.left--
		return load.Status{Progress: 1 - float64(l.left+1)/float64(l.ticks)}
	case l.err != nil:
		return load.Status{Err: l.err, Message: "The map is broken."}
	}
	return load.Status{Progress: 1, Ready: true}
}

// player is a real client with a flow.
type player struct {
	identity coop.Identity
	screens
	client *cooptest.Player[testgame.Game]
	loader loader
	bank   bank
}

func (p *player) starts() (n int) {
	for _, e := range p.client.Events {
		if e, ok := e.(coop.Started); ok && e.From == 0 {
			n++
		}
	}
	return n
}

// world is players with flows on one fake network.
type world struct {
	*cooptest.Table[testgame.Game]
	t       *testing.T
	rules   rules.CoopRules[testgame.Game]
	players []*player
}

var (
	classic   = testgame.Rules{}
	resilient = testgame.Rules{Netcode: rules.Resilient}
	near      = cooptest.Conditions{Delay: 20 * time.Millisecond}
)

func eachPreset(t *testing.T, test func(*testing.T, testgame.Rules)) {
	t.Run("classic", func(t *testing.T) { test(t, classic) })
	t.Run("resilient", func(t *testing.T) { test(t, resilient) })
}

func newWorld(t *testing.T, r rules.CoopRules[testgame.Game]) *world {
	w := &world{Table: cooptest.NewTable(t, r, cooptest.TableOptions{Players: 1, Conditions: near}), t: t, rules: r}
	w.Players[0].Leave()
	return w
}

// add returns a player at the main menu.
func (w *world) add(options flow.Options) *player {
	return w.addAs(cooptest.NewIdentity(strconv.Itoa(len(w.players))), options)
}

func (w *world) addAs(identity coop.Identity, options flow.Options) *player {
	p := &player{loader: loader{ticks: 100}, identity: identity}
	p.client = w.Add(w.rules, coop.Options{Match: &p.loader, Identity: identity})
	options.Services.Progression = &p.bank
	p.Flow = flow.Install(p.client.Client, options)
	require.True(w.t, p.Request(flow.EventReady))
	w.players = append(w.players, p)
	return p
}

// party returns players in one lobby, the host first, with their trails read.
func (w *world) party(size int, options flow.Options) []*player {
	host := w.add(options)
	host.Request(flow.EventPlay)
	w.Until("the room is open", func() bool { return host.Snapshot().Room.Code != "" })
	party := []*player{host}
	for len(party) < size {
		guest := w.add(options)
		guest.Join(string(host.Snapshot().Room.Code), coop.JoinOptions{})
		w.Until("a guest is linked", func() bool { return guest.Snapshot().Connection == flow.ConnectionOnline })
		party = append(party, guest)
	}
	w.Advance(200 * time.Millisecond)
	for _, p := range party {
		p.trail()
	}
	return party
}

func (w *world) reach(state flow.State, players ...*player) {
	w.t.Helper()
	start := w.Now()
	for slices.ContainsFunc(players, func(p *player) bool { return p.State() != state }) {
		if w.Advance(cooptest.FrameInterval); w.Now()-start > 2*time.Minute {
			for _, p := range players {
				w.t.Log(p.trail(), newsOf[flow.Fault](&p.screens))
			}
			w.t.Fatalf("not all have reached %s", state)
		}
	}
}

// bring takes a party from its lobby to a state of a private match.
func (w *world) bring(state flow.State, party []*player) {
	w.t.Helper()
	switch state {
	case flow.StateLobby:
	case flow.StateParty:
		party[0].Request(flow.EventParty)
	case flow.StatePostMatch, flow.StateAfterAction:
		w.bring(flow.StateLive, party)
		party[0].client.Press(testgame.ButtonFinish)
	default:
		require.True(w.t, party[0].Deploy())
	}
	w.reach(state, party...)
}

// finish ends the live match, and waits for the report.
func (w *world) finish(players ...*player) {
	w.t.Helper()
	w.reach(flow.StateLive, players...)
	players[0].client.Press(testgame.ButtonFinish)
	w.reach(flow.StateAfterAction, players...)
}

func (w *world) requireTogether(party ...*player) {
	w.t.Helper()
	w.reach(flow.StateLobby, party...)
	w.Advance(time.Second)
	for _, p := range party {
		s := p.Snapshot()
		require.Equal(w.t, flow.StateLobby, s.State)
		require.Equal(w.t, party[0].Snapshot().Room.Code, s.Room.Code)
		require.Equal(w.t, flow.ConnectionOnline, s.Connection)
		require.GreaterOrEqual(w.t, len(s.Room.Players), len(party))
	}
}

func (w *world) requireAlone(p *player) {
	w.t.Helper()
	w.reach(flow.StateLobby, p)
	w.Advance(time.Second)
	s := p.Snapshot()
	require.Equal(w.t, flow.StateLobby, s.State)
	require.True(w.t, s.Hosting)
	require.Equal(w.t, flow.ConnectionOffline, s.Connection)
	require.Len(w.t, s.Room.Players, 1)
}
