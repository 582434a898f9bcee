package coop

import (
	"maps"

	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/internal/lockstep"
	"github.com/coopkit/coopkit/rules"
)

// Identity proves who a player is. A profile is one.
type Identity interface {
	// Key is read once for each seat. With the zero key the player has no identity there.
	Key() PlayerKey
	// Sign returns the Ed25519 signature of a host's challenge. It runs in the client's tick.
	Sign(challenge []byte) []byte
}

// keyTable joins a room's members to their keys. It outlives a term, so that a new host
// holds each seat to the key that it proved to the last.
type keyTable map[MemberID]lobby.Key

func (s *seat) keyOf(id MemberID) PlayerKey {
	if id == s.self {
		return s.key
	}
	return s.keys[id]
}

func (s *seat) hasSlot(id MemberID) bool {
	return s.run != nil && s.run.session.SlotOf(lockstep.Peer(id)) != rules.NoSlot
}

// forgetKeys drops those who have left the room and have no slot to be remembered by.
func (s *seat) forgetKeys() {
	maps.DeleteFunc(s.keys, func(member MemberID, _ lobby.Key) bool {
		id := member
		return s.member(id) == nil && !s.hasSlot(id) && !s.past.had(id)
	})
}

// learnKeys adds to the table, and brings the run's slots in line with it.
func (s *seat) learnKeys(keys keyTable) {
	s.forgetKeys()
	maps.Copy(s.keys, keys)
	maps.DeleteFunc(s.keys, func(_ MemberID, key lobby.Key) bool { return key == lobby.Key{} })
	if s.run != nil {
		s.run.noteKeys()
	}
}

// noteKeys makes a new slice, since the last may have been handed out.
func (r *run) noteKeys() {
	r.keys = make([]PlayerKey, r.session.Occupants())
	for slot := range r.keys {
		if o := r.session.Occupant(rules.Slot(slot)); !o.Bot {
			r.keys[slot] = r.owner.keyOf(MemberID(o.Peer))
		}
	}
}

// prove answers one challenge on a link, and only for a key that its hello has named.
func (g *guestSide) prove(c lobby.Challenge) {
	if g.owesProof {
		g.owesProof = false
		server := g.client.serverName()
		text := c.Text(server, g.client.spec.Name, string(g.code), g.self)
		g.host.send(lobby.Proof{Signature: g.client.options.Identity.Sign(text), Server: server})
	}
}

// serverName is empty for Rooms that have none.
func (c *client) serverName() string {
	if rooms, ok := c.options.Rooms.(NamedRooms); ok {
		return rooms.ServerName()
	}
	return ""
}
