package rules

// Event is something that happened in the game, in a type that the game
// chooses. Events stay on the peer that simulated them and are read later, on
// another goroutine, so they must not point into the state.
type Event any

// Ended is the event that ends a run under [Defaults].
type Ended struct {
	// Outcome is the game's own word for how it went.
	Outcome string
}

// Events collects what New and Step emit. The zero value is ready to use, and
// a nil *Events discards.
type Events struct {
	list []Event
}

// Emit adds an event.
func (e *Events) Emit(event Event) {
	if e != nil {
		e.list = append(e.list, event)
	}
}

// Take returns the events in order and forgets them. The slice is valid until
// the next Emit.
func (e *Events) Take() []Event {
	if e == nil {
		return nil
	}
	list := e.list
	e.list = list[:0]
	return list
}
