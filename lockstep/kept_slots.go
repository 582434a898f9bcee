package lockstep

import (
	"slices"

	"github.com/coopkit/coopkit/rules"
)

// KeepSlots has a player's slot outlast the grace and a goodbye. It is then away until that key is
// back, or until [Host.Free]. One with no key goes to the next newcomer once its peer has been removed,
// and a dedicated host frees it. So do a kick and unreadable input.
func (h *Host) KeepSlots() { h.keepsSlots = true }

// Free has the player of a slot that is away leave for good, on the next step.
func (h *Host) Free(slot rules.Slot) {
	if h.phase != Over && slot < h.decoder.roster().Len() && h.isAway(slot) {
		h.free(slot, rules.Expired)
	}
}

func (h *Host) free(slot rules.Slot, cause rules.Cause) {
	if d := &h.merger.leaving[slot]; !d.Final && h.decoder.occupants[slot].Standing != Gone {
		*d = rules.Departure{Final: true, Cause: cause}
	}
}

func (h *Host) keeps(slot rules.Slot, cause rules.Cause) bool {
	o := &h.decoder.occupants[slot]
	unwanted := cause == rules.Kicked || cause == rules.Unreadable
	worthKeeping := !unwanted && (o.Key != rules.Key{} || !h.self.watching)
	return o.Peer == NoPeer || h.keepsSlots && worthKeeping
}

// isAway reports whether a slot is away, or will be after the next step.
func (h *Host) isAway(slot rules.Slot) bool {
	o := &h.decoder.occupants[slot]
	return !o.Bot && o.Standing != Gone && h.seated[slot] == nil && !h.merger.leaving[slot].Final
}

// findSlot returns the first that suits, or [rules.NoSlot].
func (h *Host) findSlot(suits func(rules.Slot, *occupant) bool) rules.Slot {
	for slot := range h.decoder.roster().Len() {
		if suits(slot, &h.decoder.occupants[slot]) {
			return slot
		}
	}
	return rules.NoSlot
}

// slotOfKey returns the one that is away, and waits for a player by its key.
func (h *Host) slotOfKey(player Seat) rules.Slot {
	return h.findSlot(func(slot rules.Slot, o *occupant) bool {
		return player.Key != rules.Key{} && o.Key == player.Key && o.LocalIndex == player.LocalIndex && h.isAway(slot)
	})
}

// orphaned reports whether a slot is kept that neither a key nor a peer can ask for.
func (h *Host) orphaned(slot rules.Slot, o *occupant) bool {
	peerless := o.Peer == NoPeer || h.deserted.Has(slot)
	return peerless && o.Key == rules.Key{} && h.isAway(slot)
}

// slotsFor returns the slots that a newcomer's players are to have, or nil unless the next step can give them all.
func (h *Host) slotsFor(seat Seat) (slots []rules.Slot) {
	var taken Slots
	for _, player := range seat.Players() {
		slot := h.slotFor(player, taken)
		if slot == rules.NoSlot || !h.merger.isClear(slot) {
			return nil
		}
		slots, taken = append(slots, slot), taken.with(slot)
	}
	return slots
}

// slotFor prefers a free slot that was never used, so that who has gone stays known.
func (h *Host) slotFor(player Seat, taken Slots) rules.Slot {
	unused := h.decoder.roster().Len()
	for taken.Has(unused) {
		unused++
	}
	if int(unused) == h.config.Spec.MaxPlayers {
		unused = rules.NoSlot
	}
	orphaned := func(slot rules.Slot, o *occupant) bool { return !taken.Has(slot) && h.orphaned(slot, o) }
	choices := []rules.Slot{
		h.slotOfKey(player),
		h.findSlot(func(slot rules.Slot, o *occupant) bool { return orphaned(slot, o) && o.Name == player.Name }),
		h.findSlot(orphaned),
		unused,
		h.findSlot(func(slot rules.Slot, o *occupant) bool { return !taken.Has(slot) && o.Standing == Gone }),
	}
	if i := slices.IndexFunc(choices, func(slot rules.Slot) bool { return slot != rules.NoSlot }); i >= 0 {
		return choices[i]
	}
	return rules.NoSlot
}

// needs counts a newcomer's players for whom no slot waits.
func (h *Host) needs(seat Seat) int {
	return len(slices.DeleteFunc(seat.Players(), func(player Seat) bool { return h.slotOfKey(player) != rules.NoSlot }))
}

// vacancies counts the slots that any newcomer could have, and that no other awaits.
func (h *Host) vacancies(newcomer Peer) int {
	free := h.config.Spec.MaxPlayers
	for i := range h.decoder.occupants {
		if o := &h.decoder.occupants[i]; o.Standing != Gone && !h.orphaned(rules.Slot(i), o) {
			free--
		}
	}
	// A successor may be a newcomer itself.
	for _, g := range append([]*remote{&h.self}, h.remotes...) {
		if g.seat.Peer != newcomer && !g.watching && h.slotOf(g.seat.Peer) == rules.NoSlot {
			free -= h.needs(g.seat)
		}
	}
	return free
}
