package profile

import (
	"fmt"
	"slices"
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
	// HasSpool says that there is an [Options.Spool], and Spooled counts the waiting writes that are safe in it.
	HasSpool bool
	Spooled  int

	Settled, Checkpoints, Refused, CrewRefused uint64
	// Overflows counts the writes that a full outbox turned away, and Failures the calls
	// of the store that failed.
	Overflows, Failures, LeasesLost, ColdReads, EventsDropped uint64
}

// events is the queue for Poll.
type events struct {
	queue              []Event
	dropped, coldReads uint64
}

func (e *events) raise(event Event) {
	// Of these two kinds, the newest says all that the one before it does.
	replaces := event.Kind == Durable || event.Kind == Warmed
	if n := len(e.queue); replaces && n > 0 && e.queue[n-1].Kind == event.Kind {
		e.queue[n-1] = event
		return
	}
	if len(e.queue) == maxEvents {
		e.queue = e.queue[1:]
		e.dropped++
	}
	e.queue = append(e.queue, event)
}

// coldRead counts every such read, and keeps at most one in the queue.
func (e *events) coldRead(what string) {
	e.coldReads++
	if !slices.ContainsFunc(e.queue, func(queued Event) bool { return queued.Kind == ColdRead }) {
		e.raise(Event{Kind: ColdRead, Err: fmt.Errorf("reading %s: %w", what, ErrCold)})
	}
}

// Poll returns the oldest event, if there is one. The newest 256 are kept.
func (p *Profile) Poll() (oldest Event, ok bool) {
	p.replica.mu.Lock()
	defer p.replica.mu.Unlock()
	e := &p.replica.events
	if len(e.queue) == 0 {
		return Event{}, false
	}
	oldest, e.queue = e.queue[0], e.queue[1:]
	return oldest, true
}

// Stats returns the profile's state and counts.
func (p *Profile) Stats() Stats {
	r := p.replica
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.counts
	s.Warm, s.Superseded = r.warmLocked(), r.standing == superseded
	s.Waiting, s.Overflows = len(r.outbox.writes), r.outbox.overflows
	s.Spooled = int(max(r.outbox.spooled, r.outbox.settled) - r.outbox.settled)
	s.Unsaved, s.Checkpoints = len(r.unsaved.edits), r.unsaved.checkpoints
	s.Overdue = r.unsaved.ticket > r.outbox.settled || r.unsaved.isDue(time.Now())
	s.ColdReads, s.EventsDropped = r.events.coldReads, r.events.dropped
	return s
}
