package cooptest

import (
	"slices"
	"sync"
	"time"
)

// TickInterval is the simulated time between two ticks, as in a real client.
const TickInterval = 4 * time.Millisecond

// Ticker is a [coop.Ticker] that moves only when told to, for any number of
// clients. The zero value is ready to use.
type Ticker struct {
	mu  sync.Mutex
	now time.Duration
	// ticks is replaced, never changed, so that a tick can stop itself.
	ticks []*func()
}

// Now returns the simulated time.
func (t *Ticker) Now() time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.now
}

// Start has Advance call tick, until stop.
func (t *Ticker) Start(tick func()) (stop func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.ticks = append(slices.Clip(t.ticks), &tick)
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.ticks = slices.DeleteFunc(slices.Clone(t.ticks), func(f *func()) bool { return f == &tick })
	}
}

// Go runs work at once, so that a test has no goroutines to race.
func (t *Ticker) Go(work func()) { work() }

// Running returns the number of clients that are ticking.
func (t *Ticker) Running() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.ticks)
}

// Advance moves time on by d, rounded up to whole ticks, and runs each tick on
// the caller's goroutine. A view must not call it.
func (t *Ticker) Advance(d time.Duration) {
	for ; d > 0; d -= TickInterval {
		t.mu.Lock()
		t.now += TickInterval
		ticks := t.ticks
		t.mu.Unlock()
		for _, tick := range ticks {
			(*tick)()
		}
	}
}
