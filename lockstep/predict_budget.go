package lockstep

import "time"

const (
	// frame is the time that a budget is for. Views that come sooner share it.
	frame = time.Second / 60
	// rest is how long a game that was too heavy goes unpredicted.
	rest = 5 * time.Second
	// leastSamples keeps a first step on cold memory from passing for the usual.
	leastSamples = 4
)

// budget paces rollbacks, and stops the prediction of a game that is too heavy for it.
//
// A rollback takes what steps the budget has room for, and at least three for each two by which
// the view moves on. So it always catches up, and a view costs two and a half steps at that pace.
type budget struct {
	perFrame      time.Duration
	stepsPerFrame float64

	stepCost, copyCost meanCost
	// left is what remains of the budget, which was last filled at filledAt.
	left, filledAt time.Duration
	// owed counts the half steps that the rollback must take.
	owed int
	// limit is the most that a view may cost at the slowest pace.
	limit, restUntil time.Duration
}

// allows begins a view. The slowest pace may take twice the budget, and a little more once a
// prediction is shown, so that a game at the limit does not come and go.
func (b *budget) allows(now time.Duration, shown bool) bool {
	earned := float64(b.perFrame) * float64(min(frame, now-b.filledAt)) / float64(frame)
	b.left, b.filledAt = min(b.perFrame, max(0, b.left)+time.Duration(earned)), now

	b.limit = 2 * b.perFrame
	if shown {
		b.limit += b.perFrame / 2
	}
	if b.tooHeavy() {
		b.stepCost, b.copyCost = meanCost{}, meanCost{}
		b.restUntil = now + rest
	}
	return b.perFrame > 0 && now >= b.restUntil
}

func (b *budget) tooHeavy() bool {
	return time.Duration(2.5*b.stepsPerFrame*float64(b.stepCost.usual()))+b.copyCost.usual() > b.limit
}

// beginRollback gives it a head start, or the next confirmed step would pass it.
func (b *budget) beginRollback() { b.owed = 2 }

// owe follows a view that has moved on by some steps.
func (b *budget) owe(steps int) { b.owed = min(b.owed, 2) + 3*steps }

// affordsStep reports whether a rollback may take the next of the steps that it lacks. The view's
// own step and its copy are yet to come.
func (b *budget) affordsStep(lacking int) bool {
	step, copying := b.stepCost.mean, b.copyCost.mean
	nearlyDone := b.stepCost.samples > 0 && time.Duration(lacking)*step <= copying
	affordable := b.owed >= 2 || nearlyDone || b.left >= 2*step+copying
	if b.owed >= 2 {
		b.owed -= 2
	}
	return affordable && !b.tooHeavy()
}

func (b *budget) spend(on *meanCost, took time.Duration) {
	b.left -= took
	on.add(took)
}

// meanCost is the recent time that some work takes.
type meanCost struct {
	mean    time.Duration
	samples int
}

// add limits a sample to a few times the mean, since most that are longer met
// the garbage collector or the scheduler. For that reason too the first few give their least.
func (c *meanCost) add(took time.Duration) {
	c.samples = min(32, c.samples+1)
	switch {
	case c.samples == 1:
		c.mean = took
	case c.samples <= leastSamples:
		c.mean = min(c.mean, took)
	default:
		c.mean += (min(took, 4*c.mean+time.Millisecond) - c.mean) / time.Duration(c.samples)
	}
}

// usual is zero until the mean can be believed.
func (c *meanCost) usual() time.Duration {
	if c.samples < leastSamples {
		return 0
	}
	return c.mean
}
