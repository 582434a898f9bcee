package room

import (
	"bytes"
	"cmp"

	"github.com/coopkit/coopkit/internal/server/record"
	"github.com/coopkit/coopkit/signal"
)

var (
	errCodeTaken = &signal.Error{Cause: signal.Unavailable, Text: "another room has this secret's code just now"}
	errReopening = &signal.Error{Cause: signal.Restoring, Text: "the room of this host's last version is closing"}
	errReopened  = &signal.Error{Cause: signal.HostLeft, Detail: signal.Reopened, Text: "the dedicated host has opened its world anew: join again by the same code"}
)

// DedicatedCode returns the code that a Create with a secret is for.
func (h *Hub) DedicatedCode(m signal.Create) signal.Code {
	_, code := h.ownerOf(m)
	return code
}

func (h *Hub) ownerOf(m signal.Create) (signal.MAC, signal.Code) {
	owner, code := h.signer.Owner(m.Game, m.Secret)
	return owner, cmp.Or(h.policy.Reserved[hostKeyOf(owner)], code)
}

// createDedicated gives a dedicated host the room that it has left open, or else a new one under the same code.
func (h *Hub) createDedicated(from ConnID, m signal.Create) error {
	owner, code := h.ownerOf(m)
	if why := h.policy.Closed[code]; why != nil {
		return why
	}
	key := record.Key{Game: m.Game, Code: code}
	h.codes[key].catchUp()
	codeIsFree := h.claimed[code] == nil && (!h.clustered() || h.config.Cluster.Owns(code))
	justStarted := !h.clustered() && h.now < returnWait
	switch r := h.codes[key]; {
	case r == nil && m.Waits && justStarted:
		return ErrMoving // its guests may have played on, and be about to restore it
	case r == nil && codeIsFree:
		return h.open(from, m, func() signal.Code { return code })
	case r == nil || r.Owner != owner:
		return errCodeTaken
	case !r.hasCharter(m):
		h.endFor(r, errReopened) // its guests have the last version of the game
		return errReopening
	default:
		return r.returnToOwner(from, m)
	}
}

func (r *room) hasCharter(m signal.Create) bool {
	c := r.charterOf(m)
	sameNetcode := c.Grace == r.Grace && c.Migrate == r.Migrate && c.LateJoin == r.LateJoin
	sameGame := c.GameVersion == r.GameVersion && c.MaxPlayers == r.MaxPlayers
	return sameNetcode && sameGame && bytes.Equal(c.Password, r.Password)
}

// returnToOwner seats a fresh program of the dedicated host. The election then hands the room to it.
func (r *room) returnToOwner(from ConnID, m signal.Create) error {
	id, givenFrom := r.numbers.after(uint32(r.given.Last()))
	switch s := r.owner(); {
	case s != nil:
		s.Claim, _ = r.numbers.after(s.Claim)
		r.election.disqualify(s)
		r.reattach(s, from)
	case r.hub.now < givenFrom:
		return errNoSeatYet
	default:
		r.attach(r.add(id, hostLine(m)), from)
	}
	r.settle()
	return nil
}

// owner returns the dedicated host's seat, or nil.
func (r *room) owner() *seat { return r.seats.find(func(s *seat) bool { return s.Dedicated }) }

// size counts the seats that limits apply to.
func (r *room) size() int {
	if r.owner() != nil {
		return len(r.seats) - 1
	}
	return len(r.seats)
}

// outlived reports whether a dedicated host's room has outlived a token's seat. Its holder may
// then come in as a newcomer, whose key finds its slot. It is false of a nil room.
func (r *room) outlived(id record.RoomID, member signal.MemberID) bool {
	if r == nil || r.Owner == (signal.MAC{}) {
		return false
	}
	if r.id != id {
		return true
	}
	return r.seats.byID(member) == nil && r.given.Has(member) && r.kicks.Refusal(member).Detail != signal.Kicked
}
