package lockstep

import (
	"bytes"
	"slices"

	"github.com/coopkit/coopkit/rules"
)

// A peer may have several local players, each in a slot of its own. They share all else: they
// enter and leave on one step, one sample holds their controls, and their presses and commands
// wait in the same two queues. The first player's slot stands for the peer. It has the pause, the
// vote in a desync, and the count of the actions that have landed.

// LocalPlayer is one more player at a peer.
type LocalPlayer struct {
	Name string `cbor:"1,keyasint,omitempty"`
	Pick string `cbor:"2,keyasint,omitempty"`
}

// CouchGame is a [Game] whose further local players give answers. Without it theirs are settled at once.
type CouchGame interface {
	// SettledFor is [Game.Settled] for the player of a slot.
	SettledFor(slot rules.Slot, answer []byte) bool
}

// Players returns a seat for each player at the peer, this one first.
func (s Seat) Players() []Seat {
	couch := s.Couch[:min(len(s.Couch), rules.MaxLocalPlayers-1)]
	s.Couch = nil
	seats := []Seat{s}
	for _, p := range couch {
		s.LocalIndex++
		s.Name, s.Pick, s.Loadout = p.Name, p.Pick, nil
		seats = append(seats, s)
	}
	return seats
}

// SlotsOf returns the slots that a peer has or last had, by the local index of their players.
func (r Roster) SlotsOf(peer Peer) []rules.Slot { return r.appendSlots(nil, peer) }

// localSlots has room for those of one peer, so that a step can list them on the stack.
type localSlots [rules.MaxLocalPlayers]rules.Slot

func (r Roster) appendSlots(slots []rules.Slot, peer Peer) []rules.Slot {
	for slot := r.SlotOf(peer); slot != rules.NoSlot; slot = r.nextOnCouch(slot) {
		slots = append(slots, slot)
	}
	return slots
}

func (r Roster) nextOnCouch(slot rules.Slot) rules.Slot {
	before := &r.occupants[slot]
	for i := range r.occupants {
		if o := &r.occupants[i]; o.Peer == before.Peer && o.LocalIndex == before.LocalIndex+1 && o.Standing == before.Standing {
			return rules.Slot(i)
		}
	}
	return rules.NoSlot
}

// first returns the occupant that stands for the peer of another.
func (r Roster) first(o *occupant) *occupant {
	if o.LocalIndex == 0 {
		return o
	}
	if slot := r.SlotOf(o.Peer); slot != rules.NoSlot {
		return &r.occupants[slot]
	}
	return o
}

// lastSample sets dst to the sample of a peer with a slot, as the last step had it.
func (r Roster) lastSample(dst *sample, peer Peer) {
	var room localSlots
	slots := r.appendSlots(room[:0], peer)
	dst.set(&r.occupants[slots[0]].sample)
	for i, slot := range slots {
		dst.grow(rules.LocalIndex(i)).set(r.occupants[slot].sample.controls)
	}
}

// controls are one player's part of a sample.
type controls struct{ held, answer []byte }

func (c *controls) set(from controls) {
	c.held = append(c.held[:0], from.held...)
	c.answer = append(c.answer[:0], from.answer...)
}

func (c controls) same(other controls) bool {
	return bytes.Equal(c.held, other.held) && bytes.Equal(c.answer, other.answer)
}

// of returns a player's controls, which are empty if the sample has none.
func (s *sample) of(player rules.LocalIndex) controls {
	switch {
	case player == 0:
		return s.controls
	case int(player) <= len(s.couch):
		return s.couch[player-1]
	}
	return controls{}
}

// grow returns a player's controls to change, and makes room for them if need be.
func (s *sample) grow(player rules.LocalIndex) *controls {
	if player == 0 {
		return &s.controls
	}
	for len(s.couch) < int(player) {
		s.couch = slices.Grow(s.couch, 1)[:len(s.couch)+1]
		s.couch[len(s.couch)-1].set(controls{})
	}
	return &s.couch[player-1]
}

func (s *sample) players() rules.LocalIndex { return rules.LocalIndex(1 + len(s.couch)) }

// slotOf returns the slot that a player's action lands on. Each must land, so one of a
// player with no slot counts as the first's.
func slotOf(slots []rules.Slot, player rules.LocalIndex) rules.Slot {
	if int(player) < len(slots) {
		return slots[player]
	}
	return slots[0]
}
