package lockstep

import "github.com/coopkit/coopkit/rules"

// mergeEntry names a new host, or lets at most one player into the next step, or carries a
// part of a newcomer's seat. A guest is ready once its samples come in time.
func (m *merger) mergeEntry(dst []byte) (_ []byte, entered *remote) {
	h := m.host
	if h.decoder.host != h.self.slot { // this takes the room of an entry
		return appendSlot(appendEntry(dst, entryHost, 0), h.self.slot), nil
	}
	if m.joining == nil {
		g := m.entrant()
		if g == nil {
			return dst, nil
		}
		if slot := h.slotOf(g.seat.Peer); slot != rules.NoSlot {
			h.seated[slot], g.slot = g, slot
			return appendNumber(appendEntry(dst, entryReturn, slot), g.seat.Claim), g
		}
		m.joining, m.unsent = g, appendSeat(nil, g.seat)
		dst = m.mergeSeatPart(dst, 0)
	} else {
		dst = m.mergeSeatPart(dst, 1)
	}
	if len(m.unsent) > 0 {
		return dst, nil
	}
	g, slot := m.joining, h.slotFor(m.joining.seat)
	m.joining = nil
	if !m.isClear(slot) {
		return dst, nil // it has changed hands meanwhile, so the newcomer starts over
	}
	h.seated[slot], g.slot = g, slot
	return appendEntry(dst, entryJoin, slot), g
}

// mergeSeatPart puts in the place of the entry's slot whether it is a later part.
func (m *merger) mergeSeatPart(dst []byte, later rules.Slot) []byte {
	part := m.unsent[:min(seatPartSize, len(m.unsent))]
	m.unsent = m.unsent[len(part):]
	return appendDataEntry(dst, entrySeatPart, later, part)
}

func (m *merger) entrant() *remote {
	h := m.host
	if m.mayEnter(&h.self) {
		return &h.self
	}
	for _, g := range h.remotes {
		if g.live && g.received > h.log.next && m.mayEnter(g) {
			return g
		}
	}
	return nil
}

func (m *merger) mayEnter(g *remote) bool {
	if g.slot != rules.NoSlot || g.watching {
		return false
	}
	slot := m.host.slotOf(g.seat.Peer)
	if slot == rules.NoSlot {
		return m.isClear(m.host.slotFor(g.seat))
	}
	return m.host.decoder.occupants[slot].Standing == Away && m.leaving[slot].Cause == 0
}

// isClear reports whether there is a slot, and the next step has no departure from it.
func (m *merger) isClear(slot rules.Slot) bool {
	return slot != rules.NoSlot && m.leaving[slot].Cause == 0
}
