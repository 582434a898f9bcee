package bot

import (
	"fmt"

	"github.com/coopkit/coopkit/rules"
)

// Searching is the progress of a search for a match.
type Searching struct {
	Seconds int `json:"seconds"`
	Found   int `json:"found"`
	Players int `json:"players"`
}

func (l Searching) String() string {
	return fmt.Sprintf("searching for %d s: %d of %d players", l.Seconds, l.Found, l.Players)
}

// Matched is a search finding a match.
type Matched struct {
	Team    rules.Team `json:"team"`
	Running bool       `json:"running"`
}

func (l Matched) String() string {
	if l.Running {
		return "found an open slot in a run under way"
	}
	return "found a match"
}

func (Searching) event() string { return "searching" }
func (Matched) event() string   { return "matched" }
