package cooptest

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// TickInterval is the simulated time between two ticks, as in a real client.
const TickInterval = 4 * time.Millisecond

// Ticker is a [coop.Ticker] that moves only when told to, for any number of
// clients. The zero value is ready to use.
type Ticker struct {
	now atomic.Int64
	// mu is held to replace ticks.
	mu sync.Mutex
	// ticks is replaced, never changed, so that a tick can stop itself.
	ticks atomic.Pointer[[]*func()]
}

// Now returns the simulated time.
func (t *Ticker) Now() time.Duration { return time.Duration(t.now.Load()) }

// Start has Advance call tick, until stop.
func (t *Ticker) Start(tick func()) (stop func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.ticks.Store(new(append(slices.Clip(t.running()), &tick)))
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.ticks.Store(new(slices.DeleteFunc(slices.Clone(t.running()), func(f *func()) bool { return f == &tick })))
	}
}

// Go runs work at once, so that a test has no goroutines to race.
func (t *Ticker) Go(work func()) { work() }

// Running returns the number of clients that are ticking.
func (t *Ticker) Running() int { return len(t.running()) }

func (t *Ticker) running() []*func() {
	if ticks := t.ticks.Load(); ticks != nil {
		return *ticks
	}
	return nil
}

// Advance moves time on by d, rounded up to whole ticks, and runs each tick on
// the caller's goroutine. A view must not call it.
func (t *Ticker) Advance(d time.Duration) {
	for ; d > 0; d -= TickInterval {
		t.now.Add(int64(TickInterval))
		for _, tick := range t.running() {
			(*tick)()
		}
	}
}
