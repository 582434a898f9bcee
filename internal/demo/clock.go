package demo

// StepRate is the number of steps in a second.
const StepRate = 60

// Timer counts steps down to zero, and stays there.
type Timer int32

func (t *Timer) countDown() { *t = max(0, *t-1) }

// milliseconds converts a time in the content, to at least one step.
func milliseconds(ms int32) Timer { return Timer(max(1, mulDiv(ms, StepRate, 1000))) }

// perStep converts a speed in the content, which is in pixels a second.
func perStep(speed int32) int32 { return speed * Pixel / StepRate }
