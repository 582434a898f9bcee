package scene

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/internal/demo/maps"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/fixed"
)

// newGame seats bots with the given heroes in an empty arena.
func newGame(t *testing.T, picks ...string) *demo.Game {
	set, err := demo.Content()
	require.NoError(t, err)
	return newGameOf(t, set, picks...)
}

func newGameOf(t *testing.T, set *content.Set, picks ...string) *demo.Game {
	setup := rules.Setup{Content: set, Seed: 1}
	for i, pick := range picks {
		setup.Players = append(setup.Players, rules.Player{Slot: rules.Slot(i), Pick: pick, Bot: true})
	}
	g, err := demo.Rules{}.New(setup, nil)
	require.NoError(t, err)
	return g
}

func copyOf(g *demo.Game) *demo.Game {
	var twin demo.Game
	demo.Rules{}.State().Copy(&twin, g)
	return &twin
}

func at(x, y int32) demo.Vec { return demo.Vec{X: fixed.Int(x), Y: fixed.Int(y)} }

func only(shape Shape, list List) (found List) {
	for _, item := range list {
		if item.Shape == shape {
			found = append(found, item)
		}
	}
	return found
}

func TestEnemiesArePairedByID(t *testing.T) {
	before := newGame(t, "ranger")
	after := copyOf(before)
	before.Enemies = []demo.Enemy{{ID: 1, Pos: at(900, 900)}, {ID: 2, Pos: at(100, 200)}}
	after.Enemies = []demo.Enemy{{ID: 2, Pos: at(108, 196)}, {ID: 3, Pos: at(50, 50)}}

	enemies := only(Enemy, AppendThings(nil, coop.Frame[demo.Game]{Previous: before, Current: after, Alpha: 0.25}))

	require.Len(t, enemies, 2)
	assert.Equal(t, Point{102, 199}, enemies[0].At)
	assert.Equal(t, Point{50, 50}, enemies[1].At, "a newcomer has nowhere to come from")
}

func TestNothingGlides(t *testing.T) {
	for name, change := range map[string]func(*demo.Game){
		"into a new attempt": func(g *demo.Game) { g.Attempt.Number++ },
		"in a pause":         func(g *demo.Game) { g.Paused = true },
	} {
		t.Run(name, func(t *testing.T) {
			before := newGame(t, "ranger")
			after := copyOf(before)
			after.Heroes[0].Pos = at(30, 40)
			after.Bolts = []demo.Bolt{{Pos: at(60, 60), Velocity: at(8, 0)}}
			change(after)

			list := AppendThings(nil, coop.Frame[demo.Game]{Previous: before, Current: after, Alpha: 0.5})

			assert.Equal(t, Point{30, 40}, only(Hero, list)[0].At)
			assert.Equal(t, Point{60, 60}, only(Bolt, list)[0].At)
		})
	}
}

func TestHeroesStandFallAndLeave(t *testing.T) {
	g := newGame(t, "ranger", "knight", "witch", "monk")
	g.Heroes[1].Health, g.Heroes[1].Falls, g.Heroes[1].Revival = 0, 1, demo.StepRate
	g.Heroes[2].Gone = true

	list := AppendThings(nil, coop.Frame[demo.Game]{Previous: g, Current: g})

	require.Len(t, list, 3, "neither the fallen nor the departed wield weapons")
	assert.Equal(t, Fallen, list[0].Shape)
	assert.InDelta(t, 0.5, list[0].Amount, 1e-9)
	assert.Equal(t, Own, list[2].Flags, "the player's own hero is on top")
}

func TestCuesComeOnceAndOnlyWhileFresh(t *testing.T) {
	g := newGame(t, "ranger")
	g.Enemies = []demo.Enemy{{ID: 1, Health: 9}, {ID: 2, Health: 9}, {ID: 3, Health: 9}}
	var cues Cues
	require.Empty(t, cues.Append(nil, g, 0))

	g.Steps++
	g.Enemies = []demo.Enemy{{ID: 2, Health: 5}, {ID: 3, Health: 9}}
	g.Heroes[0].Health -= 7
	assert.Equal(t, List{
		{Shape: Slain},
		{Shape: Struck, Amount: 4},
		{Shape: Wounded, Flags: Own, At: PointOf(g.Heroes[0].Pos), Amount: 7},
	}, cues.Append(nil, g, 0))
	assert.Empty(t, cues.Append(nil, g, 0), "a second frame of the same step")

	g.Steps += freshSteps + 1
	g.Enemies = nil
	assert.Empty(t, cues.Append(nil, g, 0), "a tab that comes back")
}

func TestAWholeRunShowsEveryShape(t *testing.T) {
	ruins, err := maps.Source{}.Load(t.Context(), demo.Settings{Map: "ruins"}.Encode())
	require.NoError(t, err)
	g := newGameOf(t, ruins, "ranger", "knight", "witch", "monk", "stormcaller")
	g.Heroes[0].Health, g.Heroes[0].Falls = 0, 1
	var (
		previous demo.Game
		cues     Cues
		list     List
	)
	shown := map[string]bool{}
	for g.Outcome == "" && len(shown) < len(shapeNames) {
		demo.Rules{}.State().Copy(&previous, g)
		var events rules.Events
		demo.Rules{}.Step(g, rules.PlayerInputs{}, &events)
		for _, e := range events.Take() {
			cues.Hear(e)
		}
		list = AppendThings(list[:0], coop.Frame[demo.Game]{Previous: &previous, Current: g, Alpha: 0.5})
		for _, item := range cues.AppendHeard(cues.Append(list, g, 0), g, 0) {
			shown[shapeNames[item.Shape]] = true
			if sum := item.At.X + item.At.Y + item.Size + item.Angle + item.Amount + item.Extra; math.IsNaN(sum) || math.IsInf(sum, 0) {
				require.Failf(t, "an item is not finite", "%+v", item)
			}
		}
	}
	for _, name := range shapeNames {
		assert.True(t, shown[name], name)
	}
}

func TestPackKeepsTheOrderOfTheFields(t *testing.T) {
	packed := List{{}, {Shape: 1, Kind: 2, Flags: 3, ID: 4, At: Point{5, 6}, Size: 7, Angle: 8, Amount: 9, Extra: 10}}.Pack(nil)

	require.Len(t, packed, 2*ItemSize)
	var fields [10]float32
	_, err := binary.Decode(packed[ItemSize:], binary.LittleEndian, &fields)
	require.NoError(t, err)
	assert.Equal(t, [10]float32{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, fields)
}

func TestHUD(t *testing.T) {
	g := newGame(t, "ranger", "knight")
	g.Attempt.Time, g.Attempt.Boss = 65*demo.StepRate, 7
	g.Enemies = []demo.Enemy{{ID: 7, Health: 1, MaxHealth: 5000}}
	g.Heroes[0].Offer = demo.Offer{
		Number: 4, Left: demo.OfferSteps / 2,
		Options: [demo.OfferSize]demo.Option{{IsWeapon: true}, {IsWeapon: true, Index: 1}, {}},
	}

	hud := HUDOf(g, 0)

	assert.Equal(t, "1:05", hud.Time)
	assert.Positive(t, hud.Boss, "a boss that lives keeps its bar")
	require.NotNil(t, hud.Offers[0])
	assert.InDelta(t, 0.5, hud.Offers[0].Left, 1e-9)
	var cards []string
	for _, card := range hud.Offers[0].Cards {
		cards = append(cards, card.ID+": "+card.Tag)
	}
	assert.Equal(t, []string{"bow: Level 2", "blades: New weapon", "whetstone: Rank 1"}, cards)

	friend := HUDOf(g, 1)
	assert.Nil(t, friend.Offers[0])
	assert.True(t, friend.Heroes[0].Choosing)
}
