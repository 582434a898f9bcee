package lockstep

import (
	"time"

	"github.com/coopkit/coopkit/rules"
)

const (
	// catchUp is the most game time that one tick simulates.
	catchUp = 250 * time.Millisecond
	// waitNotice is how long a step waits before the wait has a name.
	waitNotice = 300 * time.Millisecond
	// silenceLimit is how long a peer may say nothing before it is given up.
	silenceLimit = 10 * time.Second
	// heartbeat is the longest time between two packets on a link.
	heartbeat = 100 * time.Millisecond
	// gatherLimit is how long the host collects hashes for a desync report.
	gatherLimit = 2 * time.Second
	// reportLimit is how long a guest that saw a mismatch waits for the report.
	reportLimit = 3 * gatherLimit
)

// timing is what follows from the spec.
type timing struct {
	step         time.Duration
	stepsPerTick int
	delay        rules.Step
	// repeat is how long after a packet its unacknowledged content goes again,
	// if no step has sent it along by then.
	repeat time.Duration
}

func newTiming(c Config) timing {
	step := time.Second / time.Duration(c.Spec.StepRate)
	t := timing{
		step:         step,
		stepsPerTick: max(1, int(catchUp/step)),
		delay:        rules.Step(c.Spec.InputDelay),
		repeat:       min(heartbeat, step*3/2),
	}
	if c.peers() == 0 {
		t.delay = 0 // there is no round trip to hide
	}
	return t
}

// clock keeps the session's own time, which leaves out any long gap between
// calls: a peer that slept has no steps to make up, and no one to blame.
type clock struct {
	now  time.Duration
	wall time.Duration
}

func (c *clock) advance(wall time.Duration) {
	c.now += min(catchUp, max(0, wall-c.wall))
	c.wall = wall
}

// stamp is the wall time in milliseconds, as packets carry it.
func (c *clock) stamp() uint16 { return uint16(c.wall / time.Millisecond) }
