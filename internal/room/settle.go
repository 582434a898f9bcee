package room

import (
	"time"

	"github.com/coopkit/coopkit/signal"
)

// settle draws the consequences of whatever happened to a room, the passing of
// time included, so that its members get one roster for all of them.
func (t turn) settle(r *room) {
	r.listen(t.now)
	r.expire(t.now)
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
	t.public.set(r, t.listable(r))
	r.probe(t.now, t.out)
	t.waiting.set(r, min(r.deadline(t.now), t.searchDeadline(r)))
	t.setUnattended(r, !r.has((*member).connected) && !r.has((*member).expected))
	if t.unattended.Len() > t.config.MaxUnattended {
		t.end(t.unattended.Front().Value.(*room))
	}
}

// expiry returns when a member's seat ends, if nothing changes.
func (r *room) expiry(m *member) time.Duration {
	if m.connected() || m == r.host && r.heard {
		return never
	}
	return m.expires
}

func (r *room) expire(now time.Duration) {
	for i := len(r.members) - 1; i >= 0; i-- {
		if m := r.members[i]; now >= r.expiry(m) {
			r.remove(m)
		} else if m.awaited && !r.held(now) {
			m.awaited, r.changed = false, true
		}
	}
}

// deadline returns when a settled room must settle again.
func (r *room) deadline(now time.Duration) time.Duration {
	due := min(r.unseatsAt(), r.renewAt)
	if from := r.namesFrom(); now < from {
		due = min(due, from)
	}
	if r.probes.running {
		due = min(due, r.probes.next)
	}
	for _, m := range r.members {
		due = min(due, r.expiry(m))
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
	delete(t.rooms, r.id)
	if t.codes[r.key] == r {
		delete(t.codes, r.key)
	}
	if r.restored != nil {
		t.graves.add(r.id, t.now)
	}
	t.public.set(r, false)
	t.endSearch(r, signal.OutcomeCancelled, nil)
	t.withdraw(r)
	r.ended()
	t.waiting.set(r, never)
	t.setUnattended(r, false)
	for _, m := range r.members {
		if m.connected() {
			t.close(m.conn, &signal.Error{Cause: signal.HostLeft})
		}
	}
}
