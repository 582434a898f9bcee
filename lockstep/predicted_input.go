package lockstep

import (
	"encoding/binary"
	"slices"

	"github.com/coopkit/coopkit/rules"
)

// horizon counts the steps that can be predicted: those that have been sampled, and one for the
// input as it is now.
func (s *core) horizon() int {
	if s.phase != Running || s.slot() == rules.NoSlot {
		return 0
	}
	return int(max(s.local.samples.next, s.simulated)-s.simulated) + 1
}

// predictedInput backs the last step that was predicted.
type predictedInput struct {
	inputs []rules.Input
	// slots are the local players', and own and commands their input.
	slots    []rules.Slot
	own      [rules.MaxLocalPlayers]rules.Input
	commands [rules.MaxLocalPlayers][][]byte
}

// cursor is how far a timeline has come in the local presses and commands. Each timeline has
// its own, since one that has guessed an action too early must not play it again.
type cursor struct{ press, command actionID }

// guess returns one of the horizon's steps as it will probably be confirmed: with the local players'
// own input, and the others holding what they last did. It is valid until the next.
func (p *predictedInput) guess(s *core, step rules.Step, at *cursor) rules.PlayerInputs {
	p.inputs = p.inputs[:0]
	for slot := range s.decoder.roster().Len() {
		other := s.decoder.steady(slot)
		other.Answer = nil
		p.inputs = append(p.inputs, other)
	}
	for i, in := range p.local(s, step, at) {
		p.inputs[p.slots[i]] = in
	}
	return rules.PlayerInputs{Step: step, Host: s.decoder.host, Inputs: p.inputs}
}

// local returns the input of each local player.
func (p *predictedInput) local(s *core, step rules.Step, at *cursor) []rules.Input {
	l, sampled := &s.local, &s.local.now
	if step >= l.samples.first && step < l.samples.next {
		sampled = l.samples.at(step)
	}
	p.slots = s.decoder.roster().appendSlots(p.slots[:0], s.config.Self)
	for i := range p.own {
		c := sampled.of(rules.LocalIndex(i))
		p.own[i] = rules.Input{Held: orNil(c.held), Answer: orNil(c.answer), Paused: sampled.paused && i == 0}
		p.commands[i] = p.commands[i][:0]
	}
	at.press, at.command = max(at.press, l.presses.first), max(at.command, l.commands.first)
	for ; at.press < l.presses.next; at.press++ {
		press := l.presses.at(at.press)
		if press.step > step || p.own[press.player].Pressed != 0 {
			break
		}
		p.own[press.player].Pressed = binary.LittleEndian.Uint32(press.data)
	}
	for ; at.command < l.commands.next && l.commands.at(at.command).step <= step; at.command++ {
		command := l.commands.at(at.command)
		p.commands[command.player] = append(p.commands[command.player], command.data)
		p.own[command.player].Commands = orNil(p.commands[command.player])
	}
	return p.own[:len(p.slots)]
}

// hasCommands reports whether the last step that was guessed has any.
func (p *predictedInput) hasCommands() bool {
	return slices.ContainsFunc(p.own[:len(p.slots)], func(in rules.Input) bool { return in.Commands != nil })
}

// appendInputs tells a guess from the truth, on a step on which nobody leaves or joins.
func appendInputs(dst []byte, step rules.PlayerInputs) []byte {
	dst = appendSlot(dst, step.Host)
	for _, in := range step.Inputs {
		dst = appendInput(dst, in)
	}
	return dst
}

func appendInput(dst []byte, in rules.Input) []byte {
	dst = appendFlag(appendFlag(dst, in.Missing), in.Paused)
	dst = appendBytes(appendBytes(dst, in.Held), in.Answer)
	dst = appendNumber(appendNumber(dst, in.Pressed), uint32(len(in.Commands)))
	for _, command := range in.Commands {
		dst = appendBytes(dst, command)
	}
	return dst
}
