package round

import "strings"

// Reason is why a round is over. Each is one bit, so [Round.Off] holds several.
type Reason uint8

// Of the ends that fall on one step, the first in this list is the reason.
const (
	// StopCalled is an explicit [Round.Stop].
	StopCalled Reason = 1 << iota
	// CheckEmptied is nobody being left while loading.
	CheckEmptied
	// AllCompleted is somebody having completed, and nobody still playing.
	AllCompleted
	// AllGone is every active player having left the round or the run.
	AllGone
	// TimeUp is the timer running out.
	TimeUp
)

// first is the lowest bit.
func (r Reason) first() Reason { return r & -r }

// String names the reasons as their constants do, such as "timeUp".
func (r Reason) String() string {
	var names []string
	for bit, name := range [...]string{"stopCalled", "checkEmptied", "allCompleted", "allGone", "timeUp"} {
		if r&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, "|")
}
