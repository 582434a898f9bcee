package lockstep

import (
	"bytes"

	"github.com/coopkit/coopkit/rules"
)

// timeline is a copy of the state, and the guesses that have led it on from the confirmed one.
type timeline[G any] struct {
	state *G
	// step is the number of steps that led to the state.
	step   rules.Step
	cursor cursor
	// guesses has the inputs of each step that is yet to be confirmed.
	guesses ring[rules.Step, []byte]
	// events are those that the forecast has yet to see.
	events []PredictedEvent

	// live says that the rest means anything, wrong that a guess has been, and ended that a step ended the run.
	live, wrong, ended bool
}

// lastStep is what the shown timeline was before its last step, if that is undoable.
type lastStep[G any] struct {
	undoable bool
	state    *G
	cursor   cursor
	// own is the local input that the step had.
	own []byte
}

// start follows a copy of the confirmed state.
func (t *timeline[G]) start(step rules.Step) {
	*t = timeline[G]{state: t.state, step: step, guesses: t.guesses, events: t.events[:0], live: true}
	t.guesses.first, t.guesses.next = step, step
}

func (t *timeline[G]) add(guess []byte) {
	kept := t.guesses.push()
	*kept = append((*kept)[:0], guess...)
	t.step++
}

// undo follows the return to the state before the last step.
func (t *timeline[G]) undo(before cursor) {
	t.cursor = before
	t.guesses.next--
	t.step--
	t.ended = false
}

// confirm holds a guess to the truth. A timeline that the confirmed steps have passed is of no more use.
func (t *timeline[G]) confirm(step rules.Step, inputs []byte) {
	t.live = t.live && t.guesses.len() > 0 && t.guesses.first == step
	if t.live {
		t.wrong = t.wrong || !bytes.Equal(*t.guesses.at(step), inputs)
		t.guesses.first++
	}
}

func (t *timeline[G]) takeEvents() []PredictedEvent {
	events := t.events
	t.events = events[:0]
	return events
}
