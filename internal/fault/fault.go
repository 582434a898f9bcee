// Package fault lets the client's machines say what kind of failure an error is, where its
// type does not. Package coop turns the kinds into reasons.
package fault

// Kind is what a failure means for the player.
type Kind uint8

const (
	// Content is content or a match that did not load, or that the game could not start from.
	Content Kind = iota + 1
	// BadInput is input that fails its codec or its limit.
	BadInput
	// Bug is a fault in the game's code.
	Bug
	// Removed is a run or a room that has gone on without this player.
	Removed
	// HostLost is a host that is gone.
	HostLost
	// Unreachable is one that may only seem so.
	Unreachable
)

// Error is an error with its kind.
type Error struct {
	Kind Kind
	Err  error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Wrap gives an error this kind.
func (k Kind) Wrap(err error) error { return &Error{k, err} }
