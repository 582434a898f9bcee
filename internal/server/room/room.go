package room

import (
	"container/list"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/coopkit/coopkit/signal"
)

type room struct {
	id  roomID
	key key
	charter

	members  []*member // in lobby order, the host first
	given    idSet
	oustings []ousting // never changed in place
	kicks    kicks
	orders   orders
	ending   signal.Ending
	finale   finale
	changed  bool // the members have yet to get the roster
	reign
	fence
	numbering

	party  party
	ticket ticket
	venue  venue
	pinned []pinned

	revision stamp
	renewAt  time.Duration
	restored *restoration // nil if this hub opened the room

	due        time.Duration // its next deadline, or never
	place      int           // its index in Hub.waiting, if it has a deadline
	unattended *list.Element // its entry in Hub.unattended, or nil
	ended      func()        // from Gate.Open
}

type member struct {
	signal.Member
	attendance // void while Away

	entry entry

	able bool
	// untold says that a restart lost whether it is able, and awaited that the
	// restart is all that it is away for, which the roster does not show.
	untold, awaited bool
	expires         time.Duration // when an Away seat ends
	missedUntil     time.Duration // how long a search waits for an Away seat
}

// attendance is what starts afresh with each connection.
type attendance struct {
	conn     ConnID
	since    time.Duration
	welcomed bool
	// unsureUntil is how long a client that took its seat back may have yet to hear so.
	// If it hangs up by then, that may be only to try again.
	unsureUntil time.Duration
	// roundTrip is from the Welcome to its answer, once timed.
	roundTrip time.Duration
	timed     bool
	// reported says that it has sent a Report for this term.
	reported, hears bool
	// silent says that it has ignored probes, and said nothing since.
	silent bool
	probes probes

	toldProgress signal.Progress
	toldOuting   outing
	askedFinale  bool
}

func (m *member) connected() bool { return !m.Away }

func (r *room) byID(id signal.MemberID) *member {
	return r.find(func(m *member) bool { return m.ID == id })
}

func (r *room) byConn(conn ConnID) *member {
	return r.find(func(m *member) bool { return !m.Away && m.conn == conn })
}

func (r *room) find(match func(*member) bool) *member {
	if i := slices.IndexFunc(r.members, match); i >= 0 {
		return r.members[i]
	}
	return nil
}

func (r *room) has(match func(*member) bool) bool { return r.find(match) != nil }

// defaultName numbers a newcomer by its place, or the next number not in use.
func (r *room) defaultName() string {
	if len(r.members) == 0 {
		return "Host"
	}
	for n := len(r.members) + 1; ; n++ {
		name := "Guest " + strconv.Itoa(n)
		if !r.has(func(m *member) bool { return strings.EqualFold(m.Name, name) }) {
			return name
		}
	}
}

func isDefaultName(name string) bool {
	number, guest := strings.CutPrefix(name, "Guest ")
	return name == "Host" || guest && strings.Trim(number, "0123456789") == ""
}

// drop takes a seat's connection away. Without a grace the seat goes with it.
func (r *room) drop(m *member, now, leastGrace time.Duration) {
	grace := max(r.graceFor(m), leastGrace)
	if r.party.outing(m.ID) != nil {
		grace = max(grace, outingGrace)
	}
	if grace == 0 {
		r.remove(m)
		return
	}
	m.Away, m.attendance, m.expires, m.missedUntil = true, attendance{}, now+grace, now+blipLimit
	r.changed = true
}

func (r *room) remove(m *member) {
	r.members = slices.DeleteFunc(r.members, func(other *member) bool { return other == m })
	r.resign(m)
	r.changed = true
}

// choose forgives a change after the start, which may have crossed it on the way.
func (r *room) choose(m *member, pick string, ready bool) {
	if (!r.orders.Started || r.LateJoin) && (m.Pick != pick || m.Ready != ready) {
		m.Pick, m.Ready, r.changed = pick, ready, true
	}
}

func (r *room) lock(locked bool) {
	if r.orders.Locked != locked {
		r.orders.Locked, r.changed = locked, true
	}
}

func (r *room) reopen() {
	r.orders.Started, r.changed = false, true
	for _, m := range r.members {
		m.Ready = false
	}
}
