package demo

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFourBotsWinThoughTheirInputsAreLate(t *testing.T) {
	t.Parallel()
	tb := newTable(t, setup(t, 1, 4))
	tb.playRemotely(12, 8*minute)
	assert.Equal(t, Won, tb.Outcome)
	assert.InDelta(t, 5*minute, int(tb.Steps), minute)
	for _, upgraded := range eventsOf[Upgraded](tb) {
		assert.False(t, upgraded.Automatic)
	}
	assert.Less(t, len(tb.events), 400, "events are for what is rare")
}

func TestALoneBotLastsForMinutesAsAnyHero(t *testing.T) {
	t.Parallel()
	for seed := range uint64(5) {
		tb := newTable(t, allBots(setup(t, seed, 1)))
		tb.play(2 * minute)
		assert.Empty(t, tb.Outcome, tb.Catalog.Heroes[tb.Heroes[0].Kind].ID)
	}
}

func TestABotPlaysAtAPersonsPace(t *testing.T) {
	const seconds = 10
	tb, bot := newTable(t, setup(t, 1, 1)), NewBot(1)
	var last Held
	var changes int
	for range seconds * StepRate {
		move := bot.Play(tb.Game, 0)
		require.Equal(t, Move{Held: move.Held}, bot.Play(tb.Game, 0), "a second look repeats nothing")
		if move.Held != last {
			changes++
		}
		last = move.Held
		tb.play(1, tb.input(move))
	}
	assert.InDelta(t, 7, changes/seconds, 3)
}

func TestABotOnlyReadsTheGame(t *testing.T) {
	tb := horde(t)
	tb.gainLevels(1)
	before := tb.hash()
	assert.NotZero(t, NewBot(1).Play(tb.Game, 0).Held)
	assert.Zero(t, NewBot(1).Play(tb.Game, 9), "an empty slot has no move")
	assert.Equal(t, before, tb.hash())
}

func TestABotThinksBeforeItAnswersAndTriesAgain(t *testing.T) {
	tb, bot := emptyArena(t, 1), NewBot(1)
	tb.gainLevels(1)
	var answeredAt []int
	for step := 0; step < 5*StepRate; step += 7 {
		if answer := bot.Play(tb.Game, 0).Answer; answer != nil {
			assert.EqualValues(t, 1, answer.Offer)
			answeredAt = append(answeredAt, step)
		}
		tb.play(7)
	}
	require.GreaterOrEqual(t, len(answeredAt), 2)
	assert.InDelta(t, StepRate, answeredAt[0], 40)
}

func TestABotRevivesAFriendAndCollectsGems(t *testing.T) {
	tb := emptyArena(t, 2)
	tb.Heroes[1].hurt(maxDamage, nil)
	tb.Gems = []Gem{{Pos: at(-300, 100), XP: 1}}
	tb.playRemotely(25, 15*StepRate)
	assert.Len(t, eventsOf[Revived](tb), 1)
	assert.Empty(t, tb.Gems)
}

func TestABotFleesAndDashesWhenCornered(t *testing.T) {
	tb := emptyArena(t, 1)
	tb.place("ogre", at(40, 0), 100)
	move := NewBot(1).Play(tb.Game, 0)
	assert.Negative(t, move.Held.X)
	assert.Equal(t, ButtonDash, move.Pressed)
}
