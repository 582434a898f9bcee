package coop

import "time"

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

// systemClock is the part of the default ticker that every platform shares.
type systemClock struct{ origin time.Time }

func (c systemClock) Now() time.Duration { return time.Since(c.origin) }

func (systemClock) Go(work func()) { go work() }
