package desync

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/clock"
	"github.com/coopkit/coopkit/internal/delta"
	"github.com/coopkit/coopkit/internal/sim"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
)

type tally struct{ Steps, Gold int32 }

// counting finds gold on one step, unless that is zero, and is otherwise the same for all.
type counting struct {
	rules.Defaults[tally]
	netcode rules.Netcode
	luckyAt rules.Step
}

func (c counting) Spec() rules.Spec {
	return rules.Spec{Name: "tally", Netcode: c.netcode, HashInterval: 20}
}

func (counting) New(rules.Setup, *rules.Events) (*tally, error) { return &tally{}, nil }

func (c counting) Step(g *tally, in rules.PlayerInputs, _ *rules.Events) {
	g.Steps++
	if c.luckyAt != 0 && in.Step == c.luckyAt {
		g.Gold++
	}
}

// peer is a session's game and a check's driver, on a perfect network.
type peer struct {
	*table
	id      lockstep.Peer
	game    *sim.Game
	session *lockstep.Session
	check   *Check
	inbox   map[lockstep.Peer][]byte
	// mute peers send nothing about a desync.
	mute bool

	report   *Report
	resynced bool
	err      error
}

type table struct {
	clock clock.Clock
	peers map[lockstep.Peer]*peer
}

func (p *peer) Step(step lockstep.Confirmed) bool {
	p.game.History.AddStep(step.Record)
	if p.check != nil {
		p.check.AddStep(step.Record)
	}
	p.game.Rules.Step(p.game.Current, step.PlayerInputs, new(rules.Events))
	return false
}

func (p *peer) Hashed(lockstep.Checkpoint) {
	if p.session != nil {
		p.game.Mark(p.session)
	}
}

func (p *peer) Settled([]byte) bool           { return true }
func (p *peer) Hash() rules.Hash              { return p.game.Hash() }
func (p *peer) Save() ([]byte, error)         { return p.game.Funcs.Save(p.game.Current) }
func (p *peer) Load([]byte, rules.Hash) error { return lockstep.ErrSnapshotHash }

func (p *peer) Peers() []lockstep.Peer                      { return slices.Sorted(maps.Keys(p.peers)) }
func (p *peer) Silent(lockstep.Peer) bool                   { return false }
func (p *peer) Remove(peer lockstep.Peer)                   { p.session.Host().Remove(peer, rules.Desynced) }
func (p *peer) Reported(report *Report, _ bool)             { p.report = report }
func (p *peer) Resynced([]lockstep.Checkpoint, rules.Event) { p.resynced = true }
func (p *peer) Warn(err error)                              { p.err = err }

func (p *peer) Send(to lockstep.Peer, data []byte) {
	if !p.mute {
		p.peers[to].inbox[p.id] = data
	}
}

// newTable has three players, of whom peer 1 hosts and one is odd from step 33.
func newTable(t require.TestingT, netcode rules.Netcode, odd lockstep.Peer) *table {
	tb := &table{peers: map[lockstep.Peer]*peer{}}
	tb.clock.Read = func() time.Duration { return tb.clock.Wall }
	seats := []lockstep.Seat{{Peer: 1}, {Peer: 2}, {Peer: 3}}
	for _, seat := range seats {
		game := counting{netcode: netcode}
		if seat.Peer == odd {
			game.luckyAt = 32
		}
		spec, err := game.Spec().Resolve()
		require.NoError(t, err)
		p := &peer{table: tb, id: seat.Peer, game: sim.FactoryOf(game, spec, game.State())(nil), inbox: map[lockstep.Peer][]byte{}}
		p.game.Current, err = p.game.Rules.New(rules.Setup{}, new(rules.Events))
		require.NoError(t, err)
		p.session, err = lockstep.New(lockstep.Config{Spec: spec, Seats: seats, Host: 1, Self: p.id}, p, 0)
		require.NoError(t, err)
		p.game.Mark(p.session)
		tb.peers[p.id] = p
	}
	tb.peers[1].session.Host().Begin()
	return tb
}

func (tb *table) pass(d time.Duration) {
	for until := tb.clock.Wall + d; tb.clock.Wall < until; {
		tb.clock.Advance(tb.clock.Wall + 4*time.Millisecond)
		for _, id := range slices.Sorted(maps.Keys(tb.peers)) {
			tb.peers[id].tick()
		}
	}
}

func (p *peer) tick() {
	p.session.Tick(p.clock.Wall)
	for _, m := range p.session.Outgoing() {
		p.peers[m.To].session.Receive(p.clock.Wall, p.id, m.Data)
	}
	if verdict := p.session.Checks().Verdict(); verdict != nil {
		spec := p.game.Rules.Spec()
		header := replay.Header{
			Game: spec.Name, Content: p.game.Content.Hash(), StepRate: spec.StepRate, HashInterval: spec.HashInterval,
			InputDelay: spec.InputDelay, Netcode: spec.Netcode.Shared(), Names: make([]string, 3),
		}
		p.check = Open(Run{Game: p.game, Session: p.session, Clock: &p.clock, Header: header, Self: p.id, Host: 1, Driver: p}, verdict)
	}
	for from, data := range p.inbox {
		p.act(func() { p.check.Receive(from, data) })
	}
	clear(p.inbox)
	p.act(func() { p.check.Tick(1) })
}

// act calls an open check, and lets go of it if that closes it.
func (p *peer) act(call func()) {
	if p.check == nil {
		return
	}
	call()
	if closed, err := p.check.Closed(); closed {
		p.check, p.err = nil, err
	}
}

func (p *peer) gold() int32 { return sim.Unbox[tally](p.game.Current).Gold }

func TestEverybodyGetsTheStepAndTheFieldThatDiffer(t *testing.T) {
	tb := newTable(t, rules.Classic, 3)
	tb.pass(2 * time.Second)
	for _, p := range tb.peers {
		require.ErrorAs(t, p.err, new(*Error))
		assert.Equal(t, tb.peers[1].report.Report, p.report.Report)
	}
	report := tb.peers[1].report
	assert.Equal(t, []rules.Step{40, 33, 33}, []rules.Step{report.Step, report.Earliest, report.Latest})
	assert.Equal(t, []replay.Field{{Path: "Gold", Sound: "0", Odd: "1"}}, report.Comparison.Fields)
}

func TestOnlyTheOddPeerIsResyncedEvenIfItHosts(t *testing.T) {
	for _, odd := range []lockstep.Peer{1, 3} {
		tb := newTable(t, rules.Resilient|rules.Healing, odd)
		tb.pass(3 * time.Second)
		for id, p := range tb.peers {
			require.NoError(t, p.err)
			assert.Equal(t, id == odd, p.resynced)
			assert.Zero(t, p.gold())
			assert.Nil(t, p.check)
		}
	}
}

func TestTheReportDoesNotWaitForeverForAGuestsState(t *testing.T) {
	tb := newTable(t, rules.Classic, 3)
	tb.peers[3].mute = true
	tb.pass(replyLimit)
	assert.Nil(t, tb.peers[2].report)
	tb.pass(2 * time.Second)
	assert.Equal(t, "the other peer's state did not come in time", tb.peers[2].report.Note)
}

func TestACheckEndsWithItsHost(t *testing.T) {
	tb := newTable(t, rules.Resilient|rules.Healing, 3)
	tb.peers[3].mute = true
	tb.pass(2 * time.Second)
	guest := tb.peers[2]
	guest.check.Abandon()
	tb.pass(1)
	assert.Equal(t, "the host changed", guest.report.Note)
	assert.NoError(t, guest.err)
}

// FuzzReceive gives the open checks of a host and an odd guest whatever the other likes.
func FuzzReceive(f *testing.F) {
	sound := &soundSnapshot{Snapshot: []byte{40}, State: &offer{Index: delta.IndexOf([]byte("sound"))}}
	for _, m := range []message{
		{Request: &request{From: 20, Trace: make([]byte, 80), WantsSnapshot: true}},
		{Reply: &reply{Earliest: 30, Latest: 35, State: &offer{Whole: []byte{0xa0}}, Sound: sound}},
		{Result: &result{Outcome: outcomeResync, Sound: sound}},
		{Ack: &ack{Removed: true}},
		{Want: &want{Purpose: toResync, Blocks: []byte{1}}},
		{Blocks: []byte("sound")},
	} {
		m.Step = 40
		f.Add(encode(m))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		tb := newTable(t, rules.Resilient|rules.Healing, 3)
		host, guest := tb.peers[1], tb.peers[3]
		host.mute, guest.mute = true, true
		tb.pass(time.Second)
		host.inbox[guest.id], guest.inbox[host.id] = data, data
		tb.pass(100 * time.Millisecond)
		require.Zero(t, host.gold(), "a sound host takes no state")
	})
}
