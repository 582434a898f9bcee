package cooptest_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

type Cart struct{ Distance int32 }

type Push struct{ Force uint8 }

var push = rules.Packed[Push]()

type CartRules struct{ rules.Defaults[Cart] }

func (CartRules) Spec() rules.Spec { return rules.Spec{Name: "cart", Held: push} }

func (CartRules) New(rules.Setup, *rules.Events) (*Cart, error) { return &Cart{}, nil }

func (CartRules) Step(g *Cart, in rules.PlayerInputs, out *rules.Events) {
	for _, player := range in.Inputs {
		g.Distance += int32(push.Read(player.Held).Force)
	}
	if g.Distance >= 100 {
		out.Emit(rules.Ended{Outcome: "home"})
	}
}

func TestTheCartStaysInSync(t *testing.T) {
	cooptest.SyncTest(t, CartRules{}, cooptest.SyncOptions{})
}

// shallow shares the players between a state and its copy.
type shallow struct{ testgame.Rules }

func (shallow) State() rules.State[testgame.Game] {
	return rules.State[testgame.Game]{Copy: func(dst, src *testgame.Game) { *dst = *src }}
}

// In a test, pass its *testing.T.
func ExampleSyncTest() {
	defer func() { fmt.Println(recover()) }()
	cooptest.SyncTest(fatal{}, shallow{}, cooptest.SyncOptions{
		Players: 1,
		Play: func(*cooptest.SyncPlayer, *rand.Rand) cooptest.Move {
			return cooptest.Move{Held: testgame.Held{Walk: 1}}
		},
	})
	// Output:
	// cooptest: seed 1, step 0: stepping a copy changed its source
	//     Players[0].X: 0, 1
	// Likely cause: a shallow Copy.
	// Give the copy its own slice, map or pointer for all that Step changes.
	// To play this run alone, set Seed: 1, Seeds: 1.
}

func TestSyncOptionsReachTheGame(t *testing.T) {
	var last testgame.Game
	cooptest.SyncTest(t, testgame.Rules{}, cooptest.SyncOptions{
		Settings: []byte("hard"), Loadouts: [][]byte{[]byte("bow")}, Players: 1, Steps: 10, Seed: 40, Seeds: 2,
		Play: func(p *cooptest.SyncPlayer, _ *rand.Rand) cooptest.Move {
			last = *p.State.(*testgame.Game)
			p.SetPaused(last.Steps >= 6)
			if last.Steps == 3 {
				p.Answer(testgame.Answer{Option: 2})
			}
			if last.Steps > 0 {
				return cooptest.Move{}
			}
			return cooptest.Move{Held: testgame.Held{Walk: -1}, Pressed: testgame.ButtonOffer, Command: testgame.Command{Text: "go"}}
		},
	})
	assert.Equal(t, testgame.Game{Seed: 41, Settings: "hard", Steps: 9, Played: 6, Players: []testgame.Player{
		{Pick: last.Players[0].Pick, Loadout: "bow", X: -6, Commands: []string{"go"}, Offers: 1, Options: []uint8{2}},
	}}, last)
}

func TestSyncTestSaysWhyContentDidNotLoad(t *testing.T) {
	assert.PanicsWithValue(t, "cooptest: loading the content: no disk", func() {
		cooptest.SyncTest(fatal{}, CartRules{}, cooptest.SyncOptions{
			Content: func(context.Context) (*content.Set, error) { return nil, errors.New("no disk") },
		})
	})
}
