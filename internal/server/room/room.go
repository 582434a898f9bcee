package room

import (
	"container/list"
	"math"
	"time"

	"github.com/coopkit/coopkit/internal/server/record"
	"github.com/coopkit/coopkit/signal"
)

// room is the seats and what their host has decided. Whoever changes it then calls settle.
type room struct {
	hub *Hub
	id  record.RoomID
	key record.Key
	record.Charter

	seats    seats
	given    record.IDSet
	numbers  numbering
	kicks    record.Kicks
	removals record.Removals
	orders   record.Orders
	// over is the host's word that a started room's run has ended.
	over bool

	election         election
	detector         detector
	party            party
	ending           ending
	listing, opening notice
	restored         *restoration // nil if this hub opened the room

	changed  bool // the members have yet to get the roster
	revision record.Stamp
	renewAt  time.Duration

	due        time.Duration // its next deadline, or never
	heapIndex  int           // its place in Hub.waiting, if it has a deadline
	unattended *list.Element // its entry in Hub.unattended, or nil
	ended      func()        // from Gate.Open
}

// newRoom returns an empty room that is not in the hub yet.
func newRoom(h *Hub, id record.RoomID, key record.Key) *room {
	r := &room{hub: h, id: id, key: key, due: never, numbers: newNumbering(h.now, h.stamp().Sub(id.Born()))}
	r.election = election{room: r}
	r.detector = detector{room: r}
	r.party = party{room: r}
	r.ending = ending{room: r}
	return r
}

// host returns nil while the room waits for a successor.
func (r *room) host() *seat { return r.election.host }

func (r *room) hostConnected() bool { return r.host() != nil && r.host().connected() }

// guest returns the first connected seat but the host's that matches, or nil.
func (r *room) guest(match func(*seat) bool) *seat {
	return r.seats.find(func(s *seat) bool { return s != r.host() && s.connected() && match(s) })
}

// admits reports whether the room is open to newcomers, if it has the space.
func (r *room) admits() bool { return !r.orders.Locked && (!r.orders.Started || r.LateJoin) }

// matchmade reports whether the room is a match's, or has searched for one.
func (r *room) matchmade() bool { return r.Match != nil || r.party.Search.Serial != 0 }

// held reports whether a restored room still waits for its members.
func (r *room) held() bool { return r.hub.now < r.restored.heldUntil() }

func (r *room) token(s *seat) signal.Token { return r.hub.signer.Token(r.key, r.id, s.ID) }

// revise returns a stamp above all that the room has given or seen.
func (r *room) revise() record.Stamp {
	r.revision = max(r.revision+1, r.hub.stamp())
	return r.revision
}

// record describes the room as it stands.
func (r *room) record() *record.Record {
	rec := &record.Record{
		ID: r.id, Revision: r.revision, Charter: r.Charter, Orders: r.orders, Term: r.election.term, Since: r.election.since,
		Members: make([]signal.Member, len(r.seats)), Given: r.given, Kicks: r.kicks, Removals: r.removals,
		Party: r.party.Party, Ending: r.ending.last,
	}
	if host := r.host(); host != nil {
		rec.Host = host.ID
	}
	for i, s := range r.seats {
		rec.Members[i] = s.Member
		rec.Members[i].Away = s.Away && !s.awaited
		rec.Members[i].Playing = r.party.Reservation(s.ID) != nil
		if s.join.pending {
			rec.Joins = append(rec.Joins, record.PendingJoin{Member: s.ID, Digest: s.join.digest})
		}
	}
	return rec
}

const (
	// A room's ceiling starts at firstCeiling, and rises by one each ceilingStep.
	firstCeiling = 1 << 10
	ceilingStep  = 20 * time.Millisecond
)

// numbering keeps a room's member ids and terms unique through restarts, with
// nothing stored. None is ever above a ceiling that rises with the room's age, so
// a restored room that goes on from the ceiling is past all that it has not
// heard of.
type numbering struct {
	// zero is the hub's time at which the ceiling was zero.
	zero time.Duration
	// floor is the ceiling as the room was restored, or zero.
	floor uint32
}

func newNumbering(now, age time.Duration) numbering {
	return numbering{zero: now - age - firstCeiling*ceilingStep}
}

func (n numbering) ceiling(now time.Duration) uint32 {
	return uint32(min(max(0, (now-n.zero)/ceilingStep), math.MaxUint32-1))
}

// after returns the next number to give, and the time from which it may be given.
func (n numbering) after(last uint32) (next uint32, from time.Duration) {
	next = max(last, n.floor) + 1
	if next == math.MaxUint32 {
		return next, never
	}
	return next, n.zero + time.Duration(next)*ceilingStep
}

// allow raises the ceiling to a number that has been given, which it is under
// only if the wall clock was set back.
func (n *numbering) allow(given uint32, now time.Duration) {
	n.zero = min(n.zero, now-time.Duration(given)*ceilingStep)
}
