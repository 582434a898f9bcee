package demo

import (
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
)

// keep has two rings of walls, with a gate in the middle of each side of the inner one.
var keep = sync.OnceValues(func() (*content.Set, error) {
	text, err := os.ReadFile("maps/builtin/keep/map.json")
	if err != nil {
		return nil, err
	}
	if text, err = content.Canonical(MapDocument, text); err != nil {
		return nil, err
	}
	baked, err := BakeNavigation(text, func(_, _ int32) error { return nil })
	if err != nil {
		return nil, err
	}
	return content.FromBytes(map[string][]byte{MapDocument: text, NavigationDocument: baked})
})

func inKeep(t require.TestingT, tb *table) *table {
	set, err := keep()
	require.NoError(t, err)
	tb.Catalog.Map, err = readMap(set)
	require.NoError(t, err)
	return tb
}

func TestEveryKindOfEnemyFindsItsWayRoundTheWalls(t *testing.T) {
	tb := inKeep(t, emptyArena(t, 1))
	h := &tb.Heroes[0]
	for _, kind := range tb.Catalog.Enemies {
		for range 12 {
			tb.Enemies, tb.Bullets = nil, nil
			anywhere := func() Vec { return Vec{X: tb.Rand.Uniform(0, ArenaSize), Y: tb.Rand.Uniform(0, ArenaSize)} }
			h.Pos, h.Health, h.Shield = anywhere(), maxHealth, 0
			e := tb.place(kind.ID, anywhere(), maxHealth)
			for steps := 0; h.Health == maxHealth; steps++ {
				tb.play(1)
				if steps > 2*minute || tb.Catalog.Map.Blocks(e.Pos) {
					require.Failf(t, "stuck", "%s at %v, after a hero at %v", kind.ID, e.Pos, h.Pos)
				}
			}
		}
	}
}

func TestAWallStopsHeroesAndMissiles(t *testing.T) {
	tb := inKeep(t, emptyArena(t, 1))
	h, wall := &tb.Heroes[0], tile{20, 13}
	h.Pos = tile{18, 13}.middle()
	tb.Bolts = []Bolt{{ID: tb.newID(), Pos: h.Pos, Velocity: Vec{X: boltSpeed}, Left: 1000}}
	tb.Bullets = []Bullet{{ID: tb.newID(), Pos: tile{22, 13}.middle(), Velocity: Vec{X: -boltSpeed}, Left: 1000}}
	tb.play(StepRate, tb.input(Move{Held: Held{X: StickMax}, Pressed: ButtonDash}))
	assert.Equal(t, wall.corner().X-HeroRadius, h.Pos.X)
	assert.Empty(t, tb.Bolts)
	assert.Empty(t, tb.Bullets)
}

func TestBotsFindAFallenFriendBehindAWall(t *testing.T) {
	tb := inKeep(t, emptyArena(t, 2))
	bot, fallen := &tb.Heroes[0], &tb.Heroes[1]
	bot.IsBot, bot.Pos = true, tile{12, 12}.middle()
	fallen.Health, fallen.Falls, fallen.Pos = 0, 1, tile{3, 3}.middle()
	tb.play(40 * StepRate)
	assert.True(t, fallen.Standing())
}

func BenchmarkStepOnAMap(b *testing.B) {
	tb := inKeep(b, horde(b))
	tb.play(2 * StepRate)
	playSecond := replayer(tb)
	for b.Loop() {
		playSecond()
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*StepRate), "ns/step")
}
