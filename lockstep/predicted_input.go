package lockstep

import (
	"encoding/binary"
	"iter"

	"github.com/coopkit/coopkit/rules"
)

// horizon describes the local input that no simulated step holds yet. Predictions
// from two equal horizons are equal.
type horizon struct {
	// from is the first step to predict, and steps how many there are: those
	// that have been sampled, and one for the input as it is now.
	from  rules.Step
	steps int
	// changes counts the changes of the local input.
	changes uint64
}

func (s *core) horizon() horizon {
	if s.phase != Running || s.slot() == rules.NoSlot {
		return horizon{from: s.simulated}
	}
	return horizon{s.simulated, int(max(s.local.samples.next, s.simulated)-s.simulated) + 1, s.local.changes}
}

// predictedInput backs the last step that was predicted.
type predictedInput struct {
	inputs   []rules.Input
	commands [][]byte
}

// steps yields the horizon's steps as they will probably be confirmed: with the local player's
// own input, and the others holding what they last did. Each is valid until the next.
func (p *predictedInput) steps(s *core) iter.Seq[rules.PlayerInputs] {
	return func(yield func(rules.PlayerInputs) bool) {
		local, horizon := &s.local, s.horizon()
		press, command := local.presses.first, local.commands.first
		for i := range horizon.steps {
			step := horizon.from + rules.Step(i)
			p.inputs = p.inputs[:0]
			for slot := range s.decoder.roster().Len() {
				other := s.decoder.steady(slot)
				other.Answer = nil
				p.inputs = append(p.inputs, other)
			}

			own := &local.now
			if step >= local.samples.first && step < local.samples.next {
				own = local.samples.at(step)
			}
			in := rules.Input{Held: orNil(own.held), Answer: orNil(own.answer), Paused: own.paused}
			if press < local.presses.next && local.presses.at(press).step <= step {
				in.Pressed = binary.LittleEndian.Uint32(local.presses.at(press).data)
				press++
			}
			p.commands = p.commands[:0]
			for ; command < local.commands.next && local.commands.at(command).step <= step; command++ {
				p.commands = append(p.commands, local.commands.at(command).data)
			}
			in.Commands = orNil(p.commands)
			p.inputs[s.slot()] = in
			if !yield(rules.PlayerInputs{Step: step, Inputs: p.inputs}) {
				return
			}
		}
	}
}
