package room

import (
	"slices"
	"time"

	"github.com/coopkit/coopkit/signal"
)

// NodeID names a hub of a cluster, for as long as its process lives.
type NodeID string

// Cluster is what a hub needs to share its work with others. Its methods must not
// call the hub.
type Cluster interface {
	// Code hands over a code that no other hub has, or "" if there is none just now.
	Code() signal.Code
	// Owns reports whether a code is this hub's, and its room has not ended.
	Owns(code signal.Code) bool
	// Term returns the highest term that was ever committed under a code.
	Term(code signal.Code) uint32
	// Commit asks that no other hub may name a term's host. [Hub.Committed] or
	// [Hub.Surrender] answers, however long that takes.
	Commit(code signal.Code, term uint32)
	// Ended says that a code's room is over for good.
	Ended(code signal.Code)
	// Post sends an errand for [Hub.Deliver], which may be lost.
	Post(to Address, errand []byte)
}

// ErrCutOff refuses what a hub cannot do without the rest of its cluster.
var ErrCutOff = &signal.Error{Cause: signal.Unavailable, Text: "the server is cut off from its cluster; try again in a moment"}

// ErrMoving sends a client to find its room again.
var ErrMoving = &signal.Error{Cause: signal.Restoring, Text: "the room is moving to another server, and has not come back"}

// fence is a room's leave to name a host.
type fence struct {
	asked bool
	// granted is a term that is committed. It lasts for one settling, so that a hub
	// that is cut off later has none to spare.
	granted uint32
}

// mayName reports whether the next term may begin, and otherwise asks for that.
func (t turn) mayName(r *room) bool {
	term, _ := r.after(r.term)
	if t.config.Cluster == nil || r.granted == term {
		return true
	}
	if !r.asked {
		r.asked = true
		t.config.Cluster.Commit(r.key.code, term)
	}
	return false
}

// Committed answers [Cluster.Commit].
func (h *Hub) Committed(now time.Duration, code signal.Code, term uint32, out Outbox) {
	if r := h.claimed[code]; r != nil {
		r.fence = fence{granted: term}
		turn{h, now, out}.settle(r)
		r.granted = 0
	}
}

// Surrender lets go of a room that another hub has taken. Its members come back there.
func (h *Hub) Surrender(now time.Duration, code signal.Code, out Outbox) {
	if r := h.claimed[code]; r != nil {
		turn{h, now, out}.forget(r, ErrMoving)
	}
}

// Holds reports whether a hub of a cluster has the room of a code.
func (h *Hub) Holds(code signal.Code) bool { return h.claimed[code] != nil }

// Restores reports whether a Join has what it takes to bring its room back.
func (h *Hub) Restores(now time.Duration, code signal.Code, join signal.Join) bool {
	seat, valid := h.signer.readToken(key{join.Game, code}, join.Token)
	return valid && !join.Stored && turn{Hub: h, now: now}.readRecord(seat.room, join.Record) != nil
}

// Refusal answers a Join whose code has no room anywhere.
func (h *Hub) Refusal(code signal.Code, join signal.Join) *signal.Error {
	if _, valid := h.signer.readToken(key{join.Game, code}, join.Token); valid {
		return roomEnded(signal.UnknownCode)
	}
	return &signal.Error{Cause: signal.UnknownCode}
}

// Strand is [Hub.Disconnect] for a connection that was lost through no fault of its
// client's. As in a restart, its seat waits also in a room with no grace.
//
// A hub that is cut off also sends away the rest of that room, which may be going on
// elsewhere.
func (h *Hub) Strand(now time.Duration, conn ConnID, out Outbox) {
	if r := h.seats[conn]; r != nil && h.cutOff {
		for _, m := range r.members {
			if m.connected() && m.conn != conn {
				turn{h, now, out}.close(m.conn, ErrCutOff)
				r.drop(m, now, seatWait)
			}
		}
	}
	h.disconnect(now, conn, seatWait, out)
}

// SetCutOff says whether the rest of the cluster is out of reach. Members may then be
// unable to get back, or be back elsewhere, so no seat expires and no room ends for being
// empty. Afterwards they have as long as after a restart.
func (h *Hub) SetCutOff(now time.Duration, cutOff bool, out Outbox) {
	if h.cutOff = cutOff; len(h.rooms) > 0 {
		h.sparesUntil = now + seatWait
	}
	for _, r := range slices.Clone(h.waiting) { // every room has a deadline
		if h.rooms[r.id] != r {
			continue
		}
		for _, m := range r.members {
			wait := seatWait
			if m.Expected { // its match is kept waiting
				wait = showUpLimit
			}
			m.expires = max(m.expires, now+wait)
		}
		turn{h, now, out}.settle(r)
	}
}

// Knows reports whether a connection's first message is behind it.
func (h *Hub) Knows(conn ConnID) bool { return h.seats[conn] != nil || h.closed[conn] }
