package lockstep

import "github.com/coopkit/coopkit/rules"

// merger holds what the host needs, besides the players' input, to make a
// confirmed step.
type merger struct {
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

func newMerger(spec rules.Spec, t timing) merger {
	inFlight := t.delay
	if t.adaptive {
		inFlight = t.outageSteps
	}
	refill := max(leastRefill, maxRecord/int(inFlight+1))
	most := min(commandRoom(spec), max(refill, sized(spec.Command.MaxSize())))
	return merger{credit: most, refill: refill, mostCredit: most}
}

// merge returns the record of the next step, for which the host has sampled.
func (h *host) merge() []byte {
	step := h.log.next
	dst, entered := h.mergeEntry(h.merger.record[:0])
	dst = h.mergeDepartures(dst)
	var blank sample
	for i, g := range h.seated {
		if g == nil {
			continue
		}
		slot, before := rules.Slot(i), &blank
		if g != entered {
			before = &h.decoder.occupants[slot].sample
		}
		if g == &h.self {
			dst = appendChanges(dst, slot, g.in.samples.at(step), before)
		} else {
			dst = appendChanges(dst, slot, g.feed.use(step, h.timing.outageSteps), before)
		}
		if press := ready(&g.in.presses, step); press != nil {
			dst = appendDataEntry(dst, entryPress, slot, press.data)
			h.spend(g, &g.in.presses, &h.local.landedPresses)
		}
	}
	for _, g := range h.remotes {
		if g.slot == rules.NoSlot {
			g.feed.skip(step)
		}
	}
	h.merger.record = h.mergeCommands(dst, step)
	return h.merger.record
}

// spend takes an action that has been merged off its queue.
func (h *host) spend(g *remote, q, landed *actions) {
	if g == &h.self {
		h.local.retire(q, landed, q.first+1)
	} else {
		q.first++
	}
}

func (h *host) mergeDepartures(dst []byte) []byte {
	for i := range h.decoder.occupants {
		slot, o, d := rules.Slot(i), &h.decoder.occupants[i], h.merger.leaving[i]
		if d.Cause == 0 && o.Standing == Away && h.seated[i] == nil && h.log.next-o.LeftAt >= h.timing.grace {
			h.remove(o.Peer, rules.Expired)
			d = h.merger.leaving[i]
		}
		switch {
		case d.Cause == 0:
		case d.Final:
			dst = append(appendEntry(dst, entryLeft, slot), byte(d.Cause))
		default:
			dst = append(appendEntry(dst, entryAway, slot), byte(d.Cause))
		}
		h.merger.leaving[i] = rules.Departure{}
	}
	return dst
}

// mergeCommands takes one command from each player in turn. It stops at the
// first that it cannot afford, so small ones never starve a large one.
func (h *host) mergeCommands(dst []byte, step rules.Step) []byte {
	m := &h.merger
	m.credit = min(m.mostCredit, m.credit+m.refill)
	for idle := 0; idle < rules.MaxSlots; m.turn = (m.turn + 1) % rules.MaxSlots {
		idle++
		g := h.seated[m.turn]
		if g == nil {
			continue
		}
		command := ready(&g.in.commands, step)
		if command == nil {
			continue
		}
		if sized(len(command.data)) > m.credit {
			break
		}
		m.credit -= sized(len(command.data))
		dst = appendDataEntry(dst, entryCommand, m.turn, command.data)
		h.spend(g, &g.in.commands, &h.local.landedCommands)
		idle = 0
	}
	return dst
}
