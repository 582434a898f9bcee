package lockstep

import (
	"iter"
	"math/bits"

	"github.com/coopkit/coopkit/rules"
)

// Slots is a set of slots: bit i stands for slot i.
type Slots uint16

// Has reports whether the set holds a slot.
func (s Slots) Has(slot rules.Slot) bool { return s>>slot&1 != 0 }

// All yields the slots in order.
func (s Slots) All() iter.Seq[rules.Slot] {
	return func(yield func(rules.Slot) bool) {
		for rest := uint16(s); rest != 0; rest &= rest - 1 {
			if !yield(rules.Slot(bits.TrailingZeros16(rest))) {
				return
			}
		}
	}
}

// with leaves the set as it is for [rules.NoSlot].
func (s Slots) with(slot rules.Slot) Slots    { return s | 1<<slot }
func (s Slots) without(slot rules.Slot) Slots { return s &^ (1 << slot) }
