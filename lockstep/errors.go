package lockstep

import (
	"errors"
	"fmt"

	"github.com/coopkit/coopkit/rules"
)

// ErrHostLost says that the host left, or was silent for 10 seconds.
var ErrHostLost = errors.New("the host left or stopped answering")

// RemovedError says that the host took this player out of the run.
type RemovedError struct {
	Cause rules.Cause
}

func (e *RemovedError) Error() string {
	return fmt.Sprintf("the host removed this player: %v", e.Cause)
}

// BadInputError says that a confirmed step could not be read.
type BadInputError struct {
	Step rules.Step
	Err  error
}

func (e *BadInputError) Error() string { return fmt.Sprintf("confirmed step %d: %v", e.Step, e.Err) }
func (e *BadInputError) Unwrap() error { return e.Err }

// DesyncError is the report of states that differ.
type DesyncError struct {
	// Step is the first hashed step that differed, and Earliest the one after the last
	// that did not.
	Step, Earliest rules.Step
	// Hashes holds each peer's own hash at that step, in slot order. A peer
	// that did not answer in time is absent.
	Hashes []SlotHash
}

// SlotHash is one peer's hash.
type SlotHash struct {
	Slot rules.Slot
	Hash rules.Hash
	// Odd says that the hash is not the most common one. A tie sides with the
	// host, or else with the lowest slot.
	Odd bool
}

// Odd returns the slots whose hashes differ from most.
func (e *DesyncError) Odd() []rules.Slot {
	var odd []rules.Slot
	for _, h := range e.Hashes {
		if h.Odd {
			odd = append(odd, h.Slot)
		}
	}
	return odd
}

func (e *DesyncError) Error() string {
	if len(e.Odd()) == 0 {
		return fmt.Sprintf("this peer's state differs from the players' at step %d", e.Step)
	}
	return fmt.Sprintf("the players' states differ at step %d; odd slots: %v", e.Step, e.Odd())
}
