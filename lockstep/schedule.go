package lockstep

import (
	"time"

	"github.com/coopkit/coopkit/rules"
)

// timetable is what the host tells a guest under adaptive delay. Its times
// wrap around, as stamps do.
type timetable struct {
	// origin is when step 0 was due on the host's clock, as if no step had
	// slipped since, and all had come at this pace.
	origin uint16
	// lead is what to take from a step's due time to get the time, on the
	// guest's clock, at which to sample for it.
	lead uint16
	// pace is zero for the normal one.
	pace rules.Pace
}

// schedule is when a guest samples and plays under adaptive delay. Both go by
// its own clock, so a packet that is late or lost shifts neither.
type schedule struct {
	// step is the time between steps by the table.
	step     time.Duration
	stepRate int
	table    timetable
	known    bool
	downlink transit

	// These are the wall times at which step 0 would be sampled and played.
	sampleOrigin, playOrigin time.Duration
}

// follow takes the host's newest timetable.
func (s *schedule) follow(table timetable) {
	s.table, s.known = table, true
	s.step = table.pace.StepTime(s.stepRate)
	s.downlink.setStep(s.step)
}

func (s *schedule) due(table timetable, step rules.Step) uint16 {
	return table.origin + stampOf(time.Duration(step)*table.pace.StepTime(s.stepRate))
}

// arrived measures the steps that a packet has brought.
func (s *schedule) arrived(c *clock, table timetable, from, to rules.Step) {
	if !s.downlink.known && from < to {
		from = to - 1 // the others have waited for this guest to speak
	}
	for step := from; step < to; step++ {
		s.downlink.add(c.now, c.stamp()-s.due(table, step))
	}
}

// update sets the origins. Near is a step close to the present, which tells
// which turn of the stamps is meant.
func (s *schedule) update(c *clock, near rules.Step) {
	s.downlink.update(c.now)
	due, base := s.due(s.table, near), c.wall.Truncate(time.Millisecond)-time.Duration(near)*s.step
	// The stamp of near has lost its fraction of a millisecond.
	base += time.Duration(near) * s.step % time.Millisecond
	s.sampleOrigin = base + between(c.stamp(), due-s.table.lead)
	s.playOrigin = base + between(c.stamp(), due+stampOf(s.downlink.estimate))
}

// stepsDue counts the steps whose time has come on a timeline.
func (s *schedule) stepsDue(origin, wall time.Duration) rules.Step {
	if wall < origin {
		return 0
	}
	return rules.Step((wall-origin)/s.step) + 1
}

// delay is the time from sampling an input to simulating it.
func (s *schedule) delay() time.Duration {
	if !s.downlink.known {
		return 0
	}
	return max(0, s.playOrigin-s.sampleOrigin)
}
