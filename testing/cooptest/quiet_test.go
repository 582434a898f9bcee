package cooptest_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
)

// board is the state of a game that stands still between moves, so that its runs go quiet.
type board struct{ Moves uint32 }

type turnBased struct {
	rules.Defaults[board]
	stepRate int
}

func (r turnBased) Spec() rules.Spec {
	return rules.Spec{Name: "board", Netcode: rules.Resilient, StepRate: r.stepRate, HashInterval: r.stepRate, Command: rules.Packed[uint32]()}
}

func (turnBased) New(rules.Setup, *rules.Events) (*board, error) { return &board{}, nil }

func (turnBased) Step(b *board, in rules.PlayerInputs, _ *rules.Events) {
	for _, input := range in.Inputs {
		b.Moves += uint32(len(input.Commands))
	}
}

func TestSimulatorWithAGameThatWaits(t *testing.T) {
	waiting := cooptest.Simulation[board]{
		Rules: func(seed uint64) rules.CoopRules[board] { return turnBased{stepRate: []int{10, 30, 60}[seed%3]} },
		Play: func(_ *cooptest.Player[board], random *rand.Rand) (move cooptest.Move) {
			if random.IntN(1200) == 0 {
				move.Command = random.Uint32()
			}
			return move
		},
	}
	for seed := *firstSeed; seed < *firstSeed+*seeds/5; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			waiting.Run(t, seed)
		})
	}
}

func TestAHostThatSendsSeldomOutlastsItsWebSocket(t *testing.T) {
	lossy := cooptest.Conditions{Delay: 75 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.2}
	for seed := range uint64(40) {
		table := cooptest.NewTable(t, turnBased{stepRate: 10}, cooptest.TableOptions{Players: 2, Seed: seed, Conditions: lossy})
		table.Start()
		table.Advance(4*time.Second + time.Duration(seed)*12*time.Millisecond)
		table.Players[0].Endpoint.ResetWebSocket()
		table.Advance(6 * time.Second)
		assert.Zero(t, table.Players[1].Stats().Host, seed)
	}
}
