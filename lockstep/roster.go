package lockstep

import "github.com/coopkit/coopkit/rules"

// Standing is where the occupant of a slot stands.
type Standing uint8

const (
	// Playing occupants are in the run.
	Playing Standing = iota
	// Away occupants have left, and may come back.
	Away
	// Gone occupants have left for good, and their slot may be used again.
	Gone
)

// Occupant is what the confirmed steps say of one slot.
type Occupant struct {
	Seat
	Standing Standing
	// Replaced counts the steps on which the host filled in for the player.
	Replaced int
}

// occupant is the whole of that, as a snapshot holds it.
type occupant struct {
	Occupant
	LeftAt rules.Step
	// Presses and Commands count those of the present claim that have landed.
	Presses, Commands actionID

	sample sample
}

func (o *occupant) hasInput() bool { return o.Standing == Playing && !o.Bot }

// handTo gives the slot to another peer. The pick, the loadout and the team stay, as in a rejoin.
func (o *occupant) handTo(seat Seat) {
	o.Peer, o.Claim = seat.Peer, seat.Claim
	o.Name, o.Key = seat.Name, seat.Key
	o.LocalIndex = seat.LocalIndex
	o.Presses, o.Commands = 0, 0
}

// Roster says who holds each slot. One from a session is valid until the next step.
type Roster struct{ occupants []occupant }

// Len returns the number of slots.
func (r Roster) Len() rules.Slot { return rules.Slot(len(r.occupants)) }

// At returns the occupant of a slot below Len.
func (r Roster) At(slot rules.Slot) Occupant { return r.occupants[slot].Occupant }

// SlotOf returns the slot that a peer's first player has or last had, or [rules.NoSlot].
func (r Roster) SlotOf(peer Peer) rules.Slot {
	for i := range r.occupants {
		if o := &r.occupants[i]; o.Peer == peer && o.LocalIndex == 0 && peer != NoPeer && !o.Bot {
			return rules.Slot(i)
		}
	}
	return rules.NoSlot
}

// Holds reports whether a peer has a slot that it has not left for good.
func (r Roster) Holds(peer Peer) bool {
	slot := r.SlotOf(peer)
	return slot != rules.NoSlot && r.occupants[slot].Standing != Gone
}

// Playing returns the slots that are in the run.
func (r Roster) Playing() (playing Slots) {
	for i := range r.occupants {
		if r.occupants[i].Standing == Playing {
			playing = playing.with(rules.Slot(i))
		}
	}
	return playing
}

// Missing reports whether a player is in the run, but has been silent for too long to repeat its input.
func (r Roster) Missing(slot rules.Slot) bool {
	o := &r.occupants[slot]
	return o.hasInput() && o.sample.presence == missing
}

// Names returns the players' names by slot.
func (r Roster) Names() []string {
	names := make([]string, len(r.occupants))
	for i := range names {
		names[i] = r.occupants[i].Name
	}
	return names
}

// Keys returns the players' keys by slot.
func (r Roster) Keys() []rules.Key {
	keys := make([]rules.Key, len(r.occupants))
	for i := range keys {
		keys[i] = r.occupants[i].Key
	}
	return keys
}
