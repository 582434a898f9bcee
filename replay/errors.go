package replay

import (
	"errors"
	"fmt"

	"github.com/coopkit/coopkit/rules"
)

// What can be wrong with a file. Errors wrap these, and say more.
var (
	ErrNotReplay = errors.New("this is not a replay")
	ErrFormat    = errors.New("the replay is of another format version")
	ErrDamaged   = errors.New("the replay is damaged")
	ErrCutOff    = errors.New("the replay is cut off")
	ErrGame      = errors.New("the replay is of another game")
	ErrVersion   = errors.New("the replay is of another version of the game")
	ErrContent   = errors.New("the replay was made with other content")
)

var errUnreadable = errors.New("a chunk is unreadable")

// isOutdated reports whether an error says that a replay is of this game, as it once was.
func isOutdated(err error) bool { return errors.Is(err, ErrVersion) || errors.Is(err, ErrContent) }

// MismatchError says that the state here is not the one that was recorded.
type MismatchError struct {
	Step rules.Step
	// Recorded and Simulated are the run's hashes there. One is zero if the run
	// ended on that step on the other side only.
	Recorded, Simulated rules.Hash
}

func (e *MismatchError) Error() string {
	return fmt.Sprintf("at step %d the replay has hash %v, and this simulation %v", e.Step, e.Recorded, e.Simulated)
}
