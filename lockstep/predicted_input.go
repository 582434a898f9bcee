package lockstep

import (
	"encoding/binary"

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
	inputs   []rules.Input
	commands [][]byte
}

// cursor is how far a timeline has come in the local presses and commands. Each timeline has
// its own, since one that has guessed an action too early must not play it again.
type cursor struct{ press, command actionID }

// guess returns one of the horizon's steps as it will probably be confirmed: with the local player's
// own input, and the others holding what they last did. It is valid until the next.
func (p *predictedInput) guess(s *core, step rules.Step, at *cursor) rules.PlayerInputs {
	p.inputs = p.inputs[:0]
	for slot := range s.decoder.roster().Len() {
		other := s.decoder.steady(slot)
		other.Answer = nil
		p.inputs = append(p.inputs, other)
	}
	p.inputs[s.slot()] = p.own(&s.local, step, at)
	return rules.PlayerInputs{Step: step, Host: s.decoder.host, Inputs: p.inputs}
}

func (p *predictedInput) own(local *Input, step rules.Step, at *cursor) rules.Input {
	own := &local.now
	if step >= local.samples.first && step < local.samples.next {
		own = local.samples.at(step)
	}
	in := rules.Input{Held: orNil(own.held), Answer: orNil(own.answer), Paused: own.paused}
	at.press, at.command = max(at.press, local.presses.first), max(at.command, local.commands.first)
	if at.press < local.presses.next && local.presses.at(at.press).step <= step {
		in.Pressed = binary.LittleEndian.Uint32(local.presses.at(at.press).data)
		at.press++
	}
	p.commands = p.commands[:0]
	for ; at.command < local.commands.next && local.commands.at(at.command).step <= step; at.command++ {
		p.commands = append(p.commands, local.commands.at(at.command).data)
	}
	in.Commands = orNil(p.commands)
	return in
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
