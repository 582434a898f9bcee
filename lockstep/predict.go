package lockstep

import (
	"slices"
	"time"

	"github.com/coopkit/coopkit/rules"
)

const (
	// deepestPrediction is the most game time that a view runs ahead.
	deepestPrediction = 500 * time.Millisecond
	// depthInterval paces the changes of depth. Each moves the view by a step
	// in time, which passes unseen only if they come one by one.
	depthInterval = 100 * time.Millisecond
	// copyRetry is how often a Copy that was too slow is tried again.
	copyRetry = 5 * time.Second
)

// Prediction says how a [Predictor] steps and copies a game's state.
type Prediction[G any] struct {
	Rules rules.CoopRules[G]
	// Copy is that of the game's state, once [rules.State.Resolve] has given it its defaults.
	Copy func(dst, src *G)
	// Budget is the real time that one view may spend. With zero nothing is predicted.
	Budget time.Duration
	// Now is the session's clock, by which the predictor times the game.
	Now func() time.Duration
}

// Predictor runs a copy of the state ahead, on the local input that no step holds yet.
// When that input or the confirmed state changes, it rolls back and resimulates. Nothing that
// it does reaches the confirmed state, the hashes or the events.
type Predictor[G any] struct {
	game    Prediction[G]
	session *core
	depth   depth

	previous, current G
	// ahead is the number of steps from the confirmed state to current, as
	// they were predicted for horizon.
	ahead   int
	horizon horizon
	input   predictedInput
	events  rules.Events
}

// View is what to draw.
type View[G any] struct {
	// Previous and Current are one step apart. With nothing predicted, both are the confirmed state.
	Previous, Current *G
	// Ahead is the number of predicted steps from the confirmed state to Current.
	Ahead int
	// Alpha says how much of a step's time has passed since Current, from 0 to 1.
	Alpha float64
}

// NewPredictor returns one for a session. Make another when a snapshot replaces the state.
func NewPredictor[G any](s *Session, game Prediction[G]) *Predictor[G] {
	if game.Rules == nil || game.Copy == nil || game.Now == nil {
		panic("lockstep: a prediction needs Rules, Copy and Now")
	}
	deepest := max(1, int(deepestPrediction*time.Duration(s.config.Spec.StepRate)/time.Second))
	return &Predictor[G]{game: game, session: &s.core, depth: depth{budget: game.Budget, steps: deepest, deepest: deepest}}
}

// Stepped takes the real time of a confirmed step, so that a step's cost is known before any is predicted.
func (p *Predictor[G]) Stepped(took time.Duration) { p.depth.stepCost.add(took) }

// Ahead returns the number of steps that the last view predicted.
func (p *Predictor[G]) Ahead() int { return p.ahead }

// View moves the confirmed state ahead, as far as the budget allows.
func (p *Predictor[G]) View(confirmed *G) View[G] {
	s, now := p.session, p.game.Now()
	if p.game.Budget > 0 {
		p.update(confirmed, now)
	}
	view := View[G]{Previous: confirmed, Current: confirmed, Alpha: s.timing.alpha(now - s.meter.steppedWall)}
	if p.ahead == 0 {
		return view
	}
	view.Previous, view.Current = &p.previous, &p.current
	view.Ahead = p.ahead
	if p.ahead == p.horizon.steps {
		view.Alpha = s.timing.alpha(now - s.local.sampledFor)
	}
	return view
}

func (p *Predictor[G]) update(confirmed *G, now time.Duration) {
	horizon := p.session.horizon()
	p.depth.adjust(horizon.steps, now)
	if horizon != p.horizon || p.depth.steps < p.ahead {
		p.horizon = horizon
		p.resimulate(confirmed, min(horizon.steps, p.depth.steps), now)
	}
}

func (p *Predictor[G]) resimulate(confirmed *G, steps int, began time.Duration) {
	p.ahead = 0
	if steps == 0 {
		return
	}
	p.copy(&p.current, confirmed)
	for in := range p.input.steps(p.session) {
		// The costs are means, so a step far above its mean needs this stop.
		last := p.ahead+1 == steps || p.game.Now()-began > 2*p.game.Budget
		if last {
			p.copy(&p.previous, &p.current)
		}
		p.game.Rules.Step(&p.current, in, &p.events)
		p.ahead++
		ended := slices.ContainsFunc(p.events.Take(), p.game.Rules.RunEnded)
		if ended && !last {
			p.copy(&p.previous, &p.current)
		}
		if ended || last {
			return
		}
	}
}

func (p *Predictor[G]) copy(dst, src *G) {
	began := p.game.Now()
	p.game.Copy(dst, src)
	p.depth.copiedAt = p.game.Now()
	p.depth.copyCost.add(p.depth.copiedAt - began)
}

// depth finds the most predicted steps that fit a budget.
type depth struct {
	budget             time.Duration
	stepCost, copyCost meanCost
	copiedAt           time.Duration
	steps, deepest     int
	changedAt          time.Duration
}

func (d *depth) adjust(wanted int, now time.Duration) {
	if now-d.copiedAt >= copyRetry {
		d.copyCost, d.copiedAt = meanCost{}, now
	}
	affordable := d.deepest
	if spare := max(0, d.budget-2*d.copyCost.mean); spare < d.stepCost.mean*time.Duration(d.deepest) || spare == 0 {
		affordable = int(spare / max(1, d.stepCost.mean))
	}
	switch {
	case affordable < d.steps/2 || affordable == 0 || min(affordable, d.steps) >= wanted:
		d.steps = affordable
	case now-d.changedAt < depthInterval:
	case affordable < d.steps:
		d.steps, d.changedAt = min(d.steps, wanted)-1, now
	case affordable > d.steps+d.steps/8:
		d.steps, d.changedAt = d.steps+1, now
	}
}

// meanCost is the recent time that some work takes.
type meanCost struct {
	mean    time.Duration
	samples int
}

// add limits a sample to a few times the mean, since most that are longer met
// the garbage collector or the scheduler.
func (c *meanCost) add(took time.Duration) {
	c.samples = min(32, c.samples+1)
	if c.samples > 1 {
		took = min(took, 4*c.mean+time.Millisecond)
	}
	c.mean += (took - c.mean) / time.Duration(c.samples)
}
