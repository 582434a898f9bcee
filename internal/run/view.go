package run

import (
	"github.com/coopkit/coopkit/internal/sim"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
)

// viewer keeps the states that a view draws between.
type viewer struct {
	predictor *lockstep.Predictor[sim.State]
	// previous is the confirmed state of one step before, if hasPrevious.
	previous    sim.State
	hasPrevious bool
}

func newViewer(r *Run) viewer {
	prediction := lockstep.Prediction[sim.State]{
		Rules: r.Game.Rules, Copy: r.Game.Funcs.Copy, Budget: r.env.PredictionBudget, Now: r.env.Clock.Read,
	}
	if r.env.PredictEvent != nil {
		prediction.Foresees = r.foresees
	}
	return viewer{predictor: lockstep.NewPredictor(r.Session, prediction)}
}

func (r *Run) foresees(e rules.Event) bool {
	if !r.anyLocal(func(me rules.Local) bool { return r.env.PredictEvent(e, me) }) {
		return false
	}
	_, shown := r.localEvent(e)
	return shown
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
	r.takeHeld() // the frame's Update may have come during a tick, and so had none of its own
	view := r.viewer.predictor.View(r.Game.Current)
	r.tellPredictions()
	if view.Ahead == 0 && r.viewer.hasPrevious {
		view.Previous = &r.viewer.previous
	}
	return view
}

// CancelPredictions tells the app that no event which is still predicted will be confirmed.
func (r *Run) CancelPredictions() {
	r.viewer.predictor.Reset()
	r.tellPredictions()
}

func (r *Run) tellPredictions() {
	for _, e := range r.viewer.predictor.News() {
		if !e.Cancelled {
			e.Event, _ = r.localEvent(e.Event)
		}
		r.env.Owner.Predicted(e)
	}
}

// Ahead returns the number of steps that the last view predicted.
func (r *Run) Ahead() int { return r.viewer.predictor.Ahead() }

// Rollbacks counts those of the views so far.
func (r *Run) Rollbacks() int { return r.viewer.predictor.Rollbacks() }
