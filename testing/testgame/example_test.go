package testgame_test

import (
	"fmt"

	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/testgame"
)

// An answer names its offer, so a copy that arrives after the next offer has
// opened does nothing.
func Example() {
	var r testgame.Rules
	g, _ := r.New(rules.Setup{Players: []rules.Player{{Pick: "red"}}}, nil)
	answer, _ := testgame.AnswerCodec.Encode(testgame.Answer{Offer: 0, Option: 2})

	for step, in := range []rules.Input{
		{Pressed: testgame.ButtonOffer},
		{Pressed: testgame.ButtonOffer},
		{Answer: answer},
		{Answer: answer},
	} {
		r.Step(g, rules.Solo(rules.Step(step), in), nil)
	}
	fmt.Println(int(g.Players[0].Options[0]), len(g.Players[0].Options), r.Settled(g, 0, answer), r.Choosing(g, 0))
	// Output: 2 1 true true
}
