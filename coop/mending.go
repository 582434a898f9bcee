package coop

import (
	"slices"

	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
)

// maxStrikes is how often in a row a peer is healed before it is removed.
const maxStrikes = 3

// mending brings a cure up to the run's present step, a little on each tick, while
// the run goes on with the odd state. Inputs do not depend on the state, so the
// steps since the verdict's hold for both.
type mending[G any] struct {
	inquiry     *inquiry[G]
	outcome     mendOutcome
	state       *G
	playback    *lockstep.Playback
	checkpoints []lockstep.Checkpoint
	ended       bool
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

func (q *inquiry[G]) newMending(c *cure) *mending[G] {
	r, step := q.run, q.report.Step
	m := &mending[G]{inquiry: q, outcome: mendRefused}
	if r.over && r.session.Step() <= step {
		m.outcome = mendImpossible // unless the cure ends there too
	}
	if c == nil || q.at == nil {
		return m
	}
	if m.state = r.tryLoad(c.State); m.state == nil {
		return m
	}
	from, hash := *q.at, r.state.Hash(m.state)
	from.Checkpoint = lockstep.Checkpoint{Step: step, Hash: c.Hash}
	for _, ended := range []bool{false, true} {
		if (lockstep.Checkpoint{Hash: c.Prior}).Fold(step, hash, ended) == from.Checkpoint {
			m.playback, _ = lockstep.NewPlayback(r.owner.client.spec, &from) // the session made it
			m.outcome, m.ended, m.checkpoints = mendGoing, ended, []lockstep.Checkpoint{from.Checkpoint}
		}
	}
	return m
}

// tryLoad returns nil for bytes that the game cannot load and hash, however it
// says so, since they are another peer's.
func (r *run[G]) tryLoad(saved []byte) (state *G) {
	defer func() {
		if recover() != nil {
			state = nil
		}
	}()
	state, err := r.state.Load(saved)
	if err != nil {
		return nil
	}
	r.state.Hash(state)
	return state
}

// advance reports whether the mending has an outcome. If it is ready, commit must
// follow before the run's next step.
func (m *mending[G]) advance() (done bool) {
	r := m.inquiry.run
	// However slow the game, it gains on the run.
	least := r.session.Step() - r.stepBeforeTick + 2
	for n, began := rules.Step(0), r.now(); m.outcome == mendGoing && (n < least || r.now()-began < sideWork); n++ {
		switch caughtUp := m.playback.Step() == r.session.Step(); {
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

func (m *mending[G]) step() {
	r := m.inquiry.run
	in, err := m.playback.Next(m.inquiry.since.take())
	if err != nil {
		panic(err) // the session has read it
	}
	r.rules.Step(m.state, in, &m.events)
	m.ended = slices.ContainsFunc(m.events.Take(), r.rules.RunEnded)
	if c, made := m.playback.Stepped(m.ended, func() rules.Hash { return r.state.Hash(m.state) }); made {
		m.checkpoints = append(m.checkpoints, c)
	}
}

// commit puts the sound state in the place of the odd one, if it is ready.
func (m *mending[G]) commit() {
	if m.outcome != mendReady {
		return
	}
	r := m.inquiry.run
	r.current = m.state
	r.session.Mend(m.checkpoints)
	for _, c := range m.checkpoints {
		r.noteHash(c)
	}
	r.replacedState(r.session.Step())
}
