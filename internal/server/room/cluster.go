package room

import (
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/server/board"
	"github.com/coopkit/coopkit/internal/server/record"
	"github.com/coopkit/coopkit/signal"
)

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
	// Post sends a request for [Hub.Deliver], which may be lost.
	Post(to board.Address, request []byte)
}

// ErrCutOff refuses what a hub cannot do without the rest of its cluster.
var ErrCutOff = &signal.Error{Cause: signal.Unavailable, Text: "the server is cut off from its cluster; try again in a moment"}

// ErrMoving sends a client to find its room again.
var ErrMoving = &signal.Error{Cause: signal.Restoring, Text: "the room is moving to another server, and has not come back"}

// Deliver acts on a request that a hub has posted, this one or another.
func (h *Hub) Deliver(now time.Duration, from board.NodeID, data []byte, out Outbox) {
	h.now, h.out = now, out
	if request, ok := board.Decode(data); ok {
		h.handle(from, request)
	}
}

// Committed answers [Cluster.Commit].
func (h *Hub) Committed(now time.Duration, code signal.Code, term uint32, out Outbox) {
	h.now, h.out = now, out
	if r := h.claimed[code]; r != nil {
		r.election.committed(term)
	}
}

// Surrender lets go of a room that another hub has taken. Its members come back there.
func (h *Hub) Surrender(now time.Duration, code signal.Code, out Outbox) {
	h.now, h.out = now, out
	if r := h.claimed[code]; r != nil {
		h.forget(r, ErrMoving)
	}
}

// Forsake takes down the notices of a hub that has fallen silent.
func (h *Hub) Forsake(node board.NodeID) { h.board.UnpinAll(node) }

// Holds reports whether a hub of a cluster has the room of a code.
func (h *Hub) Holds(code signal.Code) bool { return h.claimed[code] != nil }

// Knows reports whether a connection's first message is behind it.
func (h *Hub) Knows(conn ConnID) bool { return h.conns[conn] != nil || h.closed[conn] }

// Restores reports whether a Join has what it takes to bring its room back.
func (h *Hub) Restores(now time.Duration, code signal.Code, join signal.Join) bool {
	id, _, valid := h.signer.ReadToken(record.Key{Game: join.Game, Code: code}, join.Token)
	return valid && !join.Stored && h.signer.Read(id, join.Record, h.epoch.Add(now)) != nil
}

// Refusal answers a Join whose code has no room anywhere.
func (h *Hub) Refusal(join signal.Join) *signal.Error {
	code, _ := signal.ParseCode(string(join.Code))
	if why := h.policy.Closed[code]; why != nil {
		return why
	}
	if h.HasValidToken(join) {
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
	h.now, h.out = now, out
	if r := h.conns[conn]; r != nil && h.cutOff {
		for _, s := range r.seats {
			if s.connected() && s.conn != conn {
				h.close(s.conn, ErrCutOff)
				r.drop(s, true)
			}
		}
	}
	h.disconnect(conn, true)
}

// SetCutOff says whether the rest of the cluster is out of reach. Members may then be
// unable to get back, or be back elsewhere, so no seat expires and no room ends for being
// empty. Afterwards they have as long as after a restart.
func (h *Hub) SetCutOff(now time.Duration, cutOff bool, out Outbox) {
	h.now, h.out = now, out
	h.cutOff = cutOff
	if len(h.rooms) > 0 {
		h.sparesUntil = now + seatWait
	}
	for _, r := range slices.Clone(h.waiting) { // every room has a deadline
		if h.rooms[r.id] != r {
			continue
		}
		for _, s := range r.seats {
			wait := seatWait
			if s.Expected { // its match is kept waiting
				wait = showUpLimit
			}
			s.expires = max(s.expires, now+wait)
		}
		r.settle()
	}
}
