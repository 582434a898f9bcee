package demo

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/rules"
)

func (tb *table) gainLevels(n int) {
	for range n {
		tb.Attempt.XP = tb.XPNeeded()
		tb.play(1)
	}
}

func (tb *table) answer(offer uint32, option uint8) rules.Input {
	return tb.input(Move{Answer: &Answer{Offer: offer, Option: option}})
}

func TestOneHerosGemLevelsUpTheTeam(t *testing.T) {
	tb := emptyArena(t, 2)
	tb.Gems = []Gem{{Pos: tb.Heroes[0].Pos, XP: tb.XPNeeded() + 1}}
	tb.play(1)
	assert.Equal(t, []LevelReached{{2}}, eventsOf[LevelReached](tb))
	assert.EqualValues(t, 1, tb.Attempt.XP)
	assert.Len(t, eventsOf[Offered](tb), 2)

	tb.play(1, tb.input(Move{Held: Held{X: StickMax}}), tb.answer(1, 2))
	assert.True(t, Rules{}.Choosing(tb.Game, 0))
	assert.NotEqual(t, arenaMiddle, tb.Heroes[0].Pos, "the world does not wait")
	assert.False(t, Rules{}.Choosing(tb.Game, 1))
	assert.Equal(t, []Upgraded{{Slot: 1, Card: eventsOf[Offered](tb)[1].Cards[2]}}, eventsOf[Upgraded](tb))
}

func TestAStaleAnswerDoesNotTakeTheNextOffer(t *testing.T) {
	tb := emptyArena(t, 1)
	tb.gainLevels(2)
	first, second := tb.answer(1, 0), tb.answer(2, 1)
	require.False(t, Rules{}.Settled(tb.Game, 0, first.Answer))

	tb.play(1, first)
	assert.True(t, Rules{}.Settled(tb.Game, 0, first.Answer))
	tb.play(10, first)
	assert.Len(t, eventsOf[Upgraded](tb), 1)
	require.True(t, Rules{}.Choosing(tb.Game, 0))

	tb.play(10, second)
	assert.Len(t, eventsOf[Upgraded](tb), 2)
	assert.True(t, Rules{}.Settled(tb.Game, 0, second.Answer))
}

func TestAnIgnoredOfferTakesItself(t *testing.T) {
	tb := emptyArena(t, 1)
	tb.gainLevels(1)
	tb.play(OfferSteps - 1)
	require.Empty(t, eventsOf[Upgraded](tb))
	tb.play(1)
	assert.Equal(t, []Upgraded{{Card: eventsOf[Offered](tb)[0].Cards[0], Automatic: true}}, eventsOf[Upgraded](tb))
	assert.EqualValues(t, 1, tb.Heroes[0].Weapons[0].Level)
}

func TestAnOfferWaitsOutAPauseAndCanBeAnsweredInIt(t *testing.T) {
	tb := emptyArena(t, 2)
	tb.gainLevels(1)
	tb.play(2*OfferSteps, rules.Input{Paused: true}, tb.answer(1, 0))
	assert.True(t, Rules{}.Choosing(tb.Game, 0))
	assert.False(t, Rules{}.Choosing(tb.Game, 1))
}

func TestOffersStayFullAndWithinLimitsToTheLastLevel(t *testing.T) {
	tb := emptyArena(t, 1)
	h := &tb.Heroes[0]
	tb.gainLevels(maxLevel + 5)
	for h.Offer.Open() {
		o := h.Offer.Options
		require.True(t, o[0] != o[1] && o[1] != o[2] && o[0] != o[2], "%v", o)
		tb.play(1, tb.answer(h.Offer.Number, 0))
	}
	assert.EqualValues(t, maxLevel-1, h.Offer.Number)
	for _, w := range h.Weapons {
		assert.Len(t, tb.Catalog.Weapons[w.Kind].Levels, int(w.Level))
	}
	for i, upgrade := range tb.Catalog.Upgrades {
		if upgrade.Limit > 0 {
			assert.LessOrEqual(t, int32(h.Ranks[i]), upgrade.Limit)
		}
	}
	assert.Positive(t, h.Bonus.Damage)
}
