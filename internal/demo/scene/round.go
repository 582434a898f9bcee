package scene

import (
	"fmt"

	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/round"
)

// Round is the timed mode's part of the HUD.
type Round struct {
	Title string `json:"title"`
	// Resting says that the run is between rounds, and Checking that the ready check is open.
	Resting  bool `json:"resting"`
	Checking bool `json:"checking"`
	// Urgent says that the round's time is nearly up.
	Urgent bool `json:"urgent"`
	// Story says how the last round went, or what the first is about.
	Story string `json:"story"`
	// Remark says what the player is waiting for, if anything.
	Remark string `json:"remark"`
	// Own is the local player's Standing.State, and is empty for a spectator.
	Own string `json:"own"`
	// Rows rank the round while it is played, and the run otherwise.
	Rows []Standing `json:"rows"`
}

// Standing is one player's row in a ranking.
type Standing struct {
	Slot  rules.Slot `json:"slot"`
	Kind  uint8      `json:"kind"`
	Place int        `json:"place"`
	// State is "out", "waiting", "ready", "playing" or "completed".
	State string `json:"state"`
	// RoundPlace and Feat are of the latest round: a time, or else the enemies slain.
	RoundPlace string `json:"roundPlace"`
	Feat       string `json:"feat"`
	Points     uint32 `json:"points"`
	Total      uint32 `json:"total"`
}

const urgentSteps = 10 * demo.StepRate

var roundEndings = map[round.Reason]string{
	round.StopCalled: "The round was stopped", round.CheckEmptied: "Everyone sat the round out",
	round.AllCompleted: "Everyone still in the race reached the goal", round.AllGone: "Nobody reached the goal", round.TimeUp: "Time is up",
}

// addRound turns the clock into the round's timer.
func (hud *HUD) addRound(g *demo.Game, slot rules.Slot) {
	c := &g.Contest
	left, running := c.Round.TimeLeft()
	r := &Round{
		Title: roundTitle(g), Resting: !running && g.Outcome == "", Checking: c.Round.Phase == round.Loading,
		Urgent: running && left <= urgentSteps,
		Story:  fmt.Sprintf("Be the first to slay %d enemies.", c.Race.Goal),
	}
	if c.Last != 0 {
		r.Story = roundEndings[c.Last] + "."
	}
	if g.Hero(slot) != nil {
		r.Own = stateOf(&c.Round, slot)
	}
	r.Remark = remarkFor(c, slot, r.Own)
	switch {
	case running:
		r.Rows = standings(g, g.Contest.RoundRanking())
	case g.Outcome != "": // the last round stays as it ended, until the report
		r.Rows, r.Remark, left = standings(g, g.Contest.RoundRanking()), "", c.Round.Timer.Next-min(g.Attempt.Time, c.Round.Timer.Next)
	default:
		r.Rows, left = standings(g, g.RunRanking()), c.Round.Timer.Next
	}
	hud.Round = r
	hud.Wave, hud.Time = r.Title, Clock(left+demo.StepRate-1)
}

func roundTitle(g *demo.Game) string {
	c := &g.Contest
	if g.Settings.Steps > 0 {
		return fmt.Sprintf("Round %d", c.Played+1)
	}
	return fmt.Sprintf("Round %d of %d", min(c.Played+1, uint32(c.Race.Rounds)), c.Race.Rounds)
}

func stateOf(r *round.Round, slot rules.Slot) string {
	switch status := r.Status(slot); {
	case status == round.NotInRound:
		return "out"
	case status == round.InLobby || r.Awaited.Has(slot):
		return "waiting"
	case status == round.InCheck:
		return "ready"
	default:
		return status.String()
	}
}

func remarkFor(c *demo.Contest, slot rules.Slot, own string) string {
	deadline, pressing := c.Deadline()
	switch r := &c.Round; {
	case own == "completed":
		return "You came " + ordinal(r.Completed.Place(slot)) + ". The others are still racing."
	case own == "out" && r.Phase == round.InGame:
		return "You are watching, and can play in the next round."
	case pressing:
		return fmt.Sprintf("Starts in %s, without those who are not ready.", Clock(deadline+demo.StepRate-1))
	case r.Phase != round.InGame:
		return "The round starts when everyone is ready."
	}
	return ""
}

func standings(g *demo.Game, ranking []demo.Rank) []Standing {
	var places [rules.MaxSlots]int
	for _, rank := range g.Contest.RoundRanking() {
		places[rank.Slot] = rank.Place
	}
	rows := make([]Standing, len(ranking))
	for i, rank := range ranking {
		row := &rows[i]
		*row = Standing{
			Slot: rank.Slot, Kind: g.Heroes[rank.Slot].Kind, Place: rank.Place,
			State: stateOf(&g.Contest.Round, rank.Slot), Points: rank.Points, Total: rank.Total,
		}
		if rank.Entered {
			row.RoundPlace, row.Feat = ordinal(places[rank.Slot]), fmt.Sprintf("%d/%d", rank.Slain, g.Contest.Race.Goal)
		}
		if rank.Finish > 0 {
			row.Feat = Clock(rank.Time)
		}
	}
	return rows
}

// ordinal is right up to the 20th, and so for every slot.
func ordinal(place int) string {
	if place <= 3 {
		return [...]string{"", "1st", "2nd", "3rd"}[place]
	}
	return fmt.Sprintf("%dth", place)
}

func roundNotice(event rules.Event, own rules.Slot) (Notice, bool) {
	switch e := event.(type) {
	case demo.Completed:
		if e.Slot == own {
			return Notice{"won", ordinal(e.Place) + " place", "Goal reached"}, true
		}
		return Notice{Kind: "revived", Text: e.Name + " came " + ordinal(e.Place)}, true
	case demo.RoundChanged:
		if e.Change == "started" {
			return Notice{"wave", "Go!", fmt.Sprintf("Round %d", e.Number)}, true
		}
	}
	return Notice{}, false
}

func rankedResult(g *demo.Game) Result {
	summary := fmt.Sprintf("The ranking after %d rounds.", g.Contest.Played)
	if g.Contest.Played == 1 {
		summary = "The ranking after one round."
	}
	return Result{Outcome: g.Outcome, Title: titles[g.Outcome], Summary: summary, Ranking: standings(g, g.RunRanking())}
}
