package demo

import "github.com/coopkit/coopkit/rules/fixed"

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
