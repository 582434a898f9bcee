package round

import (
	"fmt"
	"iter"
	"math/bits"
	"slices"

	"github.com/coopkit/coopkit/rules"
)

// Set is a set of players. Bit i stands for slot i.
type Set uint16

// This stops compiling if the slots outgrow a Set.
const _ Set = 1<<rules.MaxSlots - 1

// only is empty for a slot that no run has.
func only(slot rules.Slot) Set { return 1 << slot }

// Has reports whether the slot is in the set.
func (s Set) Has(slot rules.Slot) bool { return s&only(slot) != 0 }

// Len counts the players.
func (s Set) Len() int { return bits.OnesCount16(uint16(s)) }

// All yields the slots, lowest first. The round may change meanwhile.
func (s Set) All() iter.Seq[rules.Slot] {
	return func(yield func(rules.Slot) bool) {
		for slot := range rules.Slot(rules.MaxSlots) {
			if s.Has(slot) && !yield(slot) {
				return
			}
		}
	}
}

func (s Set) String() string { return fmt.Sprint(slices.Collect(s.All())) }

// Order is those who completed, in order of finishing.
type Order struct {
	// The first Len of Slots count. A place outlasts its player's stay, and
	// holds [rules.NoSlot] once a newcomer has that player's slot.
	Slots [rules.MaxSlots]rules.Slot
	Len   uint8
}

// Place returns a player's place from 1, or 0 if it has not completed.
func (o Order) Place(slot rules.Slot) int {
	if slot == rules.NoSlot {
		return 0
	}
	return slices.Index(o.Slots[:o.Len], slot) + 1
}

// All yields each place, from 1, with its slot. It skips the places of those
// whose slot a newcomer has.
func (o Order) All() iter.Seq2[int, rules.Slot] {
	return func(yield func(int, rules.Slot) bool) {
		for i, slot := range o.Slots[:o.Len] {
			if slot != rules.NoSlot && !yield(i+1, slot) {
				return
			}
		}
	}
}

func (o Order) String() string { return fmt.Sprint(o.Slots[:o.Len]) }

func (o *Order) add(slot rules.Slot) {
	o.Slots[o.Len] = slot
	o.Len++
}

// disown keeps a newcomer from inheriting a place, and the later places from moving up.
func (o *Order) disown(slot rules.Slot) {
	if place := o.Place(slot); place > 0 {
		o.Slots[place-1] = rules.NoSlot
	}
}

func (o *Order) set() (s Set) {
	for _, slot := range o.Slots[:o.Len] {
		s |= only(slot)
	}
	return s
}
