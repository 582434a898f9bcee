package round

import "github.com/coopkit/coopkit/rules"

// Timer is a round's clock, in steps.
type Timer struct {
	// Next is the duration from the next beginning on. Zero is no timer.
	Next rules.Step
	// Duration and Left are those of the round in game, or zero if it has no timer.
	Duration, Left rules.Step
	// Held says that a pause holds it.
	Held bool
}

// SetDuration sets the steps that a round lasts, from the next beginning on.
// Zero is no timer.
//
// A round that begins on step 100 with a duration of 60 ends on step 160, plus the steps
// on which anyone held the pause. A pause holds nothing but the timer. With [TimeUp] in
// Round.Off, the timer stays at zero.
func (r *Round) SetDuration(steps rules.Step, out *rules.Events) {
	if r.Timer.Next != steps {
		r.Timer.Next = steps
		out.Emit(TimerUpdated{r.Timer})
	}
}

// TimeLeft returns the steps left, and whether a round with a timer is in game.
func (r *Round) TimeLeft() (steps rules.Step, timed bool) { return r.Timer.Left, r.Timer.Duration > 0 }

func (t *Timer) start(paused bool, out *rules.Events) {
	if t.Next > 0 {
		*t = Timer{Next: t.Next, Duration: t.Next, Left: t.Next, Held: paused}
		out.Emit(TimerUpdated{*t})
	}
}

func (t *Timer) advance(paused bool, out *rules.Events) {
	if t.Left == 0 {
		return
	}
	if !paused {
		t.Left--
	}
	if t.Held != paused {
		t.Held = paused
		out.Emit(TimerUpdated{*t})
	}
}
