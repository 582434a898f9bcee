package demo

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/rules"
)

func TestAnEnemyIsHarmlessWhileItRises(t *testing.T) {
	tb := emptyArena(t, 1)
	h := &tb.Heroes[0]
	tb.spawn(0, h.Pos)
	tb.play(RisingSteps - 1)
	assert.Equal(t, h.MaxHealth, h.Health)
	tb.play(1)
	assert.Less(t, h.Health, h.MaxHealth)
}

func TestAHordeDoesNotCollapseIntoAPoint(t *testing.T) {
	tb := emptyArena(t, 1)
	tb.Heroes[0].Shield = minute
	for range 60 {
		tb.place("slime", at(100, 0), 10)
	}
	tb.play(5 * StepRate)
	for i, e := range tb.Enemies {
		require.True(t, e.Pos.Within(120*Pixel, arenaMiddle), "all close in on the hero")
		for _, other := range tb.Enemies[:i] {
			require.False(t, e.Pos.Within(e.Radius, other.Pos))
		}
	}
}

func TestAChargeCanBeSidestepped(t *testing.T) {
	for _, dodge := range []Held{{}, {Y: StickMax}} {
		tb := emptyArena(t, 1)
		h, boar := &tb.Heroes[0], tb.place("boar", at(200, 0), 10)
		tb.play(StepRate/2, tb.input(Move{Held: dodge}))
		require.Equal(t, WindingUp, boar.Mode)
		tb.play(StepRate)
		assert.Less(t, boar.Pos.X, h.Pos.X)
		assert.Equal(t, dodge == Held{}, h.Health < h.MaxHealth)
	}
}

func TestAShooterKeepsItsDistance(t *testing.T) {
	tb := emptyArena(t, 1)
	h, imp := &tb.Heroes[0], tb.place("imp", at(300, 0), 10)
	tb.play(3 * StepRate)
	assert.InDelta(t, at(250, 0).X.Float(), imp.Pos.X.Float(), 2)
	assert.Equal(t, h.MaxHealth-tb.Catalog.kindOf(imp).Shoot.Damage, h.Health)
	assert.Empty(t, tb.Bullets)
}

func TestWavesFollowEachOtherToTheBoss(t *testing.T) {
	tb := emptyArena(t, 2)
	var untilBoss int
	for _, wave := range tb.Catalog.Waves {
		untilBoss += int(wave.Seconds) * StepRate
	}
	tb.play(untilBoss)
	require.Empty(t, tb.Enemies)
	tb.play(1)
	waves := eventsOf[WaveBegan](tb)
	require.Len(t, waves, len(tb.Catalog.Waves))
	assert.Equal(t, WaveBegan{Number: 8, Name: "The Hollow King", Boss: true}, waves[7])

	boss := &tb.Enemies[0]
	assert.Equal(t, tb.Attempt.Boss, boss.ID)
	assert.Equal(t, 2*tb.Catalog.kindOf(boss).Health, boss.Health)
	boss.Health = 0
	tb.play(1)
	assert.Equal(t, []rules.Ended{{Outcome: Won}}, eventsOf[rules.Ended](tb))
}

func TestWavesScaleWithTheTeam(t *testing.T) {
	for _, c := range []struct{ players, enemies, health int }{{1, 14, 12}, {3, 28, 18}} {
		tb := emptyArena(t, c.players)
		tb.Catalog.Waves[0].Spawns = []Spawn{{PerMinute: 600, Ambush: 4}}
		tb.play(StepRate)
		assert.Len(t, tb.Enemies, c.enemies)
		assert.EqualValues(t, c.health, tb.Enemies[0].Health)
	}
}

func TestNothingSpawnsOnAHeroInACorner(t *testing.T) {
	tb := emptyArena(t, 1)
	tb.Heroes[0].Pos = inArena(Vec{}, HeroRadius)
	tb.Catalog.Waves[0].Spawns = []Spawn{{Ambush: 40}}
	tb.play(1)
	require.Len(t, tb.Enemies, 40)
	for _, e := range tb.Enemies {
		assert.False(t, e.Pos.Within(300*Pixel, tb.Heroes[0].Pos))
	}
}
