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
}

// occupant is the whole of that, as a snapshot holds it.
type occupant struct {
	Occupant
	LeftAt rules.Step
	// Presses and Commands count those of the present claim that have landed.
	Presses, Commands actionID
	// Replaced counts the steps on which the host filled in.
	Replaced int

	sample sample
}

func (o *occupant) hasInput() bool { return o.Standing == Playing && !o.Bot }

// Occupants returns the number of slots, as of the last step simulated.
func (s *Session) Occupants() int { return len(s.decoder.occupants) }

// Occupant returns who holds a slot, as of the last step simulated. During a
// [Game.Step] that is the step in hand.
func (s *Session) Occupant(slot rules.Slot) Occupant { return s.decoder.occupants[slot].Occupant }

// SlotOf returns the slot that a peer has or last had, or [rules.NoSlot].
func (s *Session) SlotOf(peer Peer) rules.Slot {
	for i := range s.decoder.occupants {
		if o := &s.decoder.occupants[i]; o.Peer == peer && !o.Bot {
			return rules.Slot(i)
		}
	}
	return rules.NoSlot
}

// Slot returns the slot that this peer plays now, or [rules.NoSlot].
func (s *Session) Slot() rules.Slot {
	if own := s.own(); own == nil || own.Standing != Playing {
		return rules.NoSlot
	}
	return s.SlotOf(s.config.Self)
}

// Playing returns the slots that are in the run.
func (s *Session) Playing() (playing Slots) {
	for i := range s.decoder.occupants {
		if s.decoder.occupants[i].Standing == Playing {
			playing = playing.with(rules.Slot(i))
		}
	}
	return playing
}

// occupantOf returns nil for a peer that has had no slot.
func (s *Session) occupantOf(peer Peer) *occupant {
	if slot := s.SlotOf(peer); slot != rules.NoSlot {
		return &s.decoder.occupants[slot]
	}
	return nil
}

// claimed returns a peer's occupant only if it is that of this claim.
func (s *Session) claimed(peer Peer, claim Claim) *occupant {
	if o := s.occupantOf(peer); o != nil && o.Claim == claim {
		return o
	}
	return nil
}

func (s *Session) own() *occupant { return s.claimed(s.config.Self, s.config.Claim) }
