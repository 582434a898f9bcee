package synccheck_test

import (
	"math"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/internal/synccheck"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/testgame"
)

func TestCachesAndACopyByHandPass(t *testing.T) {
	r := arenaWith(nil)
	r.state.Copy = copyArena
	require.NoError(t, synccheck.Check(t, r, brief))
}

func TestATestOnAFakeClockPasses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { require.NoError(t, synccheck.Check(t, arenaWith(nil), brief)) })
}

func TestOddValuesPass(t *testing.T) {
	type odd struct {
		NaN, Zero float64
		Small     float32
		Random    rand.PCG
		Date      time.Time
		Walls     map[[2]int8][2]byte
	}
	require.NoError(t, synccheck.Check(t, game[odd]{
		begin: func(g *odd) { g.Walls, g.Date = map[[2]int8][2]byte{}, time.Unix(0, 0).UTC() },
		step: func(g *odd, in rules.PlayerInputs, out *rules.Events) {
			g.NaN, g.Zero = math.Float64frombits(0xfff8_0000_0000_0000+uint64(in.Step)), math.Copysign(0, -1)
			g.Small, g.Date = float32(g.NaN), g.Date.Add(time.Hour)
			g.Walls[[2]int8{int8(g.Random.Uint64()), 1}] = [2]byte{1, 2}
			out.Emit(nil)
			out.Emit(&enemy{})
		},
	}, brief))
}

type node struct {
	HP   int
	Kind *enemy
	Tags []string `json:",omitempty"`
	next *node
}

type ring struct {
	Nodes  []*node
	lock   sync.Mutex
	byNode map[*node]any
	hurt   func(*node)
}

func TestPointersAndCyclesPass(t *testing.T) {
	state := byJSON[ring]()
	state.Bind = func(g *ring, _ *content.Set) error {
		g.byNode, g.hurt = map[*node]any{}, func(n *node) { n.HP-- }
		for i, n := range g.Nodes {
			n.next, g.byNode[n] = g.Nodes[(i+1)%len(g.Nodes)], i
		}
		return nil
	}
	require.NoError(t, synccheck.Check(t, game[ring]{
		state: state,
		begin: func(g *ring) {
			// Load brings back neither the sharing nor the empty slice.
			kind := &enemy{HP: 3}
			g.Nodes = []*node{{Kind: kind, Tags: []string{}}, {Kind: kind}, {Kind: kind}}
		},
		step: func(g *ring, in rules.PlayerInputs, _ *rules.Events) {
			g.lock.Lock()
			defer g.lock.Unlock()
			g.hurt(g.Nodes[in.Step%3].next)
		},
	}, brief))
}

// watched is testgame with no end, whose inputs a test sees.
type watched struct {
	testgame.Rules
	see func(g *testgame.Game, in rules.PlayerInputs)
}

func (w watched) Step(g *testgame.Game, in rules.PlayerInputs, out *rules.Events) {
	w.see(g, in)
	w.Rules.Step(g, in, out)
}

func (watched) RunEnded(rules.Event) bool { return false }

// inputsUnder returns the kinds of input that are made, and checks each.
func inputsUnder(t *testing.T, netcode rules.Netcode) map[string]bool {
	seen := map[string]bool{}
	note := func(kind string, is bool) {
		if is {
			seen[kind] = true
		}
	}
	see := func(g *testgame.Game, in rules.PlayerInputs) {
		for _, d := range in.Left {
			p := g.Players[d.Slot]
			assert.True(t, p.Left == 0 || p.Away && d.Final, "left twice")
			note("left", d.Final)
			note("away", !d.Final)
		}
		for _, j := range in.Joined {
			if int(j.Slot) != len(g.Players) {
				assert.True(t, g.Players[j.Slot].Left != 0 && g.Players[j.Slot].Away == j.Returning, "took a slot in use")
			}
			note("returned", j.Returning)
			note("joined", !j.Returning)
		}
		for slot, input := range in.Inputs {
			if len(input.Held) > 0 {
				assert.NoError(t, testgame.HeldCodec.Validate(input.Held))
			}
			note("walked", testgame.HeldCodec.Read(input.Held).Walk < 0)
			note("pressed", input.Pressed != 0)
			note("paused", input.Paused)
			note("commanded", len(input.Commands) > 1 && testgame.CommandCodec.Read(input.Commands[0]).Text != "")
			note("answered three offers", slot < len(g.Players) && len(g.Players[slot].Options) >= 3)
		}
	}
	require.NoError(t, synccheck.Check(nil, watched{testgame.Rules{Netcode: netcode}, see}, synccheck.Options{Steps: 150, Seeds: 6}))
	return seen
}

func TestEveryKindOfInputIsMade(t *testing.T) {
	want := map[string]bool{"walked": true, "pressed": true, "paused": true, "commanded": true, "answered three offers": true, "left": true}
	assert.Equal(t, want, inputsUnder(t, rules.Classic))
	want["away"], want["returned"], want["joined"] = true, true, true
	assert.Equal(t, want, inputsUnder(t, rules.Resilient))
}
