package room

import (
	"cmp"
	"slices"
	"time"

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
)

// restoration is what a room has only if it came back from a record.
type restoration struct {
	at stamp
	// heldUntil is the end of the wait for its members.
	heldUntil time.Duration
	// newest is the highest revision among the records of other hubs.
	newest stamp
}

// recall returns the room of a token, after learning what it can from the
// token's record. It restores a room only if another hub lost it.
func (t turn) recall(from ConnID, k key, id roomID, join signal.Join) (*room, error) {
	t.catchUp(t.rooms[id])
	r, rec := t.rooms[id], t.readRecord(id, join.Record)
	ours, alone := rec != nil && rec.Signer == t.stamp(0), t.config.Cluster == nil
	switch {
	// In a cluster a room may return to a hub that once had it.
	case r != nil && (rec == nil || ours && (r.restored == nil || rec.Revision >= r.restored.at)):
		return r, nil
	// A later hub has signed it, so the room may be going on there.
	case r != nil && t.cutOff && (r.restored == nil || rec.Revision > r.restored.at):
		return nil, ErrCutOff
	case r != nil:
	case alone && (ours || id.born() >= t.stamp(0) && rec == nil || t.graves.has(id)):
		return nil, roomEnded(signal.UnknownCode)
	case !alone && (t.claimed[k.code] != nil || !t.config.Cluster.Owns(k.code)): // it may just have ended
		return nil, roomEnded(signal.UnknownCode)
	case rec == nil || join.Stored:
		return nil, &signal.Error{Cause: signal.Restoring}
	default:
		ended, err := t.config.Gate.Open(from, true)
		if err != nil {
			return nil, err
		}
		r = t.restore(k, rec)
		t.keep(r, ended)
	}
	t.merge(r, rec)
	return r, nil
}

// restore opens an empty room for merge to fill.
func (t turn) restore(k key, rec *record) *room {
	r := &room{id: rec.ID, key: k, charter: rec.Charter, due: never, restored: &restoration{at: t.stamp(t.now), heldUntil: t.now + returnWait}}
	r.numbering = newNumbering(t.now, time.Duration(t.stamp(t.now)-rec.ID.born())*time.Microsecond)
	r.floor = r.ceiling(max(0, t.now-handOver))
	if t.config.Cluster != nil {
		r.restored.heldUntil = t.now + clusterWait
		r.floor = max(r.floor, t.config.Cluster.Term(k.code)) // the nodes' clocks may differ
		r.allow(r.floor, t.now)
	}
	return r
}

// held says that a restored room still waits for its members.
func (r *room) held(now time.Duration) bool { return r.restored != nil && now < r.restored.heldUntil }

// merge adds what a record knows to what the room does. Seats only end, oustings
// aside, and terms and claims only rise. So the order in which records come does
// not matter, and neither does what the room has done meanwhile.
func (t turn) merge(r *room, rec *record) {
	if r.restored == nil {
		return // born here, so no other hub can know more
	}
	own := r.record()
	if len(r.given) == 0 || rec.discredits(own) || !own.discredits(rec) && rec.Orders.At > r.orders.At {
		r.orders = rec.Orders
	}
	r.adoptEnding(rec.Ending)
	if rec.Party.At > r.party.At {
		r.party = rec.Party
	}
	r.kicks = r.kicks.with(rec.Kicks...)
	for _, m := range slices.Clone(r.members) {
		if rec.ended(m.ID) && !own.reinstates(rec, m.ID) {
			t.expel(r, m, r.kicks.refusal(m.ID))
		}
	}
	newest := rec.Revision > r.restored.newest
	for _, line := range rec.Members {
		if m := r.byID(line.ID); m != nil {
			t.update(r, m, line, newest)
		} else if !r.given.has(line.ID) || rec.reinstates(own, line.ID) {
			r.members = append(r.members, r.await(line, t.now))
		}
	}
	r.mergeOustings(own, rec)
	r.forgetVoidKicks()
	r.mergeEntries(rec)
	if newest {
		r.restored.newest = rec.Revision
		r.reorder(rec.Members)
	}
	r.adoptReign(rec, len(r.given) == 0)
	r.given, r.revision, r.changed = r.given.with(rec.Given...), max(r.revision, rec.Revision), true
	r.allow(max(r.term, uint32(r.given.last())), t.now)
	for len(r.members) > signal.MaxMembers { // newcomers took the places of members unheard of
		t.expel(r, r.members[len(r.members)-1], &signal.Error{Cause: signal.Full})
	}
}

// await returns the seat of a member that has yet to come back.
func (r *room) await(line signal.Member, now time.Duration) *member {
	m := &member{Member: line, awaited: !line.Away, untold: true, expires: now + max(r.Grace, seatWait)}
	if m.Away = true; m.Expected {
		m.expires = now + showUpLimit
	}
	return m
}

// update leaves a connected member its own choices, which it repeats anyway.
func (t turn) update(r *room, m *member, line signal.Member, newest bool) {
	if m.Expected && !line.Expected {
		*m = *r.await(line, t.now)
	}
	if newest && m.Away {
		m.Pick, m.Ready, m.awaited = line.Pick, line.Ready, m.awaited && !line.Away
	}
	if line.Claim > m.Claim {
		if m.connected() {
			t.close(m.conn, &signal.Error{Cause: signal.Replaced})
		}
		*m = *r.await(line, t.now)
		r.resign(m)
	}
}

// reorder puts the members in a record's order, and those that it lacks last.
func (r *room) reorder(lines []signal.Member) {
	place := func(m *member) uint {
		return uint(slices.IndexFunc(lines, func(line signal.Member) bool { return line.ID == m.ID }))
	}
	slices.SortStableFunc(r.members, func(a, b *member) int { return cmp.Compare(place(a), place(b)) })
}

// adoptReign takes a higher term, and the news that a term has lost its host.
func (r *room) adoptReign(rec *record, first bool) {
	if first || rec.Term > r.term {
		host := r.byID(rec.Host)
		if host != nil && host.Claim != rec.Members[0].Claim {
			host = nil // the program that was named is gone
		}
		r.setReign(reign{term: rec.Term, since: rec.Since, host: host})
	} else if rec.Term == r.term && rec.Host == 0 && r.host != nil {
		r.resign(r.host)
	}
	r.seatHostFirst()
}
