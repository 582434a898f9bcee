package peerlink

import "time"

// ceilingGrowth is the time in which a ceiling would double, at its present slope.
const ceilingGrowth = 20 * time.Second

// ceiling is for a path that drops what is too much rather than queue it, as a policer does.
// Pings show nothing of that. Late acks do, and the rate is then kept lower for a while.
type ceiling struct {
	rate int64
	// hit says that acks are still late.
	hit bool
}

// lower takes the rate at which acks fell behind. Random loss does that too, so it has a floor.
func (c *ceiling) lower(rate int64) {
	if !c.hit {
		c.rate, c.hit = max(startRate, min(c.rate, rate)*5/8), true
	}
}

// earn returns the bytes that it allows in a time.
func (c *ceiling) earn(elapsed time.Duration) int64 {
	if !c.hit {
		c.rate = min(mostRate, c.rate+c.rate*int64(elapsed)/int64(ceilingGrowth))
	}
	return c.rate * int64(elapsed) / int64(time.Second)
}
