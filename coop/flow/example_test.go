package flow_test

import (
	"fmt"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/flow"
	"github.com/coopkit/coopkit/testing/testgame"
)

func Example() {
	c, err := coop.NewClient(testgame.Rules{Steps: 5}, coop.Options{})
	if err != nil {
		panic(err)
	}
	defer func() { <-c.Leave() }()

	f := flow.Install(c, flow.Options{PreMatch: -1, PostMatch: -1}) // with no countdowns
	f.Request(flow.EventReady)
	f.Deploy()

	for { // the game's loop
		for range c.Update(coop.Controls{}) {
			// The run's events are still the game's.
		}
		for n := range f.News() {
			switch n := n.(type) {
			case flow.Transition:
				fmt.Println(n.To.Label())
			case flow.Report:
				fmt.Println("played", n.Steps, "steps")
				return
			}
		}
		time.Sleep(time.Second / 60)
	}
	// Output:
	// Main menu
	// Lobby
	// Finding a match
	// Loading
	// Get ready
	// Playing
	// Match over
	// Report
	// played 5 steps
}
