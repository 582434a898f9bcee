package bot

import (
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/rules"
)

// faulty is the demo with one bit flipped in the state of one step.
type faulty struct {
	demo.Rules
	at rules.Step
}

func withFault(r demo.Rules, at *rules.Step) rules.CoopRules[demo.Game] {
	if at == nil {
		return r
	}
	return faulty{r, *at}
}

func (f faulty) New(s rules.Setup, out *rules.Events) (*demo.Game, error) {
	g, err := f.Rules.New(s, out)
	if err == nil && f.at == 0 {
		g.Rand ^= 1
	}
	return g, err
}

func (f faulty) Step(g *demo.Game, in rules.PlayerInputs, out *rules.Events) {
	f.Rules.Step(g, in, out)
	if in.Step+1 == f.at {
		g.Rand ^= 1
	}
}
