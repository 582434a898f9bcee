package cooptest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

// costly is the test game on a slow machine.
type costly struct {
	testgame.Rules
	onStep func(in rules.PlayerInputs)
}

func (r costly) Step(g *testgame.Game, in rules.PlayerInputs, out *rules.Events) {
	r.Rules.Step(g, in, out)
	r.onStep(in)
}

// startWithSlowGuest starts a run of two, whose guest calls onStep.
func startWithSlowGuest(t *testing.T, onStep func(*cooptest.Player[testgame.Game], rules.PlayerInputs)) *cooptest.Table[testgame.Game] {
	game := testgame.Rules{}
	table := cooptest.NewTable(t, game, cooptest.TableOptions{Players: 1})
	slow := costly{game, func(in rules.PlayerInputs) { onStep(table.Players[1], in) }}
	table.Add(slow, coop.Options{}).Join(string(table.Code), coop.JoinOptions{})
	table.Advance(time.Second)
	table.Start()
	return table
}

func TestSpendBoundsThePlayersSteps(t *testing.T) {
	for _, hidden := range []bool{false, true} {
		t.Run(fmt.Sprint("hidden ", hidden), func(t *testing.T) {
			table := startWithSlowGuest(t, func(p *cooptest.Player[testgame.Game], _ rules.PlayerInputs) { p.Spend(50 * time.Millisecond) })
			slow := table.Players[1]
			slow.Hidden = hidden
			table.Advance(10 * time.Second)
			assert.InDelta(t, 200, int(slow.Stats().Step), 10)
		})
	}
}

func TestAPlayerThatIsAlwaysBusyStillHasFrames(t *testing.T) {
	presses := 0
	table := startWithSlowGuest(t, func(p *cooptest.Player[testgame.Game], in rules.PlayerInputs) {
		p.Spend(50 * time.Millisecond)
		if in.Inputs[1].Pressed != 0 {
			presses++
		}
	})
	table.Advance(time.Second)
	table.Players[1].Press(1)
	table.Advance(2 * time.Second)
	assert.Equal(t, 1, presses)
}
