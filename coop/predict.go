package coop

import (
	"cmp"
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/lockstep"
	"github.com/coopkit/coopkit/rules"
)

const (
	defaultPredictionBudget = 5 * time.Millisecond
	// deepestPrediction is the most game time that a view runs ahead.
	deepestPrediction = 500 * time.Millisecond
	// depthInterval paces the changes of depth. Each moves the view by a step
	// in time, which passes unseen only if they come one by one.
	depthInterval = 100 * time.Millisecond
	// copyRetry is how often a Copy that was too slow is tried again.
	copyRetry = 5 * time.Second
)

// predictor runs copies of the state ahead, on the session's guesses. Nothing
// that it does reaches the confirmed state, the hashes or the events.
type predictor struct {
	run    *run
	budget time.Duration

	// stepCost comes from confirmed steps, so it is known without predicting.
	stepCost, copyCost meanCost
	copiedAt           time.Duration
	// depth is the most steps that fit the budget, up to deepest.
	depth, deepest int
	depthAt        time.Duration

	previous, current box
	// ahead is the number of steps from the confirmed state to current, as
	// they were guessed for horizon.
	ahead   int
	horizon lockstep.Horizon
	events  rules.Events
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

func newPredictor(r *run) *predictor {
	c := r.owner.client
	deepest := max(1, int(deepestPrediction*time.Duration(c.spec.StepRate)/time.Second))
	return &predictor{
		run: r, budget: cmp.Or(c.options.PredictionBudget, defaultPredictionBudget), depth: deepest, deepest: deepest,
	}
}

func (p *predictor) active() bool { return p != nil && p.ahead > 0 }

// predict moves a frame of the confirmed state ahead, as far as it can afford.
func (p *predictor) predict(f *Frame[box], now time.Duration) {
	horizon := p.run.session.Horizon()
	p.adjustDepth(horizon.Steps, now)
	if horizon != p.horizon || p.depth < p.ahead {
		p.horizon = horizon
		p.simulate(min(horizon.Steps, p.depth), now)
	}
	if p.ahead == 0 {
		return
	}
	f.Previous, f.Current, f.Ahead = &p.previous, &p.current, p.ahead
	if p.ahead == horizon.Steps {
		f.Alpha = p.run.session.HorizonAlpha(now)
	}
}

func (p *predictor) adjustDepth(wanted int, now time.Duration) {
	if now-p.copiedAt >= copyRetry {
		p.copyCost, p.copiedAt = meanCost{}, now
	}
	affordable := p.deepest
	if spare := max(0, p.budget-2*p.copyCost.mean); spare < p.stepCost.mean*time.Duration(p.deepest) || spare == 0 {
		affordable = int(spare / max(1, p.stepCost.mean))
	}
	switch {
	case affordable < p.depth/2 || affordable == 0 || min(affordable, p.depth) >= wanted:
		p.depth = affordable
	case now-p.depthAt < depthInterval:
	case affordable < p.depth:
		p.depth, p.depthAt = min(p.depth, wanted)-1, now
	case affordable > p.depth+p.depth/8:
		p.depth, p.depthAt = p.depth+1, now
	}
}

func (p *predictor) simulate(steps int, began time.Duration) {
	r := p.run
	if p.ahead = 0; steps == 0 {
		return
	}
	p.copy(&p.current, r.current)
	for in := range r.session.Guesses() {
		// The costs are means, so a step far above its mean needs this stop.
		last := p.ahead+1 == steps || r.now()-began > 2*p.budget
		if last {
			p.copy(&p.previous, &p.current)
		}
		r.rules.Step(&p.current, in, &p.events)
		p.ahead++
		ended := slices.ContainsFunc(p.events.Take(), r.rules.RunEnded)
		if ended && !last {
			p.copy(&p.previous, &p.current)
		}
		if ended || last {
			return
		}
	}
}

func (p *predictor) copy(dst, src *box) {
	began := p.run.now()
	p.run.state.Copy(dst, src)
	p.copiedAt = p.run.now()
	p.copyCost.add(p.copiedAt - began)
}
