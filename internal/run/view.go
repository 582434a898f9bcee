package run

import (
	"github.com/coopkit/coopkit/internal/sim"
	"github.com/coopkit/coopkit/lockstep"
)

// viewer keeps the states that a view draws between.
type viewer struct {
	predictor *lockstep.Predictor[sim.State]
	// previous is the confirmed state of one step before, if hasPrevious.
	previous    sim.State
	hasPrevious bool
}

func (v *viewer) reset(r *Run) {
	v.hasPrevious = false
	v.predictor = lockstep.NewPredictor(r.Session, lockstep.Prediction[sim.State]{
		Rules: r.Game.Rules, Copy: r.Game.Funcs.Copy, Budget: r.env.PredictionBudget, Now: r.env.Clock.Read,
	})
}

// keepPrevious precedes each step. It copies only a state that may be drawn.
func (v *viewer) keepPrevious(r *Run, behind int) {
	v.hasPrevious = r.env.Owner.Viewed() && behind == 0 && v.predictor.Ahead() == 0
	if v.hasPrevious {
		r.Game.Funcs.Copy(&v.previous, r.Game.Current)
	}
}

// View returns what to draw now. It may call the game's rules, to predict.
func (r *Run) View() lockstep.View[sim.State] {
	view := r.viewer.predictor.View(r.Game.Current)
	if view.Ahead == 0 && r.viewer.hasPrevious {
		view.Previous = &r.viewer.previous
	}
	return view
}

// Ahead returns the number of steps that the last view predicted.
func (r *Run) Ahead() int { return r.viewer.predictor.Ahead() }
