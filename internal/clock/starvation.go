package clock

import "time"

const (
	// lateTick is the wait for the ticker that shows the processor to be overloaded.
	lateTick = 100 * time.Millisecond
	// starvedAfter is by how much the time in such waits must outweigh the rest. One sleep never does.
	starvedAfter = 2 * longestTick
)

// Starvation tells whether what this program receives waits long before it is read.
//
// The ticker's ticks wait for the processor as messages do, so they are the measure.
// Those of a game's Update are not: a busy page draws first, and reads seconds later.
type Starvation struct {
	// started says that the ticker has ticked, which it last did at tickerAt.
	started           bool
	tickerAt, notedAt time.Duration
	// excess is the recent time in which the ticker was late, less that in which it was not.
	excess time.Duration
}

// Note takes the time of each tick.
func (s *Starvation) Note(now time.Duration, byTicker bool) {
	elapsed := min(longestTick, now-s.notedAt)
	if !s.started || now-s.tickerAt < lateTick {
		elapsed = -elapsed
	}
	s.notedAt = now
	s.excess = min(2*starvedAfter, max(0, s.excess+elapsed))
	if byTicker {
		s.started, s.tickerAt = true, now
	}
}

// Starved reports whether the processor is overloaded.
func (s *Starvation) Starved() bool { return s.excess >= starvedAfter }
