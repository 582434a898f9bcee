package bot

import (
	"fmt"
	"slices"
	"strings"

	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/rules"
)

// Round is a turn of the timed mode.
type Round struct {
	Change  string       `json:"change"`
	Number  uint32       `json:"number"`
	Step    rules.Step   `json:"step"`
	Players []rules.Slot `json:"players"`
	Reason  string       `json:"reason"`
	Ranking []Rank       `json:"ranking"`
}

// Rank is one player's result in a round.
type Rank struct {
	Place     int        `json:"place"`
	Slot      rules.Slot `json:"slot"`
	Slain     uint32     `json:"slain"`
	Completed bool       `json:"completed"`
	Points    uint32     `json:"points"`
	Total     uint32     `json:"total"`
}

func roundLine(e demo.RoundChanged, step rules.Step) Round {
	l := Round{
		Change: e.Change, Number: e.Number, Step: step, Reason: e.Reason.String(),
		Players: slices.AppendSeq([]rules.Slot{}, e.Players.All()), Ranking: []Rank{},
	}
	for _, r := range e.Ranking {
		l.Ranking = append(l.Ranking, Rank{r.Place, r.Slot, r.Slain, r.Finish > 0, r.Points, r.Total})
	}
	return l
}

func (l Round) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "step %d: round %d %s", l.Step, l.Number, l.Change)
	if l.Reason != "" {
		fmt.Fprintf(&text, " (%s)", l.Reason)
	}
	for _, r := range l.Ranking {
		fmt.Fprintf(&text, "; %d. slot %d +%d = %d", r.Place, r.Slot, r.Points, r.Total)
	}
	return text.String()
}

func (Round) event() string { return "round" }
