package room

import (
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/server/record"
	"github.com/coopkit/coopkit/signal"
)

// catchUpWait is how long a run with no able member waits for a guest that was catching up.
// Its Report may be held up, or need a new connection.
const catchUpWait = redialLimit

// election decides who hosts a room. Each host has a term of its own.
type election struct {
	room  *room
	term  uint32
	since record.Stamp
	host  *seat // nil while the room waits for a successor
	// resigned says that the host's program is gone, so that settle must replace it.
	// Its seat may be gone too.
	resigned bool
	// vacantAt is when the room lost its host, while it has none.
	vacantAt time.Duration

	// committing says that the cluster has been asked to commit the next term.
	committing bool
	// granted is a term that it has committed. That lasts for one settling, so that a hub
	// that is cut off later has none to spare.
	granted uint32
}

// hostMayChange reports whether the room is of a kind that may get another host.
func (e *election) hostMayChange() bool {
	return e.room.Migrate || e.room.matchmade() || e.room.Owner != signal.MAC{}
}

// resign has the host replaced, if s is its seat.
func (e *election) resign(s *seat) { e.resigned = e.resigned || s == e.host }

// disqualify notes that a seat's program is gone, with all that it knew of the run.
func (e *election) disqualify(s *seat) {
	s.able, s.ableUnknown = false, false
	s.catchingUp = false
	e.resign(s)
}

func (e *election) successor() *seat {
	return e.room.guest(func(s *seat) bool { return s.present() && s.able })
}

// guestsCarryOn reports whether a dedicated host's room has a run that can go on without it.
func (e *election) guestsCarryOn() bool {
	return e.room.Migrate && e.room.orders.Started && e.successor() != nil
}

// settle replaces a host that is gone or that nobody hears. It returns false if the room
// cannot go on.
func (e *election) settle() bool {
	r := e.room
	vacant := e.resigned || e.host == nil
	// A matchmade lobby outlives its host too, since that needs nothing of the game.
	outlivesHost := r.Migrate || r.matchmade() && !r.orders.Started
	owner := r.owner()
	ownerIsBack := owner != nil && owner.connected() && !owner.silent && (vacant || e.host != owner)
	switch {
	case ownerIsBack && r.hub.now >= e.nextTermFrom() && e.mayBeginTerm():
		e.beginTerm(owner)
	case ownerIsBack && !vacant: // the guest hosts until the next term can begin
	case ownerIsBack, vacant && owner != nil && !e.guestsCarryOn():
		e.vacate()
	case vacant && !outlivesHost:
		return false
	case vacant && r.hub.now < e.nextTermFrom():
		e.vacate()
		return len(r.seats) > 0 || r.held()
	case vacant:
		return e.fillVacancy()
	case r.hub.now >= e.replaceAt() && e.mayBeginTerm():
		// Two frozen members would otherwise hand the room to each other forever.
		e.host.silent = e.host.connected()
		e.beginTerm(e.successor())
	}
	return true
}

// deadline returns when a settled election must settle again.
func (e *election) deadline() time.Duration {
	due := never
	if !e.committing {
		due = e.replaceAt()
	}
	if from := e.nextTermFrom(); e.room.hub.now < from {
		due = min(due, from)
	}
	if e.host == nil && e.awaitsCatchUp() {
		due = min(due, e.vacantAt+catchUpWait)
	}
	return due
}

// nextTermFrom returns the time from which another term may begin.
func (e *election) nextTermFrom() time.Duration {
	_, from := e.room.numbers.after(e.term)
	return max(from, e.room.restored.heldUntil())
}

// replaceAt returns when the host loses its place, if nothing changes.
func (e *election) replaceAt() time.Duration {
	hosted := e.room.Migrate && e.host != nil && !e.host.Expected
	if !hosted || e.successor() == nil {
		return never
	}
	if e.host.Dedicated && !e.guestsCarryOn() {
		return never
	}
	return max(e.room.detector.failsAt(), e.nextTermFrom())
}

func (e *election) fillVacancy() bool {
	r, next := e.room, e.successor()
	runGoesOn := next != nil || r.Migrate && r.seats.has((*seat).mayCarryOn)
	if !runGoesOn { // but anyone can host a lobby, and fetch a finale there
		awaitsNextRun := r.seats.has(func(s *seat) bool { return s.sitsOut })
		if r.orders.Started && (r.ending.finale != nil || awaitsNextRun) {
			r.reopen()
		}
		switch {
		case !r.orders.Started && r.seats.has((*seat).plays):
			next = r.seats.find((*seat).present)
		case !e.awaitsCatchUp():
			return false
		}
	}
	switch {
	case next != nil && e.mayBeginTerm():
		e.beginTerm(next)
	case e.sparesLinks(), e.host == nil, r.hub.clustered(): // a term with no host is not worth a commit
		e.vacate()
	default:
		e.beginTerm(nil)
	}
	return true
}

// awaitsCatchUp reports whether a guest may have become able, and have yet to say so.
func (e *election) awaitsCatchUp() bool { return e.room.seats.has(e.mayCatchUp) }

// mayCatchUp reports whether a vacancy waits for this guest. One that has reported since the
// vacancy that it hears no host has nobody left to catch up from.
func (e *election) mayCatchUp(s *seat) bool {
	over := e.host == nil && (s.deaf() || e.room.hub.now >= e.vacantAt+catchUpWait)
	return s.plays() && s.catchingUp && !over
}

// sparesLinks reports whether the room keeps a vacancy to itself. At that news a guest would
// close its link to the old host, which may be all that still has an ended run's last steps.
func (e *election) sparesLinks() bool {
	r := e.room
	if !r.ending.current || r.seats.has((*seat).mayCarryOn) {
		return false
	}
	return r.seats.has(func(s *seat) bool { return s.welcomed && e.mayCatchUp(s) })
}

// holdsRoster reports whether the room has no host, and must not say so yet.
func (e *election) holdsRoster() bool {
	// A successor that only waits for its term's commit comes in the same roster.
	naming := e.committing && !e.room.hub.cutOff
	return e.host == nil && (naming || e.sparesLinks())
}

// mayBeginTerm reports whether the next term is this hub's to name, and otherwise asks for it.
func (e *election) mayBeginTerm() bool {
	h := e.room.hub
	next, _ := e.room.numbers.after(e.term)
	if !h.clustered() || e.granted == next {
		return true
	}
	if !e.committing {
		e.committing = true
		h.config.Cluster.Commit(e.room.key.Code, next)
	}
	return false
}

func (e *election) committed(term uint32) {
	e.committing, e.granted = false, term
	e.room.settle()
	e.granted = 0
}

// vacate leaves the term without a host.
func (e *election) vacate() {
	if e.host != nil {
		e.become(e.term, e.since, nil)
	}
}

// beginTerm names a host, or with nil says that there is none for now.
func (e *election) beginTerm(host *seat) {
	next, _ := e.room.numbers.after(e.term)
	e.become(next, e.room.revise(), host)
}

// become is the one place where a room's term or host changes after it has opened.
func (e *election) become(term uint32, since record.Stamp, host *seat) {
	e.term, e.since = term, since
	e.host, e.resigned = host, false
	e.vacantAt = e.room.hub.now
	e.room.changed = true
	e.room.detector.reset()
	e.seatHostFirst()
}

func (e *election) seatHostFirst() {
	seats := e.room.seats
	if i := slices.Index(seats, e.host); i > 0 {
		copy(seats[1:], seats[:i])
		seats[0] = e.host
	}
}

// merge takes a record's higher term, and the news that a term has lost its host.
func (e *election) merge(rec *record.Record, first bool) {
	if first || rec.Term > e.term {
		host := e.room.seats.byID(rec.Host)
		if host != nil && host.Claim != rec.Members[0].Claim {
			host = nil // the program that was named is gone
		}
		e.become(rec.Term, rec.Since, host)
	} else if rec.Term == e.term && rec.Host == 0 && e.host != nil {
		e.resigned = true
	}
	e.seatHostFirst()
}
