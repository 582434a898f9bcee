package main

import (
	"testing"
	"time"

	"github.com/coopkit/coopkit/testing/cooptest"
)

// Three players on a poor network, in memory and on simulated time.
func TestThreeDogsPenSheep(t *testing.T) {
	poor := cooptest.Conditions{Delay: 50 * time.Millisecond, Loss: 0.05}
	table := cooptest.NewTable(t, Rules{}, cooptest.TableOptions{Players: 3, Conditions: poor})
	table.Start()
	table.OnFrame = func(p *cooptest.Player[Game]) {
		laps := []Stick{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}
		p.Held = laps[(int(table.Now()/time.Second)+p.Index)%len(laps)]
	}
	table.Finish() // fails the test if the players' states ever differ

	if g := table.Players[2].State(); g.Score == 0 || g.StepsLeft != 0 {
		t.Errorf("%d sheep, with %d steps left", g.Score, g.StepsLeft)
	}
}

// This finds what would make two machines differ, such as a map's order or a field that a save forgets.
func TestSync(t *testing.T) {
	cooptest.SyncTest(t, Rules{}, cooptest.SyncOptions{})
}
