package rules

import "fmt"

// Slot is a player's place in a run, from 0. A departure shifts no other slot.
type Slot uint16 // not a byte, or a []Slot would turn into base64 in JSON

// MaxSlots is the most players that any run has.
const MaxSlots = 16

// NoSlot is the slot of a spectator. It indexes nothing.
const NoSlot Slot = 1<<16 - 1

// Step numbers the steps of a run from 0. Said of a state, it counts the steps
// simulated: step 0 turns state 0 into state 1.
type Step uint32

// PlayerInputs is one step. Apply Left first, then Joined, then Inputs.
type PlayerInputs struct {
	Step Step
	// Host is the slot of the player who confirmed the step: 0 until a migration. It is
	// [NoSlot] for a dedicated host, and while a successor has yet to enter the run. Every
	// peer sees the same value, so the rules may depend on it.
	Host Slot
	// Left lists who leaves the run on this step.
	Left []Departure
	// Joined lists who enters the run on this step, under [Rejoin] or [LateJoin], or as a save is resumed.
	// A new player has the next slot, or that of one whose departure was final.
	Joined []Player
	// Inputs[i] belongs to slot i.
	Inputs []Input

	// asked is nil unless the step is predicted.
	asked *bool
}

// Predicted reports whether the step is a guess, played on a copy for the screen alone. A heavy
// game may then advance only what the players steer, and leave the world as it was last confirmed.
//
// Asking has the kit predict afresh after each confirmed step, so it pays only if most of the work is left out.
func (p PlayerInputs) Predicted() bool {
	if p.asked != nil {
		*p.asked = true
	}
	return p.asked != nil
}

// AsPredicted returns the step marked as a guess. Its Predicted sets asked, which must not be nil.
func (p PlayerInputs) AsPredicted(asked *bool) PlayerInputs {
	p.asked = asked
	return p
}

// Input is one player's part of a step. Held, Answer and Commands have passed
// the codecs of the [Spec], so [Codec.Read] reads them without error.
type Input struct {
	// Missing says that nobody supplied this input: the player has left, is a
	// bot, or under [CarryOn] has been silent for a quarter of a second. Held
	// and Answer are then empty.
	Missing bool
	// Held is the state of sticks and held keys, or empty if nothing is held.
	Held []byte
	// Pressed has one bit for each button. A press lands on exactly one step, so a button
	// that is pressed twice takes two steps.
	Pressed uint32
	// Answer rides every step until it is settled, and a few steps beyond.
	Answer []byte
	// Paused says that the player holds the pause. Steps go on all the same:
	// it is for Step to stand still.
	Paused bool
	// Commands each land on exactly one step, in the order they were given.
	Commands [][]byte
}

// Paused reports whether any player holds the pause.
func (p PlayerInputs) Paused() bool {
	for i := range p.Inputs {
		if p.Inputs[i].Paused {
			return true
		}
	}
	return false
}

// Solo makes a step of one player, for running a game with no network.
func Solo(step Step, in Input) PlayerInputs {
	return PlayerInputs{Step: step, Inputs: []Input{in}}
}

// Departure is a player leaving the run.
type Departure struct {
	Slot Slot
	// Final says that the player will not be back. A departure that is not is
	// followed by the player's return, or by one that is, though a kept slot may wait for ever.
	Final bool
	Cause Cause
}

// Cause is why a player left.
type Cause uint8

// The values travel on the wire.
const (
	// Quit is a goodbye or a closed link.
	Quit Cause = iota + 1
	// Stalled is the drop rule: the player held up the others for too long.
	Stalled
	// Unreadable is input that failed its codec or the wire format.
	Unreadable
	// NotReady is a player who refused the plan, or did not answer it in time.
	NotReady
	// Kicked is a player whom the host put out.
	Kicked
	// Expired is a player who did not come back within the grace period, or whose kept slot was freed.
	Expired
	// Desynced is a player whose state kept diverging, under [Healing].
	Desynced
)

func (c Cause) String() string {
	switch c {
	case Quit:
		return "quit"
	case Stalled:
		return "stalled"
	case Unreadable:
		return "unreadable input"
	case NotReady:
		return "not ready"
	case Kicked:
		return "kicked"
	case Expired:
		return "away for too long"
	case Desynced:
		return "out of sync"
	}
	return fmt.Sprintf("cause %d", uint8(c))
}
