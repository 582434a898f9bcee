package lockstep

import (
	"encoding/binary"
	"iter"
	"time"

	"github.com/coopkit/coopkit/rules"
)

// Horizon describes the local input that no simulated step holds yet. Guesses
// from two equal horizons are equal.
type Horizon struct {
	// From is the first step to guess, and Steps how many there are to guess:
	// those that have been sampled, and one for the input as it is now.
	From  rules.Step
	Steps int
	// Changes counts the changes of the local input.
	Changes uint64
}

// Horizon returns how far this peer can guess.
func (s *Session) Horizon() Horizon {
	if s.status != Running || s.Slot() == rules.NoSlot {
		return Horizon{From: s.simulated}
	}
	return Horizon{s.simulated, int(max(s.local.samples.next, s.simulated)-s.simulated) + 1, s.local.changes}
}

// HorizonAlpha says how far the horizon's last step has come at now, from 0 to 1.
func (s *Session) HorizonAlpha(now time.Duration) float64 {
	return s.timing.alpha(now - s.sampledFor)
}

// Guesses yields the horizon's steps as they will probably be confirmed: with
// the local player's own input, and the others holding what they last did. Each
// is valid until the next.
func (s *Session) Guesses() iter.Seq[rules.PlayerInputs] {
	return func(yield func(rules.PlayerInputs) bool) {
		local, horizon := &s.local, s.Horizon()
		press, command := local.presses.first, local.commands.first
		for i := range horizon.Steps {
			step := horizon.From + rules.Step(i)
			s.guess = s.guess[:0]
			for slot := range rules.Slot(s.Occupants()) {
				other := s.decoder.steady(slot)
				other.Answer = nil
				s.guess = append(s.guess, other)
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
			s.guessed = s.guessed[:0]
			for ; command < local.commands.next && local.commands.at(command).step <= step; command++ {
				s.guessed = append(s.guessed, local.commands.at(command).data)
			}
			in.Commands = orNil(s.guessed)
			s.guess[s.Slot()] = in
			if !yield(rules.PlayerInputs{Step: step, Inputs: s.guess}) {
				return
			}
		}
	}
}
