package lobby_test

import (
	"fmt"

	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/rules"
)

// The plan seats those who are linked, and settles their picks.
func Example() {
	spec, _ := rules.Spec{Name: "quest"}.Resolve()
	game, _ := lobby.NewGame(spec, nil, []string{"knight", "witch"})

	host := lobby.NewHost(game, 1, nil)
	host.SetRoster([]lobby.Member{{ID: 1, Name: "Host"}, {ID: 2, Name: "Guest 2"}, {ID: 3, Name: "Guest 3", Pick: "witch"}})
	host.Link(3, lobby.Hello{Fingerprint: game.Fingerprint})
	host.Close()
	plan := host.Plan(1, 42, nil)

	for _, seat := range plan.Seats {
		fmt.Println(seat.Name, seat.Pick)
	}
	fmt.Println(plan.Check(game, 2))
	// Output:
	// Host knight
	// Guest 3 witch
	// 0 the host started without this player
}
