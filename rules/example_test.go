package rules_test

import (
	"fmt"

	"github.com/coopkit/coopkit/rules"
)

type Tug struct{ Rope int32 }

type Pull struct{ Force int8 }

var pull = rules.Packed[Pull]()

type TugRules struct{ rules.Defaults[Tug] }

func (TugRules) Spec() rules.Spec { return rules.Spec{Name: "tug", Held: pull} }

func (TugRules) New(rules.Setup, *rules.Events) (*Tug, error) { return &Tug{}, nil }

func (TugRules) Step(g *Tug, in rules.PlayerInputs, out *rules.Events) {
	for _, player := range in.Inputs {
		g.Rope += int32(pull.Read(player.Held).Force)
	}
	if g.Rope >= 10 {
		out.Emit(rules.Ended{Outcome: "won"})
	}
}

// A game's rules run with no network at all.
func Example() {
	var game rules.CoopRules[Tug] = TugRules{}
	var events rules.Events
	g, _ := game.New(rules.Setup{Players: make([]rules.Player, 1)}, &events)
	held, _ := pull.Encode(Pull{Force: 4})
	for step := range rules.Step(3) {
		game.Step(g, rules.Solo(step, rules.Input{Held: held}), &events)
	}
	fmt.Println(g.Rope, events.Take())
	// Output: 12 [{won}]
}
