package lockstep

import "github.com/coopkit/coopkit/rules"

// oddSlots are the slots that a verdict found odd, until they are healed. Every peer keeps
// them, since the host may be lost first, and the next vote may have too few to say it again.
type oddSlots struct {
	slots Slots
	// until ends the memory. A sound peer that is any further behind needs a snapshot itself.
	until rules.Step
}

// Odd returns the slots whose state is known to be odd. None of them may give it to another.
func (s *Session) Odd() Slots {
	if s.simulated > s.odd.until {
		return 0
	}
	return s.odd.slots
}

// NoteOdd adds to [Session.Odd], from a verdict or from a survivor that heard one.
func (s *Session) NoteOdd(slots Slots) {
	if slots != 0 {
		s.odd = oddSlots{slots: s.Odd() | slots, until: s.simulated + rules.Step(history/s.timing.step)}
	}
}

// IsOdd reports whether a peer's state is known to be odd.
func (s *Session) IsOdd(peer Peer) bool { return s.Odd().Has(s.SlotOf(peer)) }

func (s *Session) clearOdd(slot rules.Slot) { s.odd.slots = s.odd.slots.without(slot) }
