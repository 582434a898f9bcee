package bot

import (
	"fmt"

	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/replay"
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
	if f.Rules.Step(g, in, out); in.Step+1 == f.at {
		g.Rand ^= 1
	}
}

// Desync is what a desync adds to a line.
type Desync struct {
	Step rules.Step   `json:"step"`
	Odd  []rules.Slot `json:"odd"`
	// The first state that differed is of a step from Earliest to Latest.
	Earliest rules.Step `json:"earliest"`
	Latest   rules.Step `json:"latest"`
	Fields   []string   `json:"fields"`

	report *replay.Report
}

func desyncOf(r *replay.Report) *Desync {
	d := &Desync{Step: r.Step, Odd: listed(r.Odd()), Earliest: r.Earliest, Latest: r.Latest, Fields: []string{}, report: r}
	if r.Comparison != nil {
		for _, f := range r.Comparison.Fields {
			d.Fields = append(d.Fields, f.String())
		}
	}
	return d
}

// ReportOf returns the desync report that goes with a line, or nil.
func ReportOf(l Line) *replay.Report {
	switch l := l.(type) {
	case Desynced:
		return l.report
	case Failed:
		if l.Desync != nil {
			return l.report
		}
	}
	return nil
}

// Desynced is a desync that the run goes on from, or one that a replay tells of.
type Desynced struct{ *Desync }

func (l Desynced) String() string {
	return fmt.Sprintf("step %d: a desync; odd slots: %v", l.Step, l.Odd)
}

func (Desynced) event() string { return "desynced" }
