package demo

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// armed is a hero with one weapon, among slimes that do not walk.
func armed(t *testing.T, weapon string, slimes ...Vec) *table {
	tb := emptyArena(t, 1)
	tb.Heroes[0].Weapons[0] = Weapon{Kind: uint8(indexOf(tb.Catalog.Weapons, weapon)), Level: 1}
	tb.Catalog.Enemies[0].Speed = 0
	for _, pos := range slimes {
		tb.place("slime", pos, 1000)
	}
	return tb
}

func (tb *table) wounds() (wounds []int32) {
	for _, e := range tb.Enemies {
		wounds = append(wounds, e.MaxHealth-e.Health)
	}
	return wounds
}

func TestABoltAimsAtTheNearestAndPierces(t *testing.T) {
	tb := armed(t, "bow", at(-120, 0), at(0, 80), at(0, 140), at(0, 200))
	tb.play(StepRate / 2)
	assert.Equal(t, []int32{0, 14, 14, 0}, tb.wounds())
}

func TestBladesCutOnlyOnTheirCircle(t *testing.T) {
	tb := armed(t, "blades", at(0, 72), at(30, 0), at(-130, 0))
	tb.play(StepRate)
	assert.Positive(t, tb.wounds()[0])
	assert.Equal(t, []int32{0, 0}, tb.wounds()[1:])
}

func TestAnAuraHurtsAndSlows(t *testing.T) {
	tb := armed(t, "frost", at(90, 0), at(-200, 0))
	tb.Catalog.Enemies[0].Speed = 60 * Pixel
	tb.play(30)
	assert.Equal(t, []int32{10, 0}, tb.wounds())
	assert.InDelta(t, at(70, 0).X.Float(), tb.Enemies[0].Pos.X.Float(), 1)
	assert.Equal(t, at(-170, 0), tb.Enemies[1].Pos)
}

func TestANovaWaitsForACloseEnemyAndThrowsAllBack(t *testing.T) {
	tb := armed(t, "sunburst", at(130, 0))
	tb.play(StepRate)
	tb.place("slime", at(0, -50), 1000)
	tb.play(FlashSteps)
	assert.Equal(t, []int32{22, 22}, tb.wounds())
	assert.InDelta(t, at(130+44, 0).X.Float(), tb.Enemies[0].Pos.X.Float(), 2)
	assert.Len(t, tb.Flashes, 1)
	tb.play(1)
	assert.Empty(t, tb.Flashes)
}

func TestAChainJumpsBeyondItsRange(t *testing.T) {
	tb := armed(t, "lightning", at(150, 0), at(300, 0), at(450, 0), at(600, 0))
	tb.play(1)
	assert.Equal(t, []int32{15, 15, 15, 0}, tb.wounds())
}

func TestBonusesStrengthenWeapons(t *testing.T) {
	tb := armed(t, "lightning", at(300, 0))
	tb.Heroes[0].gain(Bonus{Damage: 100, Haste: 100, Area: 100})
	tb.play(StepRate)
	assert.Equal(t, []int32{2 * 2 * 15}, tb.wounds())
}

func TestAKillLeavesAGemForTheMagnet(t *testing.T) {
	tb := armed(t, "lightning")
	tb.place("boar", at(150, 0), 1)
	tb.play(StepRate)
	assert.EqualValues(t, 1, tb.Heroes[0].Kills)
	assert.Len(t, tb.Gems, 1)

	tb.Heroes[0].gain(Bonus{Magnet: 100})
	tb.play(StepRate)
	assert.Empty(t, tb.Gems)
	assert.EqualValues(t, 3, tb.Attempt.XP)
}

func TestAFullFloorLosesNoLoot(t *testing.T) {
	tb := emptyArena(t, 1)
	tb.Catalog.Enemies[0].HeartChance = 100
	for range maxGems + 50 {
		tb.place("slime", at(400, 0), 0)
	}
	tb.play(1)
	assert.Len(t, tb.Gems, maxGems)

	h := &tb.Heroes[0]
	h.Pos, h.Health, tb.Attempt.Level = at(400, 0), 1, maxLevel
	tb.play(StepRate)
	assert.EqualValues(t, maxGems+50, tb.Attempt.XP)
	assert.Equal(t, h.MaxHealth, h.Health, "hearts heal")
}
