package lockstep

import (
	"bytes"
	"time"

	"github.com/coopkit/coopkit/rules"
)

// deepestPrediction is the most game time that a view runs ahead.
const deepestPrediction = 500 * time.Millisecond

// Prediction says how a [Predictor] steps and copies a game's state.
type Prediction[G any] struct {
	Rules rules.CoopRules[G]
	// Copy is that of the game's state, once [rules.State.Resolve] has given it its defaults.
	Copy func(dst, src *G)
	// Budget is the real time that a rollback may take of one frame. With zero nothing is predicted.
	Budget time.Duration
	// Now is the session's clock, by which the predictor times the game.
	Now func() time.Duration
	// Foresees, if set, chooses the events that [Predictor.News] tells of ahead of time.
	Foresees func(rules.Event) bool
}

// Predictor runs a copy of the state ahead, on the local input that no step holds yet. Nothing
// that it does reaches the confirmed state or the hashes.
//
// While its guesses hold, the copy only moves on with the clock. After a wrong one it rolls back:
// a second copy resimulates from the confirmed state, over several views if it must, and
// takes the place of the first once it has caught up.
type Predictor[G any] struct {
	game    Prediction[G]
	session *core
	// deepest is in steps, at pace.
	deepest int
	pace    rules.Pace
	budget  budget
	input   predictedInput
	events  forecast

	shown, rollback timeline[G]
	last            lastStep[G]
	// target is the step that the latest view is to reach, and ahead how far past the confirmed state it came.
	target rules.Step
	ahead  int
	// rollbacks counts those that a wrong guess has caused.
	rollbacks int
	// hurried says that the next view is to have its rollback whole.
	hurried bool

	out     rules.Events
	asked   bool
	scratch []byte
}

// View is what to draw.
type View[G any] struct {
	// Previous and Current are one step apart, or the same. With nothing predicted, both are the confirmed state.
	Previous, Current *G
	// Ahead is the number of predicted steps from the confirmed state to Current.
	Ahead int
	// Alpha says how much of a step's time has passed since Current, from 0 to 1.
	Alpha float64
}

// NewPredictor returns one for a session. Its driver owes it a [Predictor.Confirm] for each step.
func NewPredictor[G any](s *Session, game Prediction[G]) *Predictor[G] {
	if game.Rules == nil || game.Copy == nil || game.Now == nil {
		panic("lockstep: a prediction needs Rules, Copy and Now")
	}
	return &Predictor[G]{
		game: game, session: &s.core, budget: budget{perFrame: game.Budget, left: game.Budget}, events: newForecast(game.Foresees),
		shown: timeline[G]{state: new(G)}, rollback: timeline[G]{state: new(G)}, last: lastStep[G]{state: new(G)},
	}
}

// followPace sets all that counts a time in steps.
func (p *Predictor[G]) followPace() {
	if t := &p.session.timing; p.pace != t.pace {
		p.pace, p.deepest = t.pace, max(1, int(deepestPrediction/t.step))
		p.budget.stepsPerFrame = max(1, float64(frame)/float64(t.step))
		p.events.patience = rules.Step(cancelAfter / t.step)
	}
}

// Confirm takes a step that has just been simulated, and the events of it that the player is to be
// told. It returns the prediction that each of those confirms, or zero. That is valid until the next call.
func (p *Predictor[G]) Confirm(in rules.PlayerInputs, events []rules.Event) []PredictionID {
	switch {
	case len(in.Left)+len(in.Joined) > 0:
		// A copy that lacks a player can be neither stepped nor drawn, so this rollback is not spread.
		p.hurried = p.hurried || p.shown.live
		p.shown.live, p.rollback.live = false, false
	case p.shown.live || p.rollback.live:
		p.scratch = appendInputs(p.scratch[:0], in)
		p.shown.confirm(in.Step, p.scratch)
		p.rollback.confirm(in.Step, p.scratch)
	}
	p.events.postpone(in.Step, &p.session.local)
	rollbackDue := p.hurried || p.shown.live && p.shown.wrong
	ids := p.events.confirm(in.Step, events, rollbackDue)
	p.rollback.events = p.events.withoutConfirmed(p.rollback.events)
	return ids
}

// News returns the events that have been predicted or cancelled since the last call. They are valid
// until the predictor's next call.
func (p *Predictor[G]) News() []PredictedEvent { return p.events.takeNews() }

// Reset cancels all that is predicted. Call it when a snapshot replaces the state, and at the run's end.
func (p *Predictor[G]) Reset() {
	p.stop()
	p.events.cancelAll()
}

func (p *Predictor[G]) stop() {
	p.shown.live, p.rollback.live = false, false
	p.ahead, p.hurried = 0, false
}

// Ahead returns the number of steps that the last view predicted.
func (p *Predictor[G]) Ahead() int { return p.ahead }

// Rollbacks counts the times that a wrong guess has had steps resimulated.
func (p *Predictor[G]) Rollbacks() int { return p.rollbacks }

// View moves the prediction on to the present.
func (p *Predictor[G]) View(confirmed *G) View[G] {
	p.followPace()
	s, now := p.session, p.game.Now()
	horizon := s.horizon()
	last := p.target
	p.target = s.simulated + rules.Step(min(horizon, p.deepest))
	allowed := horizon > 0 && p.budget.allows(now, p.ahead > 0)
	if !allowed || p.target < last { // a new link drops the samples
		p.stop()
	}
	if allowed {
		p.update(confirmed, int(p.target-min(last, p.target)))
	}
	view := View[G]{Previous: confirmed, Current: confirmed, Alpha: s.timing.alpha(now - s.meter.steppedWall)}
	if p.ahead == 0 {
		return view
	}
	view.Previous, view.Current = p.shown.state, p.shown.state
	view.Ahead = p.ahead
	if p.last.undoable {
		view.Previous = p.last.state
	}
	if p.ahead == horizon {
		view.Alpha = s.timing.alpha(now - s.local.sampledFor)
	}
	return view
}

func (p *Predictor[G]) update(confirmed *G, moved int) {
	if !p.rollback.live && (!p.shown.live || p.shown.wrong) {
		p.copy(p.rollback.state, confirmed)
		p.rollback.start(p.session.simulated)
		p.budget.beginRollback()
		if p.shown.live {
			p.rollbacks++
		}
	}
	if p.hurried {
		moved = p.deepest
	}
	p.budget.owe(min(moved, p.deepest))
	p.ahead, p.hurried = 0, false
	if p.rollback.live {
		p.resimulate()
	}
	if p.shown.live {
		p.advance()
		p.events.predict(p.shown.takeEvents(), p.session.simulated)
		p.ahead = int(p.shown.step - p.session.simulated)
	}
}

// resimulate shows the rollback once that lacks only the last step.
func (p *Predictor[G]) resimulate() {
	t := &p.rollback
	for !t.ended && t.step < p.target-1 && p.budget.affordsStep(int(p.target-1-t.step)) {
		p.step(t)
	}
	if t.ended || t.step == p.target-1 {
		p.shown, p.rollback = p.rollback, p.shown
		p.rollback.live, p.last.undoable = false, false
		p.events.rewind(0)
	}
}

func (p *Predictor[G]) advance() {
	t := &p.shown
	// The last step had the controls as they were at the time, and no sample yet.
	if p.last.undoable && t.step > p.session.simulated {
		p.scratch = p.appendOwn(p.scratch[:0], t.step-1, p.last.cursor)
		if !bytes.Equal(p.scratch, p.last.own) {
			t.state, p.last.state = p.last.state, t.state
			t.undo(p.last.cursor)
			p.events.rewind(t.step)
		}
	}
	for !t.ended && t.step < p.target {
		p.last.undoable = t.step == p.target-1
		if p.last.undoable {
			p.copy(p.last.state, t.state)
			p.last.cursor, p.last.own = t.cursor, p.appendOwn(p.last.own[:0], t.step, t.cursor)
		}
		p.step(t)
	}
}

func (p *Predictor[G]) appendOwn(dst []byte, step rules.Step, at cursor) []byte {
	for _, in := range p.input.local(p.session, step, &at) {
		dst = appendInput(dst, in)
	}
	return dst
}

func (p *Predictor[G]) step(t *timeline[G]) {
	in := p.input.guess(p.session, t.step, &t.cursor)
	p.scratch, p.asked = appendInputs(p.scratch[:0], in), false
	began := p.game.Now()
	p.game.Rules.Step(t.state, in.AsPredicted(&p.asked), &p.out)
	p.budget.spend(&p.budget.stepCost, p.game.Now()-began)
	if p.asked {
		p.scratch = p.scratch[:0] // the game may have left things out, so no guess was right
	}
	awaits := t.cursor
	if !p.input.hasCommands() {
		awaits.command = 0 // later events happen while a large one is still on its way
	}
	for _, e := range p.out.Take() {
		t.ended = t.ended || p.game.Rules.RunEnded(e)
		if !t.ended && len(t.events) < maxForecast && p.events.foresees(e) {
			t.events = append(t.events, PredictedEvent{Step: in.Step, Event: e, awaits: awaits})
		}
	}
	t.add(p.scratch)
}

func (p *Predictor[G]) copy(dst, src *G) {
	began := p.game.Now()
	p.game.Copy(dst, src)
	p.budget.spend(&p.budget.copyCost, p.game.Now()-began)
}
