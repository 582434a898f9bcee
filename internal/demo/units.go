package demo

import "github.com/coopkit/coopkit/rules/fixed"

// Pixel is the unit of length.
const Pixel = fixed.One

// ArenaSize is the side of the square arena, whose corner is the origin.
const ArenaSize = 2048 * Pixel

const (
	degree   = fixed.One
	fullTurn = 360 * degree
)

// Vec is a position, or a distance moved in one step. Y grows downward.
type Vec = fixed.Vec

var arenaMiddle = Vec{X: ArenaSize / 2, Y: ArenaSize / 2}

// inArena returns the nearest position that is margin away from the walls.
func inArena(pos Vec, margin fixed.Num) Vec {
	return Vec{X: clamp(pos.X, margin, ArenaSize-margin), Y: clamp(pos.Y, margin, ArenaSize-margin)}
}

// spoke is the angle of the i-th of n things set evenly around a circle.
func spoke(i, n int32) fixed.Num { return fullTurn.MulDiv(fixed.Int(i), fixed.Int(n)) }

func anyAngle(r *fixed.Rand) fixed.Num { return r.Uniform(0, fullTurn) }

// closest keeps the nearest of what it is shown, and the first of a tie.
type closest[T any] struct {
	found   *T
	squared fixed.Num
}

func (c *closest[T]) consider(candidate *T, offset Vec) {
	if squared := offset.Dot(offset); c.found == nil || squared < c.squared {
		c.found, c.squared = candidate, squared
	}
}

// StepRate is the number of steps in a second.
const StepRate = 60

// Timer counts steps down to zero, and stays there.
type Timer int32

func (t *Timer) countDown() { *t = max(0, *t-1) }

// milliseconds converts a time in the content, to at least one step.
func milliseconds(ms int32) Timer { return Timer(max(1, mulDiv(ms, StepRate, 1000))) }

// perStep converts a speed in the content, which is in pixels a second.
func perStep(speed fixed.Num) fixed.Num { return speed / StepRate }

// stepsToCover is the time that a distance takes at a speed in the content.
func stepsToCover(distance, speed fixed.Num) Timer {
	return Timer((distance * StepRate).Div(speed).Floor())
}

// amount is a count, such as of health, or a measure, such as a length.
type amount interface{ int32 | fixed.Num }

// mulDiv multiplies in 64 bits, so only the result has to fit.
func mulDiv[N amount](n N, num, den int32) N { return N(int64(n) * int64(num) / int64(den)) }

// raised returns n plus some percent of it.
func raised[N amount](n N, percent int32) N { return mulDiv(n, 100+percent, 100) }

// divided undoes raised: by 100 percent it halves n. The result is at least 1.
func divided(n, percent int32) int32 { return max(1, mulDiv(n, 100, 100+percent)) }

func clamp[N amount](n, least, most N) N { return min(max(n, least), most) }
