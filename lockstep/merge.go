package lockstep

import "github.com/coopkit/coopkit/rules"

// merger makes the host's confirmed steps out of the players' input.
type merger struct {
	// inputs is nil at the slots that have no player.
	inputs [rules.MaxSlots]*input
	// feeds is nil at the host's own slot too.
	feeds     [rules.MaxSlots]*feed
	repeatFor rules.Step
	// last holds each player's sample in the step before.
	last [rules.MaxSlots]sample
	// leaving holds the causes of the departures that no step has yet.
	leaving [rules.MaxSlots]rules.Cause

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
	room := maxRecord - spec.MaxPlayers*playerRoom(spec)
	most := min(room, max(refill, sized(spec.Command.MaxSize())))
	return merger{repeatFor: t.outageSteps, credit: most, refill: refill, mostCredit: most}
}

func (m *merger) depart(slot rules.Slot, cause rules.Cause) {
	m.inputs[slot], m.leaving[slot] = nil, cause
}

// merge appends the record of a step, for which the host has sampled.
func (m *merger) merge(dst []byte, step rules.Step) []byte {
	for i, in := range m.inputs {
		slot := rules.Slot(i)
		if cause := m.leaving[slot]; cause != 0 {
			dst = append(appendEntry(dst, entryLeft, slot), byte(cause))
			m.leaving[slot] = 0
		}
		if in == nil {
			continue
		}
		var s *sample
		if f := m.feeds[slot]; f != nil {
			s = f.use(step, m.repeatFor)
		} else {
			s = in.samples.at(step)
		}
		dst = appendChanges(dst, slot, s, &m.last[slot])
		m.last[slot].set(s)
		if press := ready(&in.presses, step); press != nil {
			dst = appendDataEntry(dst, entryPress, slot, press.data)
			in.presses.first++
		}
	}
	return m.mergeCommands(dst, step)
}

// mergeCommands takes one command from each player in turn. It stops at the
// first that it cannot afford, so small ones never starve a large one.
func (m *merger) mergeCommands(dst []byte, step rules.Step) []byte {
	m.credit = min(m.mostCredit, m.credit+m.refill)
	for idle := 0; idle < rules.MaxSlots; m.turn = (m.turn + 1) % rules.MaxSlots {
		idle++
		in := m.inputs[m.turn]
		if in == nil {
			continue
		}
		command := ready(&in.commands, step)
		if command == nil {
			continue
		}
		if sized(len(command.data)) > m.credit {
			break
		}
		m.credit -= sized(len(command.data))
		dst = appendDataEntry(dst, entryCommand, m.turn, command.data)
		in.commands.first++
		idle = 0
	}
	return dst
}
