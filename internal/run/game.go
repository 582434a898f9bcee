package run

import (
	"errors"
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/peerlink"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
)

const (
	// catchingUp is how far behind the newest step a step is rushed.
	catchingUp = 100 * time.Millisecond
	keptHashes = 32
)

// stepper is a run as its session sees it: a [lockstep.Game] and a [lockstep.CPU].
type stepper struct {
	run    *Run
	events rules.Events
	hashes []lockstep.Checkpoint
	// tickedAt is when the session's tick began, and steps counts those since.
	tickedAt time.Duration
	steps    rules.Step
	// soundOnly has Save refuse a state that is known to be odd.
	soundOnly bool
}

func (s *stepper) beginTick() { s.tickedAt, s.steps = s.run.now(), 0 }

func (s *stepper) Spent() time.Duration { return s.run.now() - s.tickedAt }

func (s *stepper) Starved() bool { return s.run.env.Owner.Starved() }

func (s *stepper) Step(step lockstep.Confirmed) (ended bool) {
	r, game := s.run, s.run.Game
	s.steps++
	r.tellPace(step.Step)
	r.viewer.keepPrevious(r, step.Behind)
	s.noteDepartures(step.Left)
	if len(step.Joined) > 0 {
		r.notePlayers(step.Step)
	}
	game.History.AddStep(step.Record)
	r.checker.addStep(step.Record)
	r.recording.step(step.Record)

	game.Rules.Step(game.Current, step.PlayerInputs, &s.events)
	s.tell(step, s.events.Take())
	if game.Over {
		r.CancelPredictions()
		r.reachEnd(step.Step)
	}
	return game.Over
}

// tell shows a step's events. It holds back those from the one that ends the run.
func (s *stepper) tell(step lockstep.Confirmed, events []rules.Event) {
	r := s.run
	rushed := time.Duration(step.Behind)*r.Session.Status().Pace.StepTime(r.env.Spec.StepRate) >= catchingUp-time.Microsecond
	if end := slices.IndexFunc(events, r.Game.Rules.RunEnded); end >= 0 {
		r.Game.Over = true
		for _, e := range events[end:] {
			r.end.events = append(r.end.events, Event{Event: e, Step: step.Step, CatchingUp: rushed, Ended: r.Game.Rules.RunEnded(e)})
		}
		events = events[:end]
	}
	if !r.Visible() {
		events = nil
	}
	for i, id := range r.viewer.predictor.Confirm(step.PlayerInputs, events) {
		r.show(Event{Event: events[i], Step: step.Step, CatchingUp: rushed, Prediction: id})
	}
	r.tellPredictions()
}

func (s *stepper) noteDepartures(left []rules.Departure) {
	r := s.run
	for _, d := range left {
		// Without rejoin a kept slot is of use only to a later run.
		o := r.Session.Roster().At(d.Slot)
		forGood := d.Final || o.Standing == lockstep.Away && !r.env.Spec.Netcode.Has(rules.Rejoin)
		if forGood && o.LocalIndex == 0 && r.host == r.env.Player.Self {
			r.departures = append(r.departures, Departure{o.Peer, d.Cause})
		}
	}
}

func (s *stepper) Settled(answer []byte) bool { return s.SettledFor(s.run.Local.Slot, answer) }

func (s *stepper) SettledFor(slot rules.Slot, answer []byte) bool {
	game := s.run.Game
	return game.Rules.Settled(game.Current, slot, answer)
}

func (s *stepper) Pace() rules.Pace { return s.run.Game.Pace(s.run.Game.Current) }

func (s *stepper) Hash() rules.Hash { return s.run.Game.Hash() }

func (s *stepper) Hashed(c lockstep.Checkpoint) {
	r := s.run
	s.noteHash(c)
	if r.Session == nil {
		return // the session is being made, and Begin follows
	}
	if r.Started() {
		r.env.Owner.Hashed(c)
	}
	r.mark()
	r.recording.hash(c.Hash)
}

func (s *stepper) noteHash(c lockstep.Checkpoint) {
	s.hashes = slices.DeleteFunc(s.hashes, func(h lockstep.Checkpoint) bool { return h.Step >= c.Step })
	if len(s.hashes) == keptHashes {
		s.hashes = slices.Delete(s.hashes, 0, 1)
	}
	s.hashes = append(s.hashes, c)
}

// ErrOdd says that a peer was not given a snapshot, since a better one can be had.
var ErrOdd = errors.New("this player's state is known to be odd")

func (s *stepper) Save() ([]byte, error) {
	r := s.run
	if s.soundOnly && r.isOdd() {
		return nil, ErrOdd
	}
	state, err := r.Game.Funcs.Save(r.Game.Current)
	if len(state) > peerlink.MaxTransfer {
		return nil, peerlink.ErrTooLarge
	}
	return state, err
}

func (s *stepper) Load(saved []byte, hash rules.Hash) error {
	state, err := s.run.Game.Load(saved, hash)
	if err == nil {
		s.run.Game.Current = state
	}
	return err
}

func (r *Run) isOdd() bool { return r.Session.Checks().IsOdd(r.env.Player.Self) }

// Visible reports whether the game can be shown: a player needs its slot for that.
func (r *Run) Visible() bool { return r.Started() && (r.Local.Slot != rules.NoSlot || r.env.Spectate) }

func (r *Run) show(e Event) {
	if event, shown := r.localEvent(e.Event); shown {
		e.Event = event
		r.env.Owner.GameEvent(e)
	}
}

// localEvent words an event for the first local player who sees it.
func (r *Run) localEvent(e rules.Event) (event rules.Event, shown bool) {
	r.anyLocal(func(me rules.Local) bool {
		event, shown = r.Game.Rules.LocalEvent(e, me)
		return shown
	})
	return event, shown
}

// anyLocal asks of each local player in turn, or of a spectator.
func (r *Run) anyLocal(holds func(me rules.Local) bool) bool {
	me := r.Local
	for i := 1; !holds(me); i++ {
		if i >= len(me.Slots) {
			return false
		}
		me.Slot = me.Slots[i]
	}
	return true
}
