//go:build !js

package load

import (
	"slices"
	"sync"
	"time"
)

// Spread sums up Count times. Its percentiles are by nearest rank.
type Spread struct {
	Count              int
	Median, P99, Worst time.Duration
}

// spreadOf sorts the times.
func spreadOf(times []time.Duration) Spread {
	if len(times) == 0 {
		return Spread{}
	}
	slices.Sort(times)
	rank := func(percent int) time.Duration { return times[(len(times)*percent-1)/100] }
	return Spread{len(times), rank(50), rank(99), rank(100)}
}

// samples gathers times from many goroutines.
type samples struct {
	mu    sync.Mutex
	times []time.Duration
}

func (s *samples) add(d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.times = append(s.times, d)
}
