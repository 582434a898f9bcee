package lockstep

import (
	"encoding/binary"
	"slices"

	"github.com/coopkit/coopkit/rules"
)

// mergeEntry names a new host, or lets at most one peer into the next step, or carries a
// part of a newcomer's seats. A guest is ready once its samples come in time.
func (m *merger) mergeEntry(dst []byte) (_ []byte, entered *remote) {
	h := m.host
	if h.decoder.host != h.self.slot { // this takes the room of an entry
		return appendSlot(appendEntry(dst, entryRun, runHost), h.self.slot), nil
	}
	if m.joining == nil {
		g := m.entrant()
		if g == nil {
			return dst, nil
		}
		if slots := h.decoder.roster().SlotsOf(g.seat.Peer); slots != nil {
			h.seat(g, slots)
			for _, slot := range slots {
				dst = appendNumber(appendEntry(dst, entryReturn, slot), g.seat.Claim)
			}
			return dst, g
		}
		m.joining, m.unsent = g, nil
		for _, player := range g.seat.Players() {
			m.unsent = appendSeat(m.unsent, player)
		}
		dst = m.mergeSeatPart(dst, 0)
	} else {
		dst = m.mergeSeatPart(dst, 1)
	}
	if len(m.unsent) > 0 {
		return dst, nil
	}
	g, slots := m.joining, h.slotsFor(m.joining.seat)
	m.joining = nil
	if slots == nil {
		return dst, nil // one has changed hands meanwhile, so the newcomer starts over
	}
	h.seat(g, slots)
	for _, slot := range slots {
		dst = appendEntry(dst, entryJoin, slot)
	}
	return dst, g
}

// mergeSeatPart puts in the place of the entry's slot whether it is a later part.
func (m *merger) mergeSeatPart(dst []byte, later rules.Slot) []byte {
	furtherJoins := min(len(m.joining.seat.Couch), rules.MaxLocalPlayers)
	part := m.unsent[:min(seatPartSize-furtherJoins, len(m.unsent))]
	m.unsent = m.unsent[len(part):]
	return appendDataEntry(dst, entrySeatPart, later, part)
}

// mergePace waits for a step that has the room.
func (m *merger) mergePace(dst []byte) []byte {
	const size = 3
	if m.pace == m.host.decoder.pace || len(dst)+size > maxRecord {
		return dst
	}
	return binary.LittleEndian.AppendUint16(appendEntry(dst, entryRun, runPace), uint16(m.pace))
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
	slots := m.host.decoder.roster().SlotsOf(g.seat.Peer)
	if slots == nil {
		return m.host.slotsFor(g.seat) != nil
	}
	leaving := slices.ContainsFunc(slots, func(slot rules.Slot) bool { return !m.isClear(slot) })
	return m.host.decoder.occupants[slots[0]].Standing == Away && !leaving
}

// isClear reports whether the next step has no departure from a slot.
func (m *merger) isClear(slot rules.Slot) bool {
	return m.leaving[slot].Cause == 0 && !m.disowned.Has(slot)
}
