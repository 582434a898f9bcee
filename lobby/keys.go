package lobby

import (
	"maps"

	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// Key names a player for good.
type Key = rules.Key

// Identity is who a player is, and where. The zero value proves no key.
type Identity struct {
	Key Key
	// Sign returns the Ed25519 signature of a host's challenge.
	Sign func(challenge []byte) []byte

	// A proof is good in one room of one server. Server is the name by which this player
	// has dialled that, and ServerNames are those that it gives itself.
	Code        signal.Code
	Server      string
	ServerNames signal.Names
}

// KeyOf returns the key that a member has proven, on the host's word.
func (p *Player) KeyOf(id MemberID) Key {
	if id == p.Self {
		return p.Identity.Key
	}
	return p.keys[id]
}

// Keys returns all that are known, in a map that is the player's. It outlives a term, so
// that a new host holds each seat to the key that it proved to the last.
func (p *Player) Keys() map[MemberID]Key {
	if p.keys == nil {
		p.keys = map[MemberID]Key{}
	}
	// Those who have left the room are remembered only by a slot.
	maps.DeleteFunc(p.keys, func(id MemberID, _ Key) bool {
		played := p.Runs != nil && p.Runs.Played(id)
		return p.member(id) == nil && !p.hasSlot(id) && !played
	})
	return p.keys
}

// LearnKeys adds to them. A zero key takes one away.
func (p *Player) LearnKeys(keys map[MemberID]Key) {
	maps.Copy(p.Keys(), keys)
	maps.DeleteFunc(p.keys, func(_ MemberID, key Key) bool { return key == Key{} })
}
