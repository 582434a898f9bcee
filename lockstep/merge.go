package lockstep

import "github.com/coopkit/coopkit/rules"

// merger makes each confirmed step of the players' input, their comings and their goings.
type merger struct {
	host   *Host
	record []byte
	// leaving holds the departures that no step has yet.
	leaving [rules.MaxSlots]rules.Departure
	// joining is the newcomer whose seat the steps are carrying, and unsent the
	// rest of that.
	joining *remote
	unsent  []byte

	// Commands spend credit, which each step adds to. That keeps the steps in
	// flight within one packet, so a burst of commands does not slow the run.
	credit, refill, mostCredit int
	// turn is the slot whose command goes next.
	turn rules.Slot
}

const leastRefill = 64

func newMerger(h *Host) merger {
	spec, t := h.config.Spec, h.timing
	inFlight := t.delay
	if t.adaptive && !spec.DelayRises() {
		inFlight = t.outageSteps
	}
	refill := max(leastRefill, maxRecord/int(inFlight+1))
	most := min(commandRoom(spec), max(refill, sized(h.inlineLimit)))
	return merger{host: h, credit: most, refill: refill, mostCredit: most}
}

// merge logs the next step, for which the host has sampled.
func (m *merger) merge() {
	h := m.host
	step := h.log.next
	dst, entered := m.mergeEntry(m.record[:0])
	dst = m.mergeDepartures(dst)
	var blank sample
	for i, g := range h.seated {
		if g == nil {
			continue
		}
		slot, before := rules.Slot(i), &blank
		if g == entered {
			h.deserted, h.deposed = h.deserted.without(slot), h.deposed.without(slot)
		} else {
			before = &h.decoder.occupants[slot].sample
		}
		if g == &h.self {
			dst = appendChanges(dst, slot, g.in.samples.at(step), before)
		} else {
			dst = appendChanges(dst, slot, g.feed.use(step, h.timing.outageSteps), before)
		}
		if press := ready(&g.in.presses, step); press != nil {
			dst = appendDataEntry(dst, entryPress, slot, press.data)
			m.spend(g, &g.in.presses, &h.local.landedPresses)
		}
		h.payloads.offer(g, step)
	}
	for _, g := range h.remotes {
		if g.slot == rules.NoSlot {
			g.feed.skip(step)
		}
	}
	m.record = m.mergeCommands(dst, step)
	references, record := m.mergePayloads(m.record, step)
	h.log.add(record)
	if references != nil {
		references = append(references, m.record...)
		h.log.at(step).referring = references
	}
}

// mergePayloads appends the payloads that can land, and returns the references that stand for them in a packet.
func (m *merger) mergePayloads(dst []byte, step rules.Step) (references, _ []byte) {
	relay := &m.host.payloads
	relay.refill()
	for p := relay.next(); p != nil && m.credit >= referenceSize; p = relay.next() {
		m.credit -= referenceSize
		if g := p.from; g == nil {
			references = append(appendEntry(references, entryReference, 0), payloadDropped)
		} else {
			references = append(appendEntry(references, entryReference, g.slot), payloadLands)
			dst = appendDataEntry(dst, entryCommand, g.slot, p.data)
			m.spend(g, &g.in.commands, &m.host.local.landedCommands)
		}
		relay.land(step)
	}
	return references, dst
}

// spend takes an action that has been merged off its queue.
func (m *merger) spend(g *remote, q, landed *actions) {
	if g == &m.host.self {
		m.host.local.retire(q, landed, q.first+1)
	} else {
		popAction(q)
	}
}

func (m *merger) mergeDepartures(dst []byte) []byte {
	h := m.host
	for i := range h.decoder.occupants {
		slot, o, d := rules.Slot(i), &h.decoder.occupants[i], m.leaving[i]
		away := d.Cause == 0 && o.Standing == Away && h.seated[i] == nil
		if away && h.log.next-o.LeftAt >= h.graceOf(slot) && !h.keeps(slot, rules.Expired) {
			h.remove(o.Peer, rules.Expired)
			d = m.leaving[i]
		}
		switch {
		case d.Cause == 0:
		case d.Final:
			dst = append(appendEntry(dst, entryLeft, slot), byte(d.Cause))
		default:
			dst = append(appendEntry(dst, entryAway, slot), byte(d.Cause))
		}
		m.leaving[i] = rules.Departure{}
	}
	return dst
}

// mergeCommands takes one command from each player in turn. It stops at the
// first that it cannot afford, so small ones never starve a large one.
func (m *merger) mergeCommands(dst []byte, step rules.Step) []byte {
	m.credit = min(m.mostCredit, m.credit+m.refill)
	for idle := 0; idle < rules.MaxSlots; m.turn = (m.turn + 1) % rules.MaxSlots {
		idle++
		g := m.host.seated[m.turn]
		if g == nil {
			continue
		}
		command := ready(&g.in.commands, step)
		if command == nil || !m.host.inline(command) {
			continue
		}
		if sized(len(command.data)) > m.credit {
			break
		}
		m.credit -= sized(len(command.data))
		dst = appendDataEntry(dst, entryCommand, m.turn, command.data)
		m.spend(g, &g.in.commands, &m.host.local.landedCommands)
		idle = 0
	}
	return dst
}
