package room

import (
	"cmp"
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/server/record"
	"github.com/coopkit/coopkit/signal"
)

const (
	// returnWait is how long a restored room gives its members to come back. Any
	// of them may hold a newer record, so until then it names no successor.
	returnWait = 10 * time.Second
	// clusterWait takes its place in a cluster. Members have been trying other nodes since
	// theirs went, at most 3 s apart.
	clusterWait = 4 * time.Second
	// seatWait is how long it keeps their seats. After a power cut an idle client hears
	// of it only from 35 s of silence.
	seatWait = 45 * time.Second
	// handOver is how long before a room is restored an earlier server may still
	// have had it, if the two ran side by side.
	handOver = time.Second
	// maxTombstones bounds the memory of ended rooms, at about 25 MB.
	maxTombstones = 1 << 18
)

// recall returns the room of a token, after learning what it can from the Join's record.
func (h *Hub) recall(from ConnID, key record.Key, id record.RoomID, join signal.Join) (*room, error) {
	h.rooms[id].catchUp()
	r, rec := h.rooms[id], h.signer.Read(id, join.Record, h.stamp())
	if r == nil {
		return h.restore(from, key, id, rec, join.Stored)
	}
	if rec == nil {
		return r, nil
	}
	// In a cluster a room may return to a hub that once had it, so the signer does not tell all.
	signedHere := rec.Signer == h.epoch && (r.restored == nil || rec.Revision >= r.restored.at)
	signedLater := r.restored == nil || rec.Revision > r.restored.at
	switch {
	case signedHere:
	case signedLater && h.cutOff: // the room may be going on at that hub
		return nil, ErrCutOff
	case r.restored != nil: // of a room that was opened here no other hub can know more
		r.restored.merge(rec)
	}
	return r, nil
}

// restore brings back a room that another hub lost, or returns why not. The record may be nil.
func (h *Hub) restore(from ConnID, key record.Key, id record.RoomID, rec *record.Record, stored bool) (*room, error) {
	if h.hasEnded(key.Code, id, rec) {
		return nil, roomEnded(signal.UnknownCode)
	}
	if rec == nil || stored {
		return nil, &signal.Error{Cause: signal.Restoring}
	}
	ended, err := h.config.Gate.Open(from, true)
	if err != nil {
		return nil, err
	}
	r := newRoom(h, id, key)
	r.Charter = rec.Charter
	r.restored = &restoration{room: r, at: h.stamp(), until: h.now + returnWait}
	r.numbers.floor = r.numbers.ceiling(max(0, h.now-handOver))
	if h.clustered() {
		r.restored.until = h.now + clusterWait
		r.numbers.floor = max(r.numbers.floor, h.config.Cluster.Term(key.Code)) // the nodes' clocks may differ
		r.numbers.allow(r.numbers.floor, h.now)
	}
	h.keep(r, ended)
	r.restored.merge(rec)
	return r, nil
}

// hasEnded reports whether a room that the hub lacks has ended here, and was not lost.
func (h *Hub) hasEnded(code signal.Code, id record.RoomID, rec *record.Record) bool {
	switch {
	case h.clustered():
		return h.claimed[code] != nil || !h.config.Cluster.Owns(code)
	case h.tombstones.ids[id]:
		return true
	case rec == nil:
		return id.Born() >= h.epoch
	}
	return rec.Signer == h.epoch
}

// tombstones remember the restored rooms that have ended, for as long as another
// hub's record of one could be unexpired.
type tombstones struct {
	ids   map[record.RoomID]bool
	queue []tombstone // the oldest first
}

type tombstone struct {
	id    record.RoomID
	until time.Duration
}

func (t *tombstones) add(id record.RoomID, now time.Duration) {
	for len(t.queue) > 0 && (t.queue[0].until <= now || len(t.queue) >= maxTombstones) {
		delete(t.ids, t.queue[0].id)
		t.queue = t.queue[1:]
	}
	if len(t.queue) == 0 {
		t.ids, t.queue = map[record.RoomID]bool{}, nil
	}
	t.ids[id], t.queue = true, append(t.queue, tombstone{id, now + record.Life})
}

// restoration merges the records that its members bring into a restored room.
type restoration struct {
	room *room
	at   record.Stamp
	// until is the end of the wait for its members.
	until time.Duration
	// newest is the highest revision among the records of other hubs.
	newest record.Stamp
}

// heldUntil returns zero for nil, since a room that was not restored waits for nobody.
func (re *restoration) heldUntil() time.Duration {
	if re == nil {
		return 0
	}
	return re.until
}

// merge adds what a record knows to what the room does. Seats only end, removals
// aside, and terms and claims only rise. So the order in which records come does
// not matter, and neither does what the room has done meanwhile.
func (re *restoration) merge(rec *record.Record) {
	r := re.room
	own, first := r.record(), len(r.given) == 0
	laterOrders := rec.Orders.At > r.orders.At && !own.Discredits(rec)
	if first || laterOrders || rec.Discredits(own) {
		r.orders = rec.Orders
	}
	r.ending.adopt(rec.Ending)
	if rec.Party.At > r.party.At {
		r.party.Party = rec.Party
	}
	r.kicks = r.kicks.With(rec.Kicks...)
	re.mergeSeats(own, rec)
	re.mergeRemovals(own, rec)
	re.mergeJoins(rec)
	if rec.Revision > re.newest {
		re.newest = rec.Revision
		r.seats.reorder(rec.Members)
	}
	r.election.merge(rec, first)
	r.given = r.given.Union(rec.Given)
	r.revision, r.changed = max(r.revision, rec.Revision), true
	r.numbers.allow(max(r.election.term, uint32(r.given.Last())), r.hub.now)
	for r.size() > signal.MaxMembers { // newcomers took the places of members unheard of
		r.expel(r.seats[len(r.seats)-1], &signal.Error{Cause: signal.Full})
	}
}

func (re *restoration) mergeSeats(own, rec *record.Record) {
	r := re.room
	for _, s := range slices.Clone(r.seats) {
		if rec.Ended(s.ID) && !own.Reinstates(rec, s.ID) {
			r.expel(s, r.kicks.Refusal(s.ID))
		}
	}
	for _, line := range rec.Members {
		if s := r.seats.byID(line.ID); s != nil {
			re.update(s, line, rec.Revision > re.newest)
		} else if !r.given.Has(line.ID) || rec.Reinstates(own, line.ID) {
			r.seats = append(r.seats, new(re.await(line)))
		}
	}
}

// await returns the seat of a member that has yet to come back.
func (re *restoration) await(line signal.Member) seat {
	wait := max(re.room.Grace, seatWait)
	if line.Expected {
		wait = showUpLimit
	}
	s := seat{Member: line, awaited: !line.Away, ableUnknown: true, expires: re.room.hub.now + wait}
	s.Away = true
	return s
}

// update leaves a connected member its own choices, which it repeats anyway.
func (re *restoration) update(s *seat, line signal.Member, newest bool) {
	if s.Expected && !line.Expected {
		*s = re.await(line)
	}
	if newest && s.Away {
		s.Pick, s.Ready = line.Pick, line.Ready
		s.Couch = line.Couch
		s.awaited = s.awaited && !line.Away
	}
	if line.Claim > s.Claim {
		if s.connected() {
			re.room.hub.close(s.conn, &signal.Error{Cause: signal.Replaced})
		}
		*s = re.await(line)
		re.room.election.resign(s)
	}
}

// mergeRemovals keeps a removal only while no record has its seat ended for good. It forgets
// the kicks and removals of those who have their seats back.
func (re *restoration) mergeRemovals(own, rec *record.Record) {
	r := re.room
	seated := func(id signal.MemberID) bool { return r.seats.byID(id) != nil }
	r.kicks = slices.DeleteFunc(slices.Clone(r.kicks), func(k record.Kick) bool { return seated(k.Member) })
	r.removals = slices.DeleteFunc(slices.Clone(r.removals), func(removal record.Removal) bool {
		return seated(removal.Member) || rec.Ended(removal.Member) && rec.Removals.Of(removal.Member) == nil
	})
	for _, removal := range rec.Removals {
		if !seated(removal.Member) && !own.Ended(removal.Member) {
			r.removals = r.removals.With(removal)
		}
	}
}

// mergeJoins lets programs go on trying after a restart. One that got a new seat before
// any record told of its first one loses the first.
func (re *restoration) mergeJoins(rec *record.Record) {
	r := re.room
	for _, join := range rec.Joins {
		s := r.seats.byID(join.Member)
		if s == nil || s.connected() || s.join.digest != 0 {
			continue
		}
		sameProgram := func(line signal.Member) bool { return line.ID == s.ID && line.Claim == s.Claim }
		if r.seats.has(func(other *seat) bool { return other.join.digest == join.Digest }) {
			r.remove(s)
		} else if slices.ContainsFunc(rec.Members, sameProgram) {
			s.join = joinAttempt{digest: join.Digest, pending: true}
		}
	}
}

// reorder puts the seats in a record's order, and those that it lacks last.
func (ss seats) reorder(lines []signal.Member) {
	place := func(s *seat) uint {
		return uint(slices.IndexFunc(lines, func(line signal.Member) bool { return line.ID == s.ID }))
	}
	slices.SortStableFunc(ss, func(a, b *seat) int { return cmp.Compare(place(a), place(b)) })
}
