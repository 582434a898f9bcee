package room

import (
	"slices"
	"time"

	"github.com/coopkit/coopkit/signal"
)

// renewAfter is when a room that has not changed signs a record anyway, before the last expires.
const renewAfter = 10 * time.Minute

// settle draws the consequences of whatever happened to a room, the passing of
// time included, so that its members get one roster for all of them.
func (r *room) settle() {
	h := r.hub
	if why := r.obey(); why != nil {
		h.endFor(r, why)
		return
	}
	r.detector.listen()
	r.expireSeats()
	r.ending.expire()
	if !r.election.settle() {
		h.end(r)
		return
	}
	if h.codes[r.key] == nil {
		h.codes[r.key] = r
	}
	r.party.settle()
	r.settleOpening()
	r.announce()
	r.party.tell()
	r.settleListing()
	r.detector.probe()
	h.waiting.set(r, r.deadline())
	h.setUnattended(r, !r.seats.has((*seat).connected) && !r.seats.has((*seat).expected))
	if h.unattended.Len() > h.config.MaxUnattended && !h.cutOff && h.now >= h.sparesUntil {
		h.end(h.unattended.Front().Value.(*room))
	}
}

// catchUp settles a room that is due, since a late Tick must not lengthen a grace. It does
// nothing to nil.
func (r *room) catchUp() {
	if r != nil && r.due <= r.hub.now {
		r.settle()
	}
}

// deadline returns when a settled room must settle again.
func (r *room) deadline() time.Duration {
	due := min(r.renewAt, r.election.deadline(), r.detector.deadline(), r.party.deadline(), r.listing.deadline(), r.opening.deadline())
	for _, s := range r.seats {
		due = min(due, r.expiry(s))
	}
	return due
}

// expiry returns when a seat ends, if nothing changes.
func (r *room) expiry(s *seat) time.Duration {
	stillHosts := s == r.host() && r.detector.heard
	if s.connected() || stillHosts || r.hub.cutOff {
		return never
	}
	return s.expires
}

func (r *room) expireSeats() {
	for _, s := range slices.Backward(r.seats) { // so that a removal moves none that is to come
		if r.hub.now >= r.expiry(s) {
			r.remove(s)
		} else if s.awaited && !r.held() {
			s.awaited, r.changed = false, true
		}
	}
}

// announce sends a changed roster to every connection, after its Welcome.
func (r *room) announce() {
	h := r.hub
	if (!r.changed || r.election.holdsRoster()) && h.now < r.renewAt {
		return
	}
	r.changed, r.renewAt = false, h.now+renewAfter
	r.revise()
	rec := r.record()
	roster := rec.Roster()
	roster.Record = h.signer.Sign(rec, h.stamp())
	frame := signal.Encode(roster)
	for _, s := range r.seats {
		if s.Away {
			continue
		}
		if !s.welcomed {
			s.welcomed = true
			welcome := signal.Welcome{Code: r.key.Code, Self: s.ID, Token: r.token(s), Claim: s.Claim, Relaying: !h.config.NoRelay}
			if r.restored != nil {
				welcome.Restored = uint64(r.restored.at)
			}
			h.send(s.conn, welcome)
		}
		h.out.Send(s.conn, frame)
	}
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

// end ends a room for good.
func (h *Hub) end(r *room) { h.endFor(r, &signal.Error{Cause: signal.HostLeft}) }

func (h *Hub) endFor(r *room, why *signal.Error) {
	r.party.endSearch(signal.OutcomeCancelled, "")
	for _, s := range r.seats {
		if s.connected() && !s.welcomed && why.Cause == signal.HostLeft { // its token has only just come, and may be the host's own
			h.close(s.conn, roomEnded(signal.HostLeft))
			s.Away = true
		}
	}
	h.forget(r, why)
	if h.clustered() {
		h.config.Cluster.Ended(r.key.Code)
	} else if r.restored != nil {
		h.tombstones.add(r.id, h.now)
	}
}

// roomEnded answers a valid token. The cause and the text are for clients that do not know
// the detail.
func roomEnded(cause signal.Cause) *signal.Error {
	return &signal.Error{Cause: cause, Detail: signal.RoomEnded, Text: "the room has ended, and any run in it, because no player was left to carry on"}
}

// forget takes a room out of the hub, and tells its connections why.
func (h *Hub) forget(r *room, why *signal.Error) {
	delete(h.rooms, r.id)
	delete(h.claimed, r.key.Code)
	if h.codes[r.key] == r {
		delete(h.codes, r.key)
	}
	r.listing.unpin(r)
	r.opening.unpin(r)
	r.party.withdraw()
	r.ended()
	h.waiting.set(r, never)
	h.setUnattended(r, false)
	for _, s := range r.seats {
		if s.connected() {
			h.close(s.conn, why)
		}
	}
}
