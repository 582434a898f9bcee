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

// restore guesses from a snapshot, which counts only steps.
func (a *absences) restore(s *Snapshot, step time.Duration) {
	for i := range s.occupants {
		a.since[i] = a.played - time.Duration(s.Step-min(s.Step, s.occupants[i].LeftAt))*step
	}
}

func (a *absences) of(slot rules.Slot) time.Duration { return a.played - a.since[slot] }
