package coop

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
)

const (
	// catchingUp is how far behind the newest step a step is rushed.
	catchingUp = 100 * time.Millisecond
	// barrierNotice is how long step 0 waits before the wait has a name.
	barrierNotice = 300 * time.Millisecond
	// keptHashes is how many hashes Debug gives.
	keptHashes = 32
)

// run joins a game to its session, and the session to the seat's links.
type run[G any] struct {
	owner   *seat[G]
	rules   rules.CoopRules[G]
	state   rules.State[G]
	local   rules.Local
	session *lockstep.Session
	peers   [rules.MaxSlots]*peer

	// barrier is the host's, until step 0.
	barrier   *lobby.Barrier
	startedAt time.Duration
	// departed holds the departures that the host has yet to act on.
	departed []rules.Departure
	// dismissal is the server's word that the host removed this guest.
	dismissal *Failed

	current *G
	// previous is the state one step before current, if hasPrevious.
	previous    G
	hasPrevious bool
	predictor   *predictor[G]
	// tickedAt is when the session's tick began.
	tickedAt time.Duration

	events  rules.Events
	held    []byte
	waiting waiting
	hashes  []Hashed
}

// waiting is a [Waiting] that can be compared.
type waiting struct{ awaited, choosing, slow lockstep.Slots }

// startRun makes the game's state and its session, or fails the seat.
func (s *seat[G]) startRun(plan lobby.Plan, slot rules.Slot) bool {
	c := s.client
	r := &run[G]{owner: s, rules: c.rules, local: rules.Local{Slot: slot, Names: plan.Names()}, startedAt: s.now}
	if err := r.setUp(plan); err != nil {
		s.fail(failure(ReasonContent, fmt.Errorf("the game could not start: %w", err)))
		return false
	}
	s.run, s.phase = r, PhaseRunning
	s.emit(Started{Slot: slot, Names: plan.Names()})
	for _, e := range r.events.Take() {
		r.show(Run{Event: e})
	}
	session, err := lockstep.New(lockstep.Config{
		Spec: c.spec, Run: lockstep.RunID(plan.Run), Players: plan.Players(), Self: slot,
	}, r, s.wall)
	if err != nil {
		panic(err) // the spec and the plan have both been checked
	}
	r.session = session
	if c.spec.Netcode.Has(rules.Prediction) && c.options.PredictionBudget >= 0 {
		r.predictor = newPredictor(r)
	}
	r.watch(waiting{choosing: r.choosers()})
	return !s.released
}

func (r *run[G]) setUp(plan lobby.Plan) (err error) {
	set := r.owner.content
	if r.state, err = r.owner.client.state.Resolve(set); err != nil {
		return err
	}
	setup := rules.Setup{Content: set, Seed: plan.Seed, Settings: plan.GameSettings(), Players: plan.Players()}
	if r.current, err = r.rules.New(setup, &r.events); err != nil {
		return err
	}
	if r.current == nil {
		panic("the game's New returned neither a state nor an error")
	}
	return r.state.Bind(r.current, set)
}

func (r *run[G]) seat(p *peer, slot rules.Slot) {
	p.seated, p.slot, r.peers[slot] = true, slot, p
}

func (r *run[G]) tick() {
	s, session := r.owner, r.session
	if s.phase == PhaseEnded {
		return
	}
	r.held = s.client.mail.appendHeld(r.held[:0], s.wall)
	if err := session.SetHeld(r.held); err != nil {
		s.failRun(failure(ReasonBadInput, err))
	}
	if r.barrier != nil {
		r.tickBarrier()
	}
	before := session.Step()
	r.tickedAt = r.now()
	session.Tick(s.wall)
	r.send()
	if s.released {
		return
	}

	choosing := r.waiting.choosing
	if session.Step() != before {
		choosing = r.choosers()
	}
	r.watch(waiting{r.awaited(), choosing, session.Slow()})
	r.follow()
}

func (r *run[G]) tickBarrier() {
	if !r.barrier.Open(r.owner.now) {
		return
	}
	for _, slot := range r.barrier.Pending() {
		r.session.Remove(slot, rules.NotReady)
	}
	r.session.Begin()
	r.barrier = nil
}

// follow brings the seat's phase in line with the session's status.
func (r *run[G]) follow() {
	s := r.owner
	switch status, err := r.session.Status(), r.session.Err(); {
	case s.released:
	case r.dismissal != nil && (status == lockstep.Running || errors.Is(err, lockstep.ErrHostLost)):
		s.fail(*r.dismissal)
	case err != nil:
		s.fail(sessionFailure(err))
	case status == lockstep.Comparing:
		s.phase = PhaseComparing
	case status == lockstep.Over:
		s.phase = PhaseEnded
		if s.client.options.HashEvents {
			s.emit(Agreed(r.hashes[len(r.hashes)-1]))
		}
	}
}

func (r *run[G]) send() {
	for _, m := range r.session.Outgoing() {
		p := r.peers[m.To]
		if p == nil || p.link == nil {
			continue
		}
		channel := Unreliable
		if m.Reliable {
			channel = Reliable
		}
		p.link.Send(channel, m.Data)
	}
}

func (r *run[G]) awaited() lockstep.Slots {
	awaited := r.session.WaitingFor()
	if r.barrier != nil && r.owner.now-r.startedAt >= barrierNotice {
		for _, slot := range r.barrier.Pending() {
			awaited |= 1 << slot
		}
	}
	return awaited
}

func (r *run[G]) choosers() (choosing lockstep.Slots) {
	if r.session.Status() != lockstep.Running {
		return 0
	}
	for slot := range r.session.Playing().All() {
		if slot != r.local.Slot && r.rules.Choosing(r.current, slot) {
			choosing |= 1 << slot
		}
	}
	return choosing
}

func (r *run[G]) watch(w waiting) {
	if w != r.waiting {
		r.waiting = w
		r.owner.emit(Waiting{slices.Collect(w.awaited.All()), slices.Collect(w.choosing.All()), slices.Collect(w.slow.All())})
	}
}

// now is the present time, where the seat's is that of the tick's start.
func (r *run[G]) now() time.Duration { return r.owner.client.options.Ticker.Now() }

func (r *run[G]) show(e Run) {
	var shown bool
	if e.Event, shown = r.rules.LocalEvent(e.Event, r.local); shown {
		r.owner.emit(e)
	}
}

// Step implements [lockstep.Game].
func (r *run[G]) Step(in rules.PlayerInputs, behind int) (ended bool) {
	c := r.owner.client
	if r.hasPrevious = c.viewed && behind == 0 && !r.predictor.active(); r.hasPrevious {
		r.state.Copy(&r.previous, r.current)
	}
	if r.local.Slot == 0 {
		r.departed = append(r.departed, in.Left...)
	}
	began := r.now()
	r.rules.Step(r.current, in, &r.events)
	if r.predictor != nil {
		r.predictor.stepCost.add(r.now() - began)
	}
	rushed := time.Duration(behind)*time.Second >= catchingUp*time.Duration(c.spec.StepRate)
	for _, e := range r.events.Take() {
		ends := r.rules.RunEnded(e)
		ended = ended || ends
		r.show(Run{Event: e, Step: in.Step, CatchingUp: rushed, Ended: ends})
	}
	return ended
}

// Spent implements [lockstep.Game].
func (r *run[G]) Spent() time.Duration { return r.now() - r.tickedAt }

// Settled implements [lockstep.Game].
func (r *run[G]) Settled(answer []byte) bool { return r.rules.Settled(r.current, r.local.Slot, answer) }

// Hash implements [lockstep.Game].
func (r *run[G]) Hash() rules.Hash { return r.state.Hash(r.current) }

// Hashed implements [lockstep.Game].
func (r *run[G]) Hashed(c lockstep.Checkpoint) {
	if len(r.hashes) == keptHashes {
		r.hashes = slices.Delete(r.hashes, 0, 1)
	}
	r.hashes = append(r.hashes, Hashed(c))
	if r.owner.client.options.HashEvents {
		r.owner.emit(Hashed(c))
	}
}
