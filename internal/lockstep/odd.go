package lockstep

import "github.com/coopkit/coopkit/rules"

// oddSlots are the slots that a verdict found odd, until they are healed. Every peer keeps
// them, since the host may be lost first, and the next vote may have too few to say it again.
type oddSlots struct {
	slots Slots
	// since is the step at which the last was noted.
	since rules.Step
}

// Odd returns the slots whose state is known to be odd. None of them may give it to another.
func (s *Session) Odd() Slots {
	// A sound peer that is any further behind needs a snapshot itself.
	if s.simulated > s.odd.since+rules.Step(history/s.timing.step) {
		return 0
	}
	return s.odd.slots
}

// NoteOdd adds to [Session.Odd], from a verdict or from a survivor that heard one.
func (s *Session) NoteOdd(slots Slots) {
	if slots != 0 {
		s.odd = oddSlots{slots: s.Odd() | slots, since: s.simulated}
	}
}

// IsOdd reports whether a peer's state is known to be odd.
func (s *Session) IsOdd(peer Peer) bool { return s.Odd().Has(s.SlotOf(peer)) }

func (s *Session) clearOdd(slot rules.Slot) { s.odd.slots = s.odd.slots.without(slot) }

// acquit follows a hash that a guest shares with the host. If either is sound, so is the other:
// it was healed, and the news was lost with the last host.
func (h *host) acquit(g *remote, step rules.Step) {
	pair := Slots(0).with(g.slot).with(h.self.slot)
	if g.slot != rules.NoSlot && step >= h.odd.since && h.Odd()&pair != pair {
		h.odd.slots &^= pair
	}
}
