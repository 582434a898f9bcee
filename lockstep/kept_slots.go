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

// slotOfKey returns the one that is away, and waits for a key.
func (h *Host) slotOfKey(key rules.Key) rules.Slot {
	return h.findSlot(func(slot rules.Slot, o *occupant) bool { return key != rules.Key{} && o.Key == key && h.isAway(slot) })
}

// orphaned reports whether a slot is kept that neither a key nor a peer can ask for.
func (h *Host) orphaned(slot rules.Slot, o *occupant) bool {
	peerless := o.Peer == NoPeer || h.deserted.Has(slot)
	return peerless && o.Key == rules.Key{} && h.isAway(slot)
}

// slotFor returns the slot that a newcomer is to have, or [rules.NoSlot]. Of the free ones it
// prefers one that was never used, so that who has gone stays known.
func (h *Host) slotFor(seat Seat) rules.Slot {
	unused := h.decoder.roster().Len()
	if int(unused) == h.config.Spec.MaxPlayers {
		unused = rules.NoSlot
	}
	choices := []rules.Slot{
		h.slotOfKey(seat.Key),
		h.findSlot(func(slot rules.Slot, o *occupant) bool { return h.orphaned(slot, o) && o.Name == seat.Name }),
		h.findSlot(h.orphaned),
		unused,
		h.findSlot(func(_ rules.Slot, o *occupant) bool { return o.Standing == Gone }),
	}
	if i := slices.IndexFunc(choices, func(slot rules.Slot) bool { return slot != rules.NoSlot }); i >= 0 {
		return choices[i]
	}
	return rules.NoSlot
}

// vacancies counts the slots that any newcomer could have, and that no other awaits.
func (h *Host) vacancies(newcomer Peer) int {
	free := h.config.Spec.MaxPlayers
	for i := range h.decoder.occupants {
		if o := &h.decoder.occupants[i]; o.Standing != Gone && !h.orphaned(rules.Slot(i), o) {
			free--
		}
	}
	for _, g := range h.remotes {
		slotless := h.slotOf(g.seat.Peer) == rules.NoSlot && h.slotOfKey(g.seat.Key) == rules.NoSlot
		if g.seat.Peer != newcomer && !g.watching && slotless {
			free--
		}
	}
	return free
}
