// Package clock is the time as a seat's machines see it, and the time-outs that several of
// them share. The seat advances it once a tick, and the machines only read it.
package clock

import "time"

// These are silences of a link or of the server, from the shortest up.
const (
	// HoldAfter shows that a link has gone with the server that carried it.
	HoldAfter = 250 * time.Millisecond
	// DeafAfter has a guest tell the server that it does not hear the host, which is one
	// vote for a migration.
	DeafAfter = 1200 * time.Millisecond
	// SuspectAfter has a link, or the connection to the server, made again.
	SuspectAfter = 3 * time.Second
	// ReturnLimit is how long peers that shared an outage may take to notice its end.
	ReturnLimit = 10 * time.Second
)

// longestTick is the most that one tick moves Now, so that a peer which slept does not
// wake to find every deadline passed.
const longestTick = 250 * time.Millisecond

// Clock is one seat's time.
type Clock struct {
	// Now leaves out the time for which the program stood still. Deadlines go by it.
	Now time.Duration
	// Wall is the ticker's time at the start of the tick.
	Wall time.Duration
	// WokeAt is when the program last ran again after a sleep, or zero.
	WokeAt time.Duration
	// Read returns the ticker's time at this moment, to measure work within a tick.
	Read func() time.Duration
}

// Advance starts a tick.
func (c *Clock) Advance(wall time.Duration) {
	c.Now += min(longestTick, wall-c.Wall)
	if wall-c.Wall >= DeafAfter {
		c.WokeAt = c.Now
	}
	c.Wall = wall
}

// Since returns the time that has passed since an earlier Now.
func (c *Clock) Since(then time.Duration) time.Duration { return c.Now - then }
