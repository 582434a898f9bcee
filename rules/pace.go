package rules

import (
	"fmt"
	"time"
)

// Pace is how fast a run's steps come, in percent of [Spec.StepRate]. It changes only their
// timing: Step does not see it, and the same inputs give the same states at any pace.
type Pace uint16

// A run goes from a quarter of its normal pace to four times that.
const (
	MinPace    Pace = 25
	NormalPace Pace = 100
	MaxPace    Pace = 400
)

// Pacer is for [CoopRules] whose Step sets the pace, as for slow motion, or to hurry through a night.
type Pacer[G any] interface {
	// Pace returns what the state asks for, or zero to leave it to the host. It is asked after each
	// confirmed step, and must not change the state. A pace out of range counts as the nearest.
	Pace(g *G) Pace
}

// Check says why a run cannot go at a pace.
func (p Pace) Check() error {
	if p < MinPace || p > MaxPace {
		return fmt.Errorf("the pace is %d%%, and must be from %d%% to %d%%", p, MinPace, MaxPace)
	}
	return nil
}

// Or returns the nearest pace in range, or the fallback in place of zero.
func (p Pace) Or(fallback Pace) Pace {
	if p == 0 {
		return fallback
	}
	return min(max(p, MinPace), MaxPace)
}

// StepTime returns the time between two steps of a game with that step rate.
func (p Pace) StepTime(stepRate int) time.Duration {
	return time.Second * time.Duration(NormalPace) / (time.Duration(stepRate) * time.Duration(p.Or(NormalPace)))
}
