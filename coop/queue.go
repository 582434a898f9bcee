package coop

import (
	"reflect"
	"slices"
)

// MaxEvents is the most events that wait to be read. Past it the seat fails
// with [ReasonBug].
const MaxEvents = 1 << 16

// lapsedEvents is the limit while Held has lapsed. It leaves a game that comes
// back the room to start reading.
const lapsedEvents = MaxEvents / 2

// eventQueue holds one seat's unread events.
type eventQueue struct {
	events []Event
	head   int
	// messages come after the other events, but for one that ends their seat.
	messages inbox
	// dropped counts the events that made way while Held had lapsed.
	dropped int

	// queued and read are the unread state event, if any, and the last one
	// that was read. A state event is a Lobby or a Waiting.
	queued, read Event
}

func (q *eventQueue) len() int { return len(q.events) - q.head }

// forNextSeat returns a queue of the unread events that outlast their seat.
func (q *eventQueue) forNextSeat() (next eventQueue) {
	for _, e := range q.events[q.head:] {
		switch e.(type) {
		case RecordingFailed, Saved, SaveFailed:
			next.append(e)
		}
	}
	return next
}

// push reports whether there was room.
func (q *eventQueue) push(e Event, lapsed bool) bool {
	switch e := e.(type) {
	case Message:
		q.messages.push(e)
		return true
	case Matched, Returned:
		q.queued, q.read = nil, nil // they are of another room
	case Syncing, Loading, Searching, Fetching:
		if _, loading := e.(Loading); loading {
			q.queued, q.read = nil, nil // a Lobby after it is news, even if it is the same
		}
		if last := len(q.events) - 1; last >= q.head && sameKind(q.events[last], e) {
			q.events[last] = e
			return true
		}
	case Lobby, Waiting:
		if !sameKind(q.queued, e) {
			q.queued = nil // it is of the run before a rematch
		}
		q.replaceState(e)
		return true
	case Started:
		q.queued, q.read = nil, Waiting{}
	case Run, Hashed:
		if lapsed && q.len() >= lapsedEvents {
			q.dropOldest()
		}
	}
	if _, last := e.(Failed); q.len() >= MaxEvents && !last {
		return false
	}
	q.append(e)
	return true
}

func (q *eventQueue) append(e Event) {
	if q.head > 0 && q.head >= q.len() {
		q.events, q.head = slices.Delete(q.events, 0, q.head), 0
	}
	q.events = append(q.events, e)
}

// replaceState keeps at most one unread state event, and none if the reader
// already knows what it says.
func (q *eventQueue) replaceState(e Event) {
	if q.queued != nil {
		i := len(q.events) - 1
		for !sameKind(q.events[i], e) {
			i--
		}
		q.events, q.queued = slices.Delete(q.events, i, i+1), nil
	}
	if !reflect.DeepEqual(e, q.read) {
		q.queued = e
		q.append(e)
	}
}

func (q *eventQueue) dropOldest() {
	unread := q.events[q.head:]
	i := slices.IndexFunc(unread, func(e Event) bool {
		run, isRun := e.(Run)
		_, isHashed := e.(Hashed)
		return isRun && !run.Ended && run.Prediction == 0 || isHashed
	})
	if i >= 0 {
		copy(unread[1:], unread[:i])
		unread[0] = nil
		q.head++
		q.dropped++
	}
}

func endsSeat(e Event) bool {
	switch e.(type) {
	case Failed, Matched, Returned:
		return true
	}
	return false
}

func (q *eventQueue) pop() Event {
	if len(q.messages) > 0 && (q.len() == 0 || endsSeat(q.events[q.head])) {
		m := q.messages[0]
		q.messages = q.messages[1:]
		return m
	}
	if q.len() == 0 {
		return nil
	}
	e := q.events[q.head]
	q.events[q.head] = nil
	q.head++
	if sameKind(e, q.queued) && !slices.ContainsFunc(q.events[q.head:], func(later Event) bool { return sameKind(e, later) }) {
		q.queued, q.read = nil, snapshot(e)
	}
	return e
}

func sameKind(a, b Event) bool { return reflect.TypeOf(a) == reflect.TypeOf(b) }

// snapshot copies a state event, since its reader may sort or change it.
func snapshot(e Event) Event {
	switch e := e.(type) {
	case Lobby:
		e.Players, e.Picks = slices.Clone(e.Players), slices.Clone(e.Picks)
		e.Settings = slices.Clone(e.Settings)
		return e
	case Waiting:
		return Waiting{slices.Clone(e.For), slices.Clone(e.Choosing), slices.Clone(e.Slow)}
	}
	return e
}
