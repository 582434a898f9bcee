package profile

import (
	"fmt"
	"time"
)

const maxEvents = 256

// EventKind says what an [Event] tells of.
type EventKind string

// The kinds of event.
const (
	// Warmed says that the view was loaded from the store.
	Warmed EventKind = "warmed"
	// Durable says that every write up to the ticket is durable, but for those refused.
	Durable EventKind = "durable"
	// Refused says that the store refused a write that the view allowed. The write
	// is in [Profile.SetAside], and the view no longer shows it.
	Refused EventKind = "refused"
	// CrewRefused says that the store refused an operation on a crew. The view stays as it
	// is until the next warming.
	CrewRefused EventKind = "crew refused"
	// LeaseLost says that another writer has the profile. Writes wait for LeaseRegained.
	LeaseLost     EventKind = "lease lost"
	LeaseRegained EventKind = "lease regained"
	// ColdRead says that the game read the profile before it was warm.
	ColdRead EventKind = "cold read"
	// StoreFailing says that a call of the store failed. It is tried until StoreRecovered.
	StoreFailing   EventKind = "store failing"
	StoreRecovered EventKind = "store recovered"
)

// Event is something that a game may want to show or log.
type Event struct {
	Kind EventKind
	// Ticket is the write's, for Durable, Refused and CrewRefused.
	Ticket Ticket
	// Err is the cause, which for a refusal is a [Verdict].
	Err error
}

// Stats are a profile's state, and its counts since it was opened.
type Stats struct {
	Warm, Superseded, Failing bool
	// Waiting counts the writes in the outbox, and Unsaved the entries changed since the
	// last checkpoint. Overdue says that a checkpoint is due and not yet durable.
	Waiting, Unsaved int
	Overdue          bool

	Settled, Checkpoints, Refused, CrewRefused uint64
	// Overflows counts the writes that a full outbox turned away, and Failures the calls
	// of the store that failed.
	Overflows, Failures, LeasesLost, ColdReads, EventsDropped uint64
}

type events struct {
	queue []Event
	// cold says that a ColdRead is in the queue.
	cold bool
}

func (e *events) pop() Event {
	first := e.queue[0]
	e.queue, e.cold = e.queue[1:], e.cold && first.Kind != ColdRead
	return first
}

func (p *Profile) raise(event Event) {
	e := &p.events
	if n := len(e.queue); n > 0 && e.queue[n-1].Kind == event.Kind && (event.Kind == Durable || event.Kind == Warmed) {
		e.queue[n-1] = event
		return
	}
	if len(e.queue) == maxEvents {
		e.pop()
		p.stats.EventsDropped++
	}
	e.queue = append(e.queue, event)
}

// reading reports whether the view is warm, and counts and raises a read of one that is not.
func (p *Profile) reading(what string) bool {
	if p.warm {
		return true
	}
	if p.stats.ColdReads++; !p.events.cold {
		p.raise(Event{Kind: ColdRead, Err: fmt.Errorf("reading %s: %w", what, ErrCold)})
		p.events.cold = true
	}
	return false
}

// Poll returns the oldest event, if there is one. The newest 256 are kept.
func (p *Profile) Poll() (Event, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.events.queue) == 0 {
		return Event{}, false
	}
	return p.events.pop(), true
}

// Stats returns the profile's state and counts.
func (p *Profile) Stats() Stats {
	p.mu.Lock()
	defer p.mu.Unlock()
	s, u := p.stats, &p.unsaved
	s.Warm, s.Superseded, s.Waiting, s.Unsaved = p.warm, p.superseded, len(p.outbox.writes), len(u.edits)
	s.Overdue = u.ticket > p.outbox.settled || s.Unsaved > 0 && !time.Now().Before(u.due)
	return s
}
