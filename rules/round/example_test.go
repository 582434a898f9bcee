package round_test

import (
	"fmt"

	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/round"
)

// Two players race. One finishes, and time runs out for the other.
func Example() {
	var r round.Round // a field of the game's state
	var out rules.Events
	r.SetDuration(3, &out)
	if err := r.Start(&out, 0, 1); err != nil {
		fmt.Println(err)
	}

	for step := range rules.Step(6) {
		// This much is the game's Step.
		switch change := r.Step(rules.PlayerInputs{Step: step}, &out); {
		case change.Began:
			fmt.Println("step", step, "began with", r.Active)
		case change.Over:
			fmt.Println("step", step, change.Reason, "and completed:", change.Completed)
		}
		switch step {
		case 0:
			r.Ready(0)
			r.Ready(1)
		case 2:
			r.Complete(1, &out)
			fmt.Println("slot 0 is", r.Status(0), "and slot 1 has", r.Status(1))
		}
	}
	// Output:
	// step 1 began with [0 1]
	// slot 0 is playing and slot 1 has completed
	// step 4 timeUp and completed: [1]
}
