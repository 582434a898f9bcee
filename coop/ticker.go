package coop

import (
	"sync"
	"time"
)

// Ticker is a client's only source of time and of goroutines. Package cooptest
// has one that a test moves by hand.
type Ticker interface {
	// Now returns the time since any fixed moment. It never goes back.
	Now() time.Duration
	// Start calls tick every few milliseconds, from the next one until stop.
	// Stop must not wait for a tick, since a tick may call it.
	Start(tick func()) (stop func())
	// Go runs work that may be slow.
	Go(work func())
}

const tickInterval = 4 * time.Millisecond

// systemTicker ticks on a goroutine, by the monotonic clock.
type systemTicker struct{ origin time.Time }

func (t systemTicker) Now() time.Duration { return time.Since(t.origin) }

func (systemTicker) Go(work func()) { go work() }

func (systemTicker) Start(tick func()) (stop func()) {
	stopped := make(chan struct{})
	go func() {
		ticker := time.NewTicker(tickInterval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				tick()
			case <-stopped:
				return
			}
		}
	}()
	return sync.OnceFunc(func() { close(stopped) })
}
