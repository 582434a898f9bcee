package coop_test

import (
	"fmt"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
)

// Cart is the state: a cart that the players push together.
type Cart struct{ Distance int32 }

// Push is what a player holds.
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

func Example() {
	c, err := coop.NewClient(CartRules{}, coop.Options{})
	if err != nil {
		panic(err)
	}
	defer func() { <-c.Leave() }()
	c.Host(coop.HostOptions{Name: "Ada"})

	for c.Phase() != coop.PhaseEnded { // the game's loop
		for e := range c.Update(coop.Controls{Held: Push{Force: 10}}) {
			switch e := e.(type) {
			case coop.Lobby:
				c.Start() // ignored until there are enough players
			case coop.Failed:
				fmt.Println(e.Message)
				return
			}
		}
		time.Sleep(time.Second / 60)
	}
	c.View(func(f coop.Frame[Cart]) { fmt.Println(f.Local.Names[0], "pushed it", f.Current.Distance) })
	// Output: Ada pushed it 100
}
