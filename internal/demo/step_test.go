package demo

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/fixed"
)

func TestAPauseStopsTheWorld(t *testing.T) {
	s := setup(t, 1, 2)
	s.Players[1].Bot = true
	tb := newTable(t, s)
	tb.play(5 * StepRate)
	var before Game
	copyGame(&before, tb.Game)

	paused := tb.input(Move{Held: Held{X: StickMax}, Pressed: ButtonDash})
	paused.Paused = true
	tb.play(100, paused)
	before.Steps, before.Paused = before.Steps+100, true
	assert.Equal(t, tb.state.Hash(&before), tb.hash())

	tb.play(1)
	assert.Equal(t, before.Attempt.Time+1, tb.Attempt.Time)
}

func TestAPlayerWhoLeavesVanishes(t *testing.T) {
	tb := emptyArena(t, 2)
	tb.gainLevels(1)
	slime := tb.place("slime", at(280, 0), 10)
	tb.leave(1)
	tb.leave(1)
	tb.play(30)
	assert.Equal(t, []Left{{Slot: 1, Final: true}}, eventsOf[Left](tb))
	assert.Nil(t, tb.Hero(1))
	assert.False(t, Rules{}.Choosing(tb.Game, 1))
	assert.Less(t, slime.Pos.X, at(280, 0).X, "it turns to the hero who stayed")
	assert.Empty(t, tb.Outcome)

	tb.leave(0)
	assert.Equal(t, Lost, tb.Outcome)
}

func TestHeroesWhoStandStillLose(t *testing.T) {
	for _, players := range []int{1, 4} {
		tb := newTable(t, setup(t, 1, players))
		for tb.Outcome == "" && tb.Steps < 4*minute {
			tb.play(1)
		}
		last := tb.hash()
		tb.play(1)
		assert.Equal(t, []rules.Ended{{Outcome: Lost}}, eventsOf[rules.Ended](tb))
		assert.Equal(t, last, tb.hash(), "nothing happens after the end")
	}
}

func TestFixedStepsOutlastWinsLossesAndPauses(t *testing.T) {
	tb := emptyArena(t, 2)
	tb.Settings.Steps = 50

	tb.gainLevels(1)
	tb.Heroes[0].Health, tb.Heroes[1].Health = 0, 0
	tb.play(1)
	tb.Attempt.Boss = tb.place("king", at(0, 400), 0).ID
	tb.play(1)
	assert.Equal(t, []AttemptEnded{{Lost}, {Won}}, eventsOf[AttemptEnded](tb))
	assert.Equal(t, Attempt{Number: 3, Level: 1}, tb.Attempt)
	assert.True(t, tb.Heroes[0].Standing())
	assert.Empty(t, tb.Gems)

	tb.gainLevels(1)
	assert.EqualValues(t, 2, tb.Heroes[0].Offer.Number, "an answer from an earlier attempt must not fit")

	tb.play(49-int(tb.Steps), rules.Input{Paused: true})
	require.Empty(t, eventsOf[rules.Ended](tb))
	tb.play(1, rules.Input{Paused: true})
	assert.Equal(t, []rules.Ended{{Outcome: Finished}}, eventsOf[rules.Ended](tb))
}

func TestFixedStepsOutlastThePlayers(t *testing.T) {
	s := setup(t, 1, 1)
	s.Settings = Settings{Steps: 200}.Encode()
	tb := newTable(t, s)
	tb.leave(0)
	tb.play(198)
	require.Empty(t, tb.Outcome)
	tb.play(1)
	assert.Equal(t, Finished, tb.Outcome)
	assert.Empty(t, eventsOf[AttemptEnded](tb))
}

// horde is four fully armed heroes amid 300 enemies, none of whom will die.
func horde(t require.TestingT) *table {
	tb := newTable(t, allBots(setup(t, 1, 4)))
	tb.Catalog.Waves[0].Spawns = nil
	for i := range tb.Heroes {
		h := &tb.Heroes[i]
		h.Health, h.MaxHealth = maxHealth, maxHealth
		for hand := range h.Weapons {
			h.Weapons[hand] = Weapon{Kind: uint8((i + hand) % len(tb.Catalog.Weapons)), Level: 5}
		}
	}
	kinds := []string{"slime", "slime", "slime", "slime", "bat", "bat", "bat", "boar", "imp", "ogre"}
	for i := range 300 {
		pos := arenaMiddle.Add(fixed.Polar(tb.Rand.Uniform(100*Pixel, 400*Pixel), anyAngle(&tb.Rand)))
		tb.place(kinds[i%len(kinds)], pos, maxHealth)
	}
	tb.play(2 * StepRate)
	return tb
}

// replayer returns a function that plays a second from the same start each time.
func replayer(tb *table) func() {
	var g Game
	var out rules.Events
	in := rules.PlayerInputs{Inputs: make([]rules.Input, len(tb.Heroes))}
	return func() {
		copyGame(&g, tb.Game)
		for range StepRate {
			Rules{}.Step(&g, in, &out)
		}
	}
}

func TestStepAndCopyDoNotAllocate(t *testing.T) {
	assert.Zero(t, testing.AllocsPerRun(5, replayer(horde(t))))
}

func BenchmarkStep(b *testing.B) {
	playSecond := replayer(horde(b))
	playSecond()
	b.ReportAllocs()
	for b.Loop() {
		playSecond()
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*StepRate), "ns/step")
}

func BenchmarkCopy(b *testing.B) {
	tb := horde(b)
	var g Game
	b.ReportAllocs()
	for b.Loop() {
		tb.state.Copy(&g, tb.Game)
	}
}

func BenchmarkHash(b *testing.B) {
	tb := horde(b)
	for b.Loop() {
		tb.hash()
	}
}
