package lockstep

import "github.com/coopkit/coopkit/rules"

// merger makes each confirmed step of the players' input, their comings and their goings.
type merger struct {
	host   *Host
	record []byte
	// leaving holds the departures that no step has yet.
	leaving [rules.MaxSlots]rules.Departure
	// disowned are the slots whose peers have withdrawn, until a step says so.
	disowned Slots
	// joining is the newcomer whose seat the steps are carrying, and unsent the
	// rest of that.
	joining *remote
	unsent  []byte
	// pace is the host's choice, which a step may have yet to hold.
	pace rules.Pace

	// Commands spend credit, which each step adds to. That keeps the steps in
	// flight within one packet, so a burst of commands does not slow the run.
	credit, refill, mostCredit int
	// turn is the slot whose command goes next.
	turn rules.Slot
}

const leastRefill = 64

func newMerger(h *Host) merger {
	m := merger{host: h, pace: h.decoder.pace}
	m.setRefill()
	m.credit = m.mostCredit
	return m
}

func (m *merger) setRefill() {
	spec, t := m.host.config.Spec, &m.host.timing
	inFlight := t.delay
	if t.adaptive && !spec.DelayRises() {
		inFlight = t.outageSteps
	}
	m.refill = max(leastRefill, maxRecord/int(inFlight+1))
	m.mostCredit = min(commandRoom(spec), max(m.refill, sized(m.host.inlineLimit)))
}

// merge logs the next step, for which the host has sampled.
func (m *merger) merge() {
	h := m.host
	step := h.log.next
	dst, entered := m.mergeEntry(m.record[:0])
	m.expireSlots()
	dst = m.mergeDepartures(dst)
	for slot, g := range h.seated {
		if g != nil && g.slot == rules.Slot(slot) {
			dst = m.mergeSample(dst, g, g == entered)
			dst = m.mergePresses(dst, g)
			h.payloads.offer(g, step)
		}
	}
	for _, g := range h.remotes {
		if g.slot == rules.NoSlot {
			g.feed.skip(step)
		}
	}
	m.record = m.mergePace(m.mergeCommands(dst, step))
	references, record := m.mergePayloads(m.record, step)
	h.log.add(record)
	if references != nil {
		references = append(references, m.record...)
		h.log.at(step).referring = references
	}
}

func (m *merger) mergeSample(dst []byte, g *remote, entered bool) []byte {
	h := m.host
	var s *sample
	if g == &h.self {
		s = g.in.samples.at(h.log.next)
	} else {
		s = g.feed.use(h.log.next, h.timing.outageSteps)
	}
	for i, slot := range g.slots {
		before := &sample{}
		h.stranded = h.stranded.without(slot)
		if entered {
			h.deserted = h.deserted.without(slot)
		} else {
			before = &h.decoder.occupants[slot].sample
		}
		own := sample{controls: s.of(rules.LocalIndex(i)), paused: s.paused && i == 0, presence: s.presence}
		dst = appendChanges(dst, slot, &own, before)
	}
	return dst
}

// mergePresses takes at most one for each of a peer's players.
func (m *merger) mergePresses(dst []byte, g *remote) []byte {
	var pressed Slots
	for {
		press := ready(&g.in.presses, m.host.log.next)
		if press == nil || pressed.Has(slotOf(g.slots, press.player)) {
			return dst
		}
		slot := slotOf(g.slots, press.player)
		dst, pressed = appendDataEntry(dst, entryPress, slot, press.data), pressed.with(slot)
		m.spend(g, &g.in.presses, &m.host.local.landedPresses)
	}
}

// mergePayloads appends the payloads that can land, and returns the references that stand for them in a packet.
func (m *merger) mergePayloads(dst []byte, step rules.Step) (references, _ []byte) {
	relay, room := &m.host.payloads, maxRecord-len(dst)
	relay.refill()
	for p := relay.next(); p != nil && m.credit >= referenceSize && len(references)+referenceSize <= room; p = relay.next() {
		m.credit -= referenceSize
		if g := p.from; g == nil {
			references = append(appendEntry(references, entryReference, 0), payloadDropped)
		} else {
			slot := slotOf(g.slots, g.in.commands.at(p.number).player)
			references = append(appendEntry(references, entryReference, slot), payloadLands)
			dst = appendDataEntry(dst, entryCommand, slot, p.data)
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

// expireSlots frees those that have been away for longer than the grace. A successor's own are
// spared: it is back, though it cannot enter on the step that names it.
func (m *merger) expireSlots() {
	h := m.host
	for i := range h.decoder.occupants {
		slot, o := rules.Slot(i), &h.decoder.occupants[i]
		away := m.leaving[i].Cause == 0 && o.Standing == Away && h.seated[i] == nil && o.Peer != h.config.Self
		if !away || h.absences.of(slot) < h.graceOf(slot) || h.keeps(slot, rules.Expired) {
			continue
		}
		if o.LocalIndex == 0 {
			h.remove(o.Peer, rules.Expired)
		}
		h.free(slot, rules.Expired)
	}
}

func (m *merger) mergeDepartures(dst []byte) []byte {
	for i := range m.host.decoder.occupants {
		slot, d := rules.Slot(i), m.leaving[i]
		switch {
		case d.Cause == 0:
		case d.Final:
			dst = append(appendEntry(dst, entryLeft, slot), byte(d.Cause))
		default:
			dst = append(appendEntry(dst, entryAway, slot), byte(d.Cause))
		}
		if m.disowned.Has(slot) {
			dst = appendSlot(appendEntry(dst, entryRun, runDisown), slot)
		}
		m.leaving[i] = rules.Departure{}
	}
	m.disowned = 0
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
		dst = appendDataEntry(dst, entryCommand, slotOf(g.slots, command.player), command.data)
		m.spend(g, &g.in.commands, &m.host.local.landedCommands)
		idle = 0
	}
	return dst
}
