package demo

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheStickIsAnalogue(t *testing.T) {
	walked := func(held Held) int64 {
		tb := emptyArena(t, 1)
		tb.play(StepRate, tb.input(Move{Held: held}))
		return int64(tb.Heroes[0].Pos.Sub(arenaMiddle).Len())
	}
	full := walked(Held{X: StickMax})
	assert.EqualValues(t, 165*Pixel, full)
	assert.InEpsilon(t, full/2, walked(Held{Y: -StickMax / 2}), 0.01)
	assert.InEpsilon(t, full, walked(Held{StickMax, StickMax}), 0.02)
}

func TestWallsStopAHero(t *testing.T) {
	tb := emptyArena(t, 1)
	tb.play(12*StepRate, tb.input(Move{Held: Held{-StickMax, StickMax}, Pressed: ButtonDash}))
	assert.Equal(t, Vec{X: HeroRadius, Y: ArenaSize - HeroRadius}, tb.Heroes[0].Pos)
}

func TestADashPassesThroughHarmAndThenCoolsDown(t *testing.T) {
	tb := emptyArena(t, 1)
	h, dash := &tb.Heroes[0], tb.input(Move{Pressed: ButtonDash})
	tb.place("ogre", at(60, 0), 100)
	tb.play(1, dash)
	tb.play(dashShield)
	assert.Equal(t, at(130, 0), h.Pos)
	assert.Equal(t, h.MaxHealth, h.Health)

	tb.Enemies = nil
	tb.play(int(h.DashIn)-1, dash)
	assert.Equal(t, at(130, 0), h.Pos)
	tb.play(1, dash)
	assert.Positive(t, h.Dashing)
}

func TestATouchHurtsTwiceASecondLessArmor(t *testing.T) {
	tb := emptyArena(t, 2)
	tb.Heroes[1].gain(Bonus{Armor: 100})
	for _, h := range tb.Heroes {
		tb.place("slime", h.Pos, 100)
	}
	tb.play(StepRate)
	assert.EqualValues(t, 90-2*10, tb.Heroes[0].Health)
	assert.EqualValues(t, 90-2*5, tb.Heroes[1].Health)
}

func TestAFriendRevivesAFallenHero(t *testing.T) {
	tb := emptyArena(t, 2)
	fallen, friend := &tb.Heroes[0], &tb.Heroes[1]
	fallen.hurt(maxDamage, nil)
	fallen.gain(Bonus{Health: 10, Regen: 50})
	tb.play(2*regenInterval, tb.input(Move{Held: Held{X: StickMax}}))
	require.True(t, fallen.Down(), "nothing but a friend helps")
	assert.Equal(t, arenaMiddle, fallen.Pos)

	friend.Pos = at(50, 0)
	first := fallen.ReviveSteps()
	tb.play(int(first) - 1)
	require.True(t, fallen.Down())
	tb.play(1)
	assert.Equal(t, []Revived{{Slot: 0}}, eventsOf[Revived](tb))
	assert.Equal(t, fallen.MaxHealth/2, fallen.Health)

	tb.play(revivedShield)
	fallen.Health = 1
	tb.place("slime", fallen.Pos, 100)
	tb.play(1)
	assert.Equal(t, []Downed{{Slot: 0}}, eventsOf[Downed](tb))
	assert.Greater(t, fallen.ReviveSteps(), first)
}

func TestBonusesAddUpToALimit(t *testing.T) {
	tb := emptyArena(t, 1)
	h := &tb.Heroes[0]
	for range 3 {
		h.gain(Bonus{Health: 200, Regen: 1})
	}
	assert.EqualValues(t, 90+maxBonus, h.MaxHealth)
	assert.Equal(t, h.MaxHealth, h.Health)

	h.Health = 1
	tb.play(2 * regenInterval)
	assert.EqualValues(t, 1+2*3, h.Health)
}
