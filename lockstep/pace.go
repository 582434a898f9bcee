package lockstep

import (
	"time"

	"github.com/coopkit/coopkit/rules"
)

// PacedGame is a [Game] whose state may set the pace, as a [rules.Pacer] does.
type PacedGame interface {
	// Pace returns what the present state asks for, or zero to leave it to the host.
	Pace() rules.Pace
}

// SetPace has the next step change the pace for all, and for any later host. A game's own pace
// goes before it. One that fails [rules.Pace.Check] counts as the nearest.
func (h *Host) SetPace(pace rules.Pace) { h.merger.pace = pace.Or(rules.NormalPace) }

// followPace follows each step and each snapshot.
func (s *core) followPace() {
	pace := s.decoder.pace
	if game, ok := s.game.(PacedGame); ok {
		pace = game.Pace().Or(pace)
	}
	if pace != s.timing.pace {
		s.timing.setPace(&s.config.Spec, pace)
		s.role.paceChanged()
	}
}

func (h *Host) paceChanged() {
	t := &h.timing
	h.merger.setRefill()
	h.batcher.limit(t.mostExtra)
	for _, g := range h.remotes {
		g.uplink.setStep(t.step)
		g.batcher.limit(t.mostExtra)
		g.batching = h.batchingOf(g)
	}
}

// paceChanged leaves the schedule to the host's timetable, which has the news first.
func (g *guest) paceChanged() {}

// absences time how long each slot has been away. Steps would not do, since the pace may change.
type absences struct {
	// played is the time that the steps so far were to take, and since its value at each departure.
	played time.Duration
	since  [rules.MaxSlots]time.Duration
}

func (a *absences) addStep(left []rules.Departure, step time.Duration) {
	for _, d := range left {
		a.since[d.Slot] = a.played
	}
	a.played += step
}

// restore takes a transfer's times, or else guesses from its snapshot, which counts only steps.
func (a *absences) restore(t Transfer, step time.Duration) {
	for i := range t.Snapshot.occupants {
		away := t.Snapshot.guessAbsence(i, step)
		if i < len(t.absences) {
			away = t.absences[i]
		}
		a.since[i] = a.played - away
	}
}

// beside returns the times to send with a snapshot of the present step, or nil if a guess will do.
func (a *absences) beside(s *Snapshot, step time.Duration) []time.Duration {
	times, guessable := make([]time.Duration, len(s.occupants)), true
	for i := range s.occupants {
		if s.occupants[i].Standing == Away {
			times[i] = a.of(rules.Slot(i))
			guessable = guessable && times[i] == s.guessAbsence(i, step)
		}
	}
	if guessable {
		return nil
	}
	return times
}

func (s *Snapshot) guessAbsence(slot int, step time.Duration) time.Duration {
	return time.Duration(s.Step-min(s.Step, s.occupants[slot].LeftAt)) * step
}

// guessedStep is the time that each step before a snapshot is taken to have had.
func (s *core) guessedStep() time.Duration {
	return min(s.timing.step, rules.NormalPace.StepTime(s.config.Spec.StepRate))
}

func (a *absences) of(slot rules.Slot) time.Duration { return a.played - a.since[slot] }
