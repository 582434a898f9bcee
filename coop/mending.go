package coop

import (
	"slices"

	"github.com/coopkit/coopkit/internal/lockstep"
	"github.com/coopkit/coopkit/rules"
)

// maxStrikes is how often in a row a peer is healed before it is removed.
const maxStrikes = 3

// mending brings a cure up to the run's present step, a little on each tick, while
// the run goes on with the odd state. Inputs do not depend on the state, so the
// steps since the cure's hold for both.
type mending struct {
	inquiry     *inquiry
	outcome     mendOutcome
	state       *box
	playback    *lockstep.Playback
	checkpoints []lockstep.Checkpoint
	ended       bool
	endEvent    rules.Event
	events      rules.Events
}

type mendOutcome uint8

const (
	mendGoing mendOutcome = iota
	mendReady
	// mendRefused leaves it to the next verdict.
	mendRefused
	// mendImpossible is a run that ends on another step with the sound state. The app
	// cannot be told of an end twice, nor have one taken back.
	mendImpossible
)

// newMending takes a cure from the host on trust. One from a guest must lead to the
// common hash, and then gives only the state.
func (q *inquiry) newMending(c *cure, common *rules.Hash) *mending {
	r := q.run
	m := &mending{inquiry: q, outcome: mendRefused}
	if r.over && r.session.Step() <= q.report.Step {
		m.outcome = mendImpossible // unless the cure ends there too
	}
	from := &lockstep.Snapshot{}
	if c == nil || from.UnmarshalBinary(c.Snapshot) != nil || from.Step < q.sinceStep {
		return m
	}
	if m.state = r.tryLoad(from); m.state == nil {
		return m
	}
	if common != nil {
		sound := lockstep.Checkpoint{Hash: c.Prior}.Fold(q.report.Step, from.StateHash, c.Ended)
		if q.own == nil || sound.Hash != *common {
			return m
		}
		from = new(*q.own)
		from.Checkpoint = sound
	}
	var err error
	if m.playback, err = lockstep.NewPlayback(r.owner.client.spec, from); err == nil {
		m.outcome, m.ended, m.checkpoints = mendGoing, c.Ended, []lockstep.Checkpoint{from.Checkpoint}
	}
	return m
}

// tryLoad returns nil for a snapshot that the game cannot load to its hash, however
// it says so, since it is another peer's.
func (r *run) tryLoad(from *lockstep.Snapshot) (state *box) {
	defer func() {
		if recover() != nil {
			state = nil
		}
	}()
	state, err := r.state.Load(from.State)
	if err != nil || r.state.Hash(state) != from.StateHash {
		return nil
	}
	return state
}

// advance reports whether the mending has an outcome. If it is ready, commit must
// follow before the run's next step.
func (m *mending) advance() (done bool) {
	r := m.inquiry.run
	// However slow the game, it gains on the run.
	least := r.session.Step() - r.stepBeforeTick + 2
	for n, began := rules.Step(0), r.now(); m.outcome == mendGoing && (n < least || r.now()-began < sideWork); n++ {
		switch caughtUp := m.playback.Step() == r.session.Step(); {
		case m.playback.Step() > r.session.Step() && r.over:
			m.outcome = mendImpossible
		case m.playback.Step() > r.session.Step():
			return false // the run has yet to reach the cure
		case caughtUp && m.ended == r.over:
			m.outcome = mendReady
		case caughtUp || m.ended:
			m.outcome = mendImpossible
		default:
			m.step()
		}
	}
	return m.outcome != mendGoing
}

func (m *mending) step() {
	q, r := m.inquiry, m.inquiry.run
	for ; q.sinceStep < m.playback.Step(); q.sinceStep++ {
		q.since.take()
	}
	q.sinceStep++
	in, err := m.playback.Next(q.since.take())
	if err != nil {
		m.outcome = mendRefused // the cure has other players than the steps do
		return
	}
	r.rules.Step(m.state, in, &m.events)
	events := m.events.Take()
	i := slices.IndexFunc(events, r.rules.RunEnded)
	m.ended = i >= 0
	if m.ended {
		m.endEvent = events[i]
	}
	if c, made := m.playback.Stepped(m.ended, func() rules.Hash { return r.state.Hash(m.state) }); made {
		m.checkpoints = append(m.checkpoints, c)
	}
}

// commit puts the sound state in the place of the odd one, if it is ready.
func (m *mending) commit() {
	if m.outcome != mendReady {
		return
	}
	r := m.inquiry.run
	r.current = m.state
	if m.endEvent != nil {
		r.ending.event = m.endEvent
	}
	r.session.Mend(m.checkpoints)
	for _, c := range m.checkpoints {
		r.noteHash(c)
	}
	r.replacedState(r.session.Step())
}
