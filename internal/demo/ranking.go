package demo

import (
	"cmp"
	"slices"
	"sort"

	"github.com/coopkit/coopkit/rules"
)

// goalPoints are what reaching the goal earns, beside the points for the place.
const goalPoints = 2

// Score is one player's part in the latest round, and in the run.
type Score struct {
	// Entered says that the player began the round, and has not given it up.
	Entered bool
	Slain   uint32
	// Finish counts from 1 among those who reached the goal, and Time says when.
	Finish uint8
	Time   rules.Step
	// Points are the round's, once it has ended, and Total the run's.
	Points, Total uint32
}

// Rank is one row of a ranking. Players who tie share a place.
type Rank struct {
	Slot  rules.Slot
	Place int
	Score
}

// RoundRanking ranks the latest round, as far as it has come: those who reached
// the goal in their order, and then the rest by enemies slain.
func (c *Contest) RoundRanking() []Rank {
	return c.rank(
		func(slot rules.Slot) bool { return c.Scores[slot].Entered },
		// Only a finisher has slain as many as the goal.
		func(a, b Score) int { return cmp.Or(cmp.Compare(b.Slain, a.Slain), cmp.Compare(a.Finish, b.Finish)) })
}

// RunRanking ranks by total points all who are here, or have any.
func (g *Game) RunRanking() []Rank {
	return g.Contest.rank(
		func(slot rules.Slot) bool { return g.Hero(slot) != nil || g.Contest.Scores[slot].Total > 0 },
		func(a, b Score) int { return cmp.Compare(b.Total, a.Total) })
}

func (c *Contest) rank(listed func(rules.Slot) bool, compare func(a, b Score) int) (ranking []Rank) {
	for slot := range rules.Slot(rules.MaxSlots) {
		if listed(slot) {
			ranking = append(ranking, Rank{Slot: slot, Score: c.Scores[slot]})
		}
	}
	sort.SliceStable(ranking, func(i, j int) bool { return compare(ranking[i].Score, ranking[j].Score) < 0 })
	for i := range ranking {
		ranking[i].Place = 1 + slices.IndexFunc(ranking, func(r Rank) bool { return compare(r.Score, ranking[i].Score) == 0 })
	}
	return ranking
}

// award gives the last place one point, and each better place one more.
func (c *Contest) award() {
	ranking := c.RoundRanking()
	for _, row := range ranking {
		score := &c.Scores[row.Slot]
		score.Points = uint32(len(ranking) - row.Place + 1)
		if score.Finish > 0 {
			score.Points += goalPoints
		}
		score.Total += score.Points
	}
}

// forfeit takes a player out of the round's ranking, unless it has finished.
func (c *Contest) forfeit(slot rules.Slot) {
	if score := &c.Scores[slot]; score.Finish == 0 {
		*score = Score{Total: score.Total}
	}
}
