package lobby_test

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// A host and a guest go from an empty lobby to step 0, with no network and no server.
func Example() {
	spec, _ := rules.Spec{Name: "dungeon"}.Resolve()
	game, _ := lobby.NewGame(spec, nil, []string{"knight", "witch"})
	roster := signal.Roster{Host: 1, Members: []signal.Member{{ID: 1, Name: "Host"}, {ID: 2, Name: "Guest", Pick: "witch"}}}

	host := lobby.NewHost(&lobby.Player{Game: game, Self: 1, Roster: roster, Random: rand.NewPCG(1, 2)}, 0)
	guest := lobby.NewGuest(&lobby.Player{Game: game, Self: 2, Roster: roster}, 1)
	host.Open(0)
	guest.Connect(lobby.Hello{})

	for now := time.Duration(0); host.State() != lobby.Closed; now += 4 * time.Millisecond {
		for out := guest.Next(); out != nil; out = guest.Next() {
			switch out := out.(type) {
			case lobby.Send:
				host.Receive(2, out.Message)
			case lobby.Planned:
				for slot, seat := range out.Plan.Seats {
					fmt.Println("slot", slot, "is", seat.Name, "as the", seat.Pick)
				}
			}
		}
		host.Start(now) // ignored until there are enough players
		host.Tick(now, false)
		for out := host.Next(); out != nil; out = host.Next() {
			switch out := out.(type) {
			case lobby.Send:
				guest.Receive(now, out.Message)
			case lobby.Admitted:
				host.Welcome(out.ID)
			case lobby.Begin:
				fmt.Println("step 0 may go ahead")
			}
		}
	}
	// Output:
	// slot 0 is Host as the knight
	// slot 1 is Guest as the witch
	// step 0 may go ahead
}
