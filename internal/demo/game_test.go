package demo

import (
	"fmt"
	"hash/crc32"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// midRun is a table of bots that has jumped to a late wave, so that every kind
// of entity turns up.
func midRun(t *testing.T, seed uint64, players int) *table {
	tb := newTable(t, allBots(setup(t, seed, players)))
	tb.beginWave(6, nil)
	tb.Attempt.XP = 3000
	return tb
}

func TestSavingAndCopyingChangeNothing(t *testing.T) {
	straight, handedOn := midRun(t, 7, 5), midRun(t, 7, 5)
	spare := new(Game)
	for round := range 30 {
		if round%3 == 1 {
			saved, err := handedOn.state.Save(handedOn.Game)
			require.NoError(t, err)
			handedOn.Game, err = handedOn.state.Load(saved)
			require.NoError(t, err)
		} else {
			handedOn.state.Copy(spare, handedOn.Game)
			handedOn.Game, spare = spare, handedOn.Game
		}
		require.Equal(t, straight.hash(), handedOn.hash(), "round %d", round)
		straight.play(37)
		handedOn.play(37)
	}
	assert.Equal(t, straight.events, handedOn.events)
}

func TestACopySharesNothingThatChanges(t *testing.T) {
	tb := horde(t)
	tb.Gems = append(tb.Gems, Gem{ID: tb.newID(), Pos: tb.Heroes[0].Pos.Add(Vec{X: 50 * Pixel})})
	var copied Game
	tb.state.Copy(&copied, tb.Game)
	before := tb.hash()
	tb.play(StepRate)
	assert.Equal(t, before, tb.state.Hash(&copied))
	assert.NotSame(t, tb.grid, copied.grid)
}

// A field of another kind would be shared by copyGame, or would differ between
// machines.
func TestTheStateHoldsOnlySizedPlainValues(t *testing.T) {
	var check func(path string, typ reflect.Type)
	check = func(path string, typ reflect.Type) {
		switch typ.Kind() {
		case reflect.Struct:
			for field := range typ.Fields() {
				check(path+"."+field.Name, field.Type)
			}
		case reflect.Array:
			check(path, typ.Elem())
		default:
			assert.Contains(t, []string{"bool", "string", "int8", "uint8", "uint16", "int32", "uint32", "int64", "uint64"}, typ.Kind().String(), path)
		}
	}
	for field := range reflect.TypeFor[Game]().Fields() {
		if field.Type.Kind() == reflect.Slice {
			check(field.Name, field.Type.Elem())
		} else if field.Tag.Get("coop") != "-" {
			check(field.Name, field.Type)
		}
	}
}

// The checksum must be the same on every machine. If it changes because the
// rules did, and not only the content, raise the Version in the Spec.
func TestASeedGivesOneGameEverywhere(t *testing.T) {
	tb := midRun(t, 1, 16)
	tb.play(8 * StepRate)
	world := fmt.Append(nil, tb.Rand, tb.Attempt, tb.Heroes, tb.Enemies, tb.Gems)
	assert.Equal(t, "313c01fa", fmt.Sprintf("%08x", crc32.ChecksumIEEE(world)))
}

func TestSixteenPlayersStayWithinTheRules(t *testing.T) {
	tb := newTable(t, setup(t, 3, 16))
	for tb.Steps < 40*StepRate {
		tb.playRemotely(8, tb.Steps+4*StepRate)
		requireSound(t, tb.Game)
	}
	assert.Empty(t, tb.Outcome)
	for _, h := range tb.Heroes {
		assert.Positive(t, h.Offer.Number)
	}
}

// requireSound checks what holds in any state, and what an overflow would break.
func requireSound(t require.TestingT, g *Game) {
	for _, h := range g.Heroes {
		require.Equal(t, inArena(h.Pos, HeroRadius), h.Pos)
		require.True(t, 0 <= h.Health && h.Health <= h.MaxHealth, "health %d of %d", h.Health, h.MaxHealth)
	}
	var last ID
	for _, e := range g.Enemies {
		if e.ID <= last || e.Pos != inArena(e.Pos, e.Radius) || e.Health <= 0 || e.Health > e.MaxHealth {
			require.Fail(t, "unsound enemy", "%+v after ID %d", e, last)
		}
		last = e.ID
	}
	require.LessOrEqual(t, len(g.Enemies), maxEnemies+1)
	require.LessOrEqual(t, len(g.Bolts), maxBolts)
	require.LessOrEqual(t, len(g.Bullets), maxBullets)
	require.LessOrEqual(t, len(g.Gems), maxGems)
	require.LessOrEqual(t, len(g.Flashes), maxFlashes)
	require.GreaterOrEqual(t, g.Attempt.XP, int32(0))
}
