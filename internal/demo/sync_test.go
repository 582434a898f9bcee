package demo_test

import (
	"math/rand/v2"
	"testing"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/testing/cooptest"
)

func TestTheDemoStaysInSync(t *testing.T) {
	cooptest.SyncTest(t, demo.Rules{}, cooptest.SyncOptions{Content: coop.ContentFS(demo.Files()), Players: 3, Seeds: 1, Loadouts: [][]byte{{2}, []byte("junk")}})
}

func TestTheTimedModeStaysInSync(t *testing.T) {
	cooptest.SyncTest(t, demo.Rules{}, cooptest.SyncOptions{
		Content: coop.ContentFS(demo.Files()), Players: 3, Seeds: 1,
		Settings: demo.Settings{Mode: demo.Timed, Race: demo.Race{Seconds: 3, Goal: 1}}.Encode(),
		// Even odds for each button would stop every round as it began.
		Play: func(_ *cooptest.SyncPlayer, random *rand.Rand) cooptest.Move {
			move := cooptest.Move{Held: demo.Held{X: demo.StickMax}, Pressed: demo.ButtonReady}
			if random.IntN(400) == 0 {
				move.Pressed = demo.ButtonLeave << random.IntN(2)
			}
			return move
		},
	})
}
