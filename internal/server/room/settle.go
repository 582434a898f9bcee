package room

import (
	"time"

	"github.com/coopkit/coopkit/signal"
)

// settle draws the consequences of whatever happened to a room, the passing of
// time included, so that its members get one roster for all of them.
func (t turn) settle(r *room) {
	r.listen(t.now)
	t.expire(r)
	r.expireFinale(t.now)
	if !t.govern(r) {
		t.end(r)
		return
	}
	if t.codes[r.key] == nil {
		t.codes[r.key] = r
	}
	t.settleSearch(r)
	t.settleOpening(r)
	t.announce(r)
	t.tellParty(r)
	t.settleListing(r)
	t.probe(r)
	t.waiting.set(r, min(t.deadline(r), t.searchDeadline(r)))
	t.setUnattended(r, !r.has((*member).connected) && !r.has((*member).expected))
	if t.unattended.Len() > t.config.MaxUnattended && !t.cutOff && t.now >= t.sparesUntil {
		t.end(t.unattended.Front().Value.(*room))
	}
}

// expiry returns when a member's seat ends, if nothing changes.
func (t turn) expiry(r *room, m *member) time.Duration {
	if m.connected() || t.cutOff || m == r.host && r.heard {
		return never
	}
	return m.expires
}

func (t turn) expire(r *room) {
	for i := len(r.members) - 1; i >= 0; i-- {
		if m := r.members[i]; t.now >= t.expiry(r, m) {
			r.remove(m)
		} else if m.awaited && !r.held(t.now) {
			m.awaited, r.changed = false, true
		}
	}
}

// deadline returns when a settled room must settle again.
func (t turn) deadline(r *room) time.Duration {
	due := min(r.renewAt, r.dispute.deadline())
	if !r.asked {
		due = min(due, r.unseatsAt())
	}
	for _, p := range r.pinned {
		due = min(due, p.due)
	}
	if from := r.namesFrom(); t.now < from {
		due = min(due, from)
	}
	if r.probes.running {
		due = min(due, r.probes.next)
	}
	for _, m := range r.members {
		due = min(due, t.expiry(r, m))
		if m.probes.running {
			due = min(due, m.probes.next)
		}
	}
	return due
}

func (h *Hub) setUnattended(r *room, unattended bool) {
	switch {
	case unattended && r.unattended == nil:
		r.unattended = h.unattended.PushBack(r)
	case !unattended && r.unattended != nil:
		h.unattended.Remove(r.unattended)
		r.unattended = nil
	}
}

func (t turn) end(r *room) {
	t.endSearch(r, signal.OutcomeCancelled, "")
	for _, m := range r.members {
		if m.connected() && !m.welcomed { // its token has only just come, and may be the host's own
			t.close(m.conn, roomEnded(signal.HostLeft))
			m.Away = true
		}
	}
	t.forget(r, &signal.Error{Cause: signal.HostLeft})
	if t.config.Cluster != nil {
		t.config.Cluster.Ended(r.key.code)
	} else if r.restored != nil {
		t.graves.add(r.id, t.now)
	}
}

// roomEnded answers a valid token. The cause and the text are for clients that do not know
// the detail.
func roomEnded(cause signal.Cause) *signal.Error {
	return &signal.Error{Cause: cause, Detail: signal.RoomEnded, Text: "the room has ended, and any run in it, because no player was left to carry on"}
}

// forget takes a room out of the hub, and tells its connections why.
func (t turn) forget(r *room, why *signal.Error) {
	delete(t.rooms, r.id)
	delete(t.claimed, r.key.code)
	if t.codes[r.key] == r {
		delete(t.codes, r.key)
	}
	t.unpin(r, listingKind)
	t.unpin(r, openingKind)
	t.withdraw(r)
	r.ended()
	t.waiting.set(r, never)
	t.setUnattended(r, false)
	for _, m := range r.members {
		if m.connected() {
			t.close(m.conn, why)
		}
	}
}

// announce sends a changed roster to every connection, after its Welcome.
func (t turn) announce(r *room) {
	// A successor that only waits for its term's commit comes in the same roster.
	if naming := r.asked && r.host == nil && !t.cutOff; (!r.changed || naming) && t.now < r.renewAt {
		return
	}
	r.changed, r.renewAt = false, t.now+renewAfter
	t.revise(r)
	rec := r.record()
	roster := rec.roster()
	roster.Record = t.sign(rec)
	frame := signal.Encode(roster)
	for _, m := range r.members {
		if m.Away {
			continue
		}
		if !m.welcomed {
			m.welcomed = true
			token := t.tokenOf(r, m)
			welcome := signal.Welcome{Code: r.key.code, Self: m.ID, Token: token, Claim: m.Claim, Relaying: !t.config.NoRelay}
			if r.restored != nil {
				welcome.Restored = uint64(r.restored.at)
			}
			t.out.Send(m.conn, signal.Encode(welcome))
		}
		t.out.Send(m.conn, frame)
	}
}
