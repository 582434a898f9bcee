package lockstep

import (
	"time"

	"github.com/coopkit/coopkit/rules"
)

const (
	// catchUp is the most game time that one tick simulates.
	catchUp = 250 * time.Millisecond
	// tickBudget is the real time after which a tick starts no further step, so
	// that a slow game leaves its program room to draw and to listen.
	tickBudget = 8 * time.Millisecond
	// longestLead bounds how far past its confirmed steps a guest samples.
	longestLead = 3 * time.Second
	// history is how far behind a peer can be and come back without a snapshot.
	history = 30 * time.Second
	// waitNotice is how long a step waits before the wait has a name.
	waitNotice = 300 * time.Millisecond
	// SilenceLimit is how long a peer may say nothing before it is given up.
	SilenceLimit = 10 * time.Second
	// heartbeat is the longest time between two packets on a link.
	heartbeat = 100 * time.Millisecond
	// gatherLimit is how long the host collects hashes for a desync report.
	gatherLimit = 2 * time.Second
	// reportLimit is how long a guest that saw a mismatch waits for the report.
	reportLimit = 3 * gatherLimit
)

// timing is what follows from the spec and the pace.
type timing struct {
	adaptive, carryOn, rejoin, healing bool
	// history is how many past steps are kept for a peer that fell behind.
	history      rules.Step
	pace         rules.Pace
	step         time.Duration
	stepsPerTick int
	// mayGoQuiet says that the game has no held input, and timing that lets a waiting run go quiet.
	mayGoQuiet bool
	// mostExtra is how many steps a packet may wait for, beyond the first. It waits for
	// leastExtra, so that a faster pace takes no more packets.
	mostExtra, leastExtra uint8
	// delay is the fixed input delay, or under adaptive timing the least. It may be zero.
	delay rules.Step
	// reach is how far past the steps that it has a guest may sample.
	reach rules.Step
	// head is the allowance for jitter that an adaptive link starts with.
	head time.Duration
	// outageSteps is how long the host repeats a held input in place of a late one.
	outageSteps rules.Step
	// worthRepeating is how many samples a packet holds if the host carries on.
	worthRepeating rules.Step
}

func newTiming(c Config) timing {
	rises := c.Spec.DelayRises()
	t := timing{
		adaptive: c.Spec.Netcode.Has(rules.AdaptiveDelay) || rises,
		carryOn:  c.Spec.Netcode.Has(rules.CarryOn),
		rejoin:   c.Spec.Netcode.Has(rules.Rejoin),
		healing:  c.Spec.Netcode.Has(rules.Healing),
		delay:    rules.Step(c.Spec.InputDelay),
		reach:    rules.Step(c.Spec.InputDelay),
	}
	t.mayGoQuiet = t.adaptive && c.Spec.Held.MaxSize() == 0
	t.setPace(&c.Spec, rules.NormalPace)
	if !rises { // or the least delay is that allowance
		t.head = min(outage, time.Duration(c.Spec.InputDelay)*t.step/2)
	}
	if t.adaptive && !rises || c.alone() { // alone there is no round trip to hide
		t.delay = 0
	}
	return t
}

// setPace sets all that counts a time in steps.
func (t *timing) setPace(spec *rules.Spec, pace rules.Pace) {
	step := pace.StepTime(spec.StepRate)
	t.pace, t.step = pace, step
	t.stepsPerTick = max(1, int(catchUp/step))
	t.outageSteps = max(2, rules.Step(outage/step))
	t.worthRepeating = max(4, rules.Step(outage*2/3/step))
	if t.adaptive {
		t.reach = rules.Step(longestLead/step) + t.outageSteps
		if spec.DelayRises() {
			t.reach = max(t.reach, rules.Step(spec.InputDelay))
		}
		t.mostExtra = uint8(min(maxExtra, max(1, heartbeat/step)-1))
		t.leastExtra = min(t.mostExtra, uint8(max(1, pace/rules.NormalPace)-1))
	}
	if t.rejoin {
		t.history = rules.Step(history / step)
	}
}

func (t timing) alpha(since time.Duration) float64 {
	return min(1, max(0, float64(since)/float64(t.step)))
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

func (c *clock) stamp() uint16 { return stampOf(c.wall) }

// wallOf returns the wall time of a moment of the session's own time.
func (c *clock) wallOf(moment time.Duration) time.Duration { return c.wall + moment - c.now }

// stampTurn is the time after which stamps wrap around.
const stampTurn = 1 << 16 * time.Millisecond

// stampOf returns a time as packets carry it, in milliseconds.
func stampOf(t time.Duration) uint16 { return uint16(t / time.Millisecond) }

// between returns the time from one stamp to another, the short way round.
func between(from, to uint16) time.Duration { return time.Duration(int16(to-from)) * time.Millisecond }
