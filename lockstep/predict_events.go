package lockstep

import (
	"reflect"
	"slices"
	"time"

	"github.com/coopkit/coopkit/rules"
)

// PredictionID numbers a run's predicted events, from 1.
type PredictionID uint64

// PredictedEvent is an event of a predicted step, or the news that it will not happen.
type PredictedEvent struct {
	ID        PredictionID
	Step      rules.Step
	Event     rules.Event
	Cancelled bool

	// awaits are the local presses and commands that must land before it can happen.
	awaits cursor
}

func (e *PredictedEvent) isLike(other PredictedEvent) bool {
	return reflect.TypeOf(e.Event) == reflect.TypeOf(other.Event)
}

const (
	// maxForecast is the most events that are predicted at a time. Any more come only once confirmed.
	maxForecast = 256
	// cancelAfter is how long past its step an event may still happen.
	cancelAfter = 100 * time.Millisecond
)

// forecast holds the events that have been predicted, until each is confirmed or cancelled.
//
// A rollback emits them again, perhaps on other steps and with other details. So an event is
// taken for an equal one, or failing that for one of its type: better a sound that is a little
// off than one that plays twice.
type forecast struct {
	foresees func(rules.Event) bool
	patience rules.Step
	lastID   PredictionID
	open     []openEvent
	news     []PredictedEvent

	// These back a call's work, and its result.
	happened []PredictedEvent
	ids      []PredictionID
}

type openEvent struct {
	PredictedEvent
	// shown says that the timeline on show has it.
	shown bool
	// taken says that pair has given it to an event.
	taken bool
}

func newForecast(foresees func(rules.Event) bool) forecast {
	if foresees == nil {
		foresees = func(rules.Event) bool { return false }
	}
	return forecast{foresees: foresees}
}

// rewind says that the timeline on show no longer has the steps from one on.
func (f *forecast) rewind(from rules.Step) {
	for i := range f.open {
		f.open[i].shown = f.open[i].shown && f.open[i].Step < from
	}
}

// pair gives each of some events the id of the open one that it is, if there is one.
func (f *forecast) pair(events []PredictedEvent, mayBe func(open *openEvent, equal bool) bool) {
	for _, equal := range [...]bool{true, false} {
		for i := range events {
			e := &events[i]
			for j := 0; j < len(f.open) && e.ID == 0; j++ {
				open := &f.open[j]
				alike := !open.taken && open.isLike(*e) && mayBe(open, equal)
				if alike && (!equal || reflect.DeepEqual(open.Event, e.Event)) {
					e.ID = open.ID
					*open = openEvent{PredictedEvent: *e, shown: true, taken: true}
				}
			}
		}
	}
}

// predict takes the new events of the timeline on show. A slow rollback has some of steps that
// have been confirmed meanwhile, which are no news.
func (f *forecast) predict(events []PredictedEvent, confirmed rules.Step) {
	f.pair(events, func(open *openEvent, _ bool) bool { return !open.shown })
	for i := range f.open {
		f.open[i].taken = false
	}
	for _, e := range events {
		if e.ID == 0 && e.Step >= confirmed && len(f.open) < maxForecast {
			f.lastID++
			e.ID = f.lastID
			f.open, f.news = append(f.open, openEvent{PredictedEvent: e, shown: true}), append(f.news, e)
		}
	}
}

// postpone follows a confirmed step. However long an outage or an upload takes, it is too early
// for the events whose input has yet to land.
func (f *forecast) postpone(step rules.Step, local *Input) {
	for i := range f.open {
		open := &f.open[i]
		if local.presses.first < open.awaits.press || local.commands.first < open.awaits.command {
			open.Step = max(open.Step, step+1)
		}
	}
}

// confirm closes the events of a confirmed step, and cancels those that are overdue. While a
// rollback is due, that may yet move the ones on show to a later step.
func (f *forecast) confirm(step rules.Step, events []rules.Event, rollbackDue bool) []PredictionID {
	f.happened, f.ids = f.happened[:0], f.ids[:0]
	for _, e := range events {
		if !f.foresees(e) {
			e = unforeseen{}
		}
		f.happened = append(f.happened, PredictedEvent{Step: step, Event: e})
	}
	f.pair(f.happened, func(open *openEvent, equal bool) bool { return equal || open.Step <= step })
	for _, e := range f.happened {
		f.ids = append(f.ids, e.ID)
	}
	f.open = slices.DeleteFunc(f.open, func(open openEvent) bool {
		overdue := !open.taken && open.Step+f.patience <= step && (!open.shown || !rollbackDue)
		if overdue {
			f.cancel(open)
		}
		return open.taken || overdue
	})
	return f.ids
}

// withoutConfirmed follows confirm. It takes what has happened out of a rollback's events, which
// would otherwise be taken for later ones.
func (f *forecast) withoutConfirmed(events []PredictedEvent) []PredictedEvent {
	for _, happened := range f.happened {
		i := slices.IndexFunc(events, func(e PredictedEvent) bool { return e.Step <= happened.Step && e.isLike(happened) })
		if i >= 0 {
			events = append(events[:i], events[i+1:]...)
		}
	}
	return events
}

// unforeseen stands for an event that pairs with none.
type unforeseen struct{}

func (f *forecast) cancel(open openEvent) {
	open.Cancelled = true
	f.news = append(f.news, open.PredictedEvent)
}

func (f *forecast) cancelAll() {
	for _, open := range f.open {
		f.cancel(open)
	}
	f.open = nil
}

func (f *forecast) takeNews() []PredictedEvent {
	news := f.news
	f.news = nil
	return news
}
