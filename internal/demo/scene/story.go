package scene

import (
	"fmt"

	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/rules"
)

// Notice tells the player of an event.
type Notice struct {
	// Kind chooses its sound and its place on the screen.
	Kind string `json:"kind"`
	Text string `json:"text"`
	// Caption goes above the text of a banner.
	Caption string `json:"caption,omitempty"`
}

// NoticeOf puts an event into words, unless it needs none.
func NoticeOf(event rules.Event, own rules.Slot) (Notice, bool) {
	switch e := event.(type) {
	case demo.WaveBegan:
		if e.Boss {
			return Notice{"boss", e.Name, "The last wave"}, true
		}
		return Notice{"wave", e.Name, fmt.Sprintf("Wave %d", e.Number)}, true
	case demo.LevelReached:
		return Notice{Kind: "level", Text: fmt.Sprintf("Level %d", e.Level)}, true
	case demo.Upgraded:
		if e.Automatic {
			return Notice{Kind: "upgrade", Text: e.Card.Name + " was chosen for you"}, true
		}
		return Notice{Kind: "upgrade", Text: "You took " + e.Card.Name}, true
	case demo.Downed:
		if e.Slot == own {
			return Notice{Kind: "downed", Text: "You have fallen"}, true
		}
		return Notice{Kind: "downed", Text: e.Name + " has fallen: stand close to revive them"}, true
	case demo.Revived:
		if e.Slot == own {
			return Notice{Kind: "revived", Text: "You are back on your feet"}, true
		}
		return Notice{Kind: "revived", Text: e.Name + " is back on their feet"}, true
	case demo.Left:
		if !e.Final {
			return Notice{Kind: "left", Text: e.Name + " is away"}, true
		}
		return Notice{Kind: "left", Text: e.Name + " has left"}, true
	case demo.Joined:
		if e.Returning {
			return Notice{Kind: "joined", Text: e.Name + " is back"}, e.Slot != own
		}
		return Notice{Kind: "joined", Text: e.Name + " has joined"}, e.Slot != own
	case demo.AttemptEnded:
		return Notice{Kind: e.Outcome, Text: titles[e.Outcome] + ". The run goes on from the first wave"}, true
	}
	return roundNotice(event, own)
}

var titles = map[string]string{demo.Won: "Victory", demo.Lost: "Overrun", demo.Finished: "Time is up", demo.Ranked: "The race is run"}

// Result is how a run went.
type Result struct {
	Outcome string `json:"outcome"`
	Title   string `json:"title"`
	Summary string `json:"summary"`
	// Scores are by slot.
	Scores []Score `json:"scores"`
	// Ranking takes their place in the timed mode.
	Ranking []Standing `json:"ranking"`
}

// Score is one hero's part in a result.
type Score struct {
	Kind  uint8  `json:"kind"`
	Kills uint32 `json:"kills"`
	Falls int32  `json:"falls"`
}

// ResultOf sums up a run that has ended.
func ResultOf(g *demo.Game) Result {
	if g.Settings.Mode == demo.Timed {
		return rankedResult(g)
	}
	a := &g.Attempt
	result := Result{
		Outcome: g.Outcome, Title: titles[g.Outcome],
		Summary: fmt.Sprintf("You held out for %s, to wave %d of %d and level %d.", Clock(a.Time), a.Wave+1, len(g.Catalog.Waves), a.Level),
	}
	if g.Outcome == demo.Won {
		result.Summary = fmt.Sprintf("You took the crown in %s, at level %d.", Clock(a.Time), a.Level)
	}
	for i := range g.Heroes {
		h := &g.Heroes[i]
		result.Scores = append(result.Scores, Score{h.Kind, h.Kills, h.Falls})
	}
	return result
}
