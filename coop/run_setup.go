package coop

import (
	"errors"
	"fmt"
	"slices"

	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/internal/lockstep"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// origin is what a transfer does not say of its run.
type origin struct {
	id       RunID
	settings []byte
}

func originOf(plan lobby.Plan) origin { return origin{RunID(plan.DurableID), plan.Settings} }

// noteRun keeps the next run's serial above that of every run which the seat has heard of.
func (s *seat) noteRun(serial uint32) {
	if last := (signal.Ending{Run: s.lastRun}); serial != 0 && !last.Covers(serial) {
		s.lastRun = serial
	}
}

func (s *seat) newRun(from origin, serial uint32, term lockstep.Term) *run {
	c := s.client
	game := c.rulesOn(s.runContent())
	r := &run{
		owner: s, id: from.id, serial: serial, settings: from.settings, term: term, startedAt: s.now,
		rules: game, content: s.runContent(), game: s.loadedGame(), state: game.State(),
	}
	if c.spec.Netcode.Has(rules.Prediction) && c.options.PredictionBudget >= 0 {
		r.predictor = newPredictor(r)
	}
	for _, m := range s.roster {
		r.members = append(r.members, m.ID)
	}
	s.noteRun(serial)
	return r
}

func (s *seat) sessionConfig() lockstep.Config {
	return lockstep.Config{
		Spec: s.client.spec, Host: lockstep.Peer(s.hostID), Self: lockstep.Peer(s.self),
		Claim: lockstep.Claim(s.claim), Watch: s.player.Spectate,
	}
}

var errStart = errors.New("the game could not start")

// startRun makes the game's state and its session from a plan, or fails the seat.
func (s *seat) startRun(plan lobby.Plan) bool {
	r := s.newRun(originOf(plan), plan.Run, lockstep.Term(plan.Term))
	if err := r.setUp(plan); err != nil {
		s.fail(failure(ReasonContent, fmt.Errorf("%w: %w", errStart, err)))
		return false
	}
	config := s.sessionConfig()
	config.Run, config.Term = lockstep.RunID(plan.Run), r.term
	for _, seat := range plan.Seats {
		config.Seats = append(config.Seats, lockstep.Seat{
			Peer: lockstep.Peer(seat.Member), Claim: lockstep.Claim(seat.Claim),
			Name: seat.Name, Pick: seat.Pick, Loadout: seat.Loadout, Bot: seat.Bot, Team: seat.Team,
		})
	}
	var err error
	if r.session, err = lockstep.New(config, r, s.wall); err != nil {
		s.fail(failure(ReasonBadInput, fmt.Errorf("the host's plan: %w", err)))
		return false
	}
	s.run = r
	r.notePlayers(0)
	r.keepSetup(plan)
	for _, e := range r.events.Take() {
		r.show(Run{Event: e})
	}
	if s.client.options.HashEvents {
		s.emit(r.hashes[0])
	}
	r.watch(waiting{choosing: r.choosers()})
	return !s.released
}

func (r *run) setUp(plan lobby.Plan) (err error) {
	setup := rules.Setup{Content: r.content, Seed: plan.Seed, Settings: plan.GameSettings(), Players: plan.Players()}
	r.current, err = r.rules.New(setup, &r.events)
	return err
}

// notePlayers reads who has which slot, and starts the run for the app if this
// player has just come into it.
func (r *run) notePlayers(step rules.Step) {
	s, session := r.owner, r.session
	r.local = rules.Local{Slot: session.SlotOf(lockstep.Peer(s.self)), Names: r.names()}
	r.noteKeys()
	if !r.started && (s.player.Spectate || session.Slot() != rules.NoSlot) {
		r.start(step)
	}
}

func (r *run) start(step rules.Step) {
	r.started, r.owner.phase = true, PhaseRunning
	r.tellStarted(step)
}

func (r *run) tellStarted(step rules.Step) {
	r.owner.emit(Started{
		Run: r.id, From: r.ending.forkedFrom, Slot: r.local.Slot, Step: step, Names: r.names(), Keys: slices.Clone(r.keys),
	})
}

func (r *run) names() []string {
	names := make([]string, r.session.Occupants())
	for slot := range names {
		names[slot] = signal.CleanName(r.session.Occupant(rules.Slot(slot)).Name)
	}
	return names
}

var errOdd = errors.New("this player's state is known to be odd")

// saveSound is save for a peer that has another source.
func (r *run) saveSound() ([]byte, error) {
	if r.session.IsOdd(lockstep.Peer(r.owner.self)) {
		return nil, errOdd
	}
	return r.save()
}

func (r *run) save() ([]byte, error) {
	state, err := r.state.Save(r.current)
	if len(state) > MaxSnapshot {
		return nil, errTooLarge
	}
	return state, err
}

// applyTransfer brings the seat's run, or a new one of that origin, to another peer's position.
// An error leaves all as it was.
func (s *seat) applyTransfer(t lockstep.Transfer, of origin) error {
	r, known := s.run, s.run != nil && s.run.serial == uint32(t.Run)
	switch {
	case !known:
		r = s.newRun(of, uint32(t.Run), t.Term)
	case r.ending.final && t.Snapshot != nil:
		return nil // what has been reported is never taken back
	}
	from, err := r.apply(t)
	if err != nil {
		return err
	}
	if !known {
		s.retireRun()
		s.run, s.phase = r, PhaseJoining
	}
	if r.stranded = nil; t.Snapshot == nil {
		return nil
	}
	r.over, r.ending.events = false, nil
	r.hashes = nil
	r.closeInquiry("a snapshot replaced the state")
	r.replacedState(from)
	return nil
}

// replacedState follows a state that did not come from the one before.
func (r *run) replacedState(from rules.Step) {
	if r.hasPrevious = false; r.predictor != nil {
		r.predictor = newPredictor(r)
	}
	if r.started {
		r.owner.emit(Resynced{From: from, To: r.session.Step()})
	}
	r.notePlayers(r.session.Step())
	r.keepJump()
}

var errLoad = errors.New("the game could not load a snapshot")

func transferFailure(err error) Failed {
	if errors.Is(err, lockstep.ErrSnapshotHash) || errors.Is(err, errLoad) {
		return failure(ReasonBug, err)
	}
	return failure(ReasonBadInput, fmt.Errorf("the host's snapshot: %w", err))
}

func (r *run) apply(t lockstep.Transfer) (from rules.Step, err error) {
	before := r.current
	if t.Snapshot != nil {
		state, err := r.state.Load(t.Snapshot.State)
		if err != nil {
			return 0, fmt.Errorf("%w: %w", errLoad, err)
		}
		r.current = state
	}
	if r.session == nil {
		r.session, err = lockstep.Resume(r.owner.sessionConfig(), t, r, r.owner.wall)
	} else {
		from = r.session.Step()
		err = r.session.Apply(t)
	}
	if err != nil {
		r.current = before
	}
	return from, err
}
