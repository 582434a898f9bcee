package coop_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/content/load"
	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/round"
	"github.com/coopkit/coopkit/testing/cooptest"
)

// heats keeps its round behind a pointer and out of sight, and begins or stops one on each press.
type heats struct{ track *struct{ round round.Round } }

type heatRules struct{ rules.Defaults[heats] }

func (heatRules) Spec() rules.Spec {
	return rules.Spec{Name: "heats", MinPlayers: 1, Netcode: rules.Resilient}
}

func (heatRules) New(rules.Setup, *rules.Events) (*heats, error) {
	return &heats{new(struct{ round round.Round })}, nil
}

func (heatRules) Step(g *heats, in rules.PlayerInputs, _ *rules.Events) {
	r := &g.track.round
	r.Step(in, nil)
	if in.Inputs[0].Pressed != 0 && !r.Stop() {
		_ = r.Start(nil, 0) // it is idle
		r.Ready(0)
	}
}

func TestARoundOpensItsScopeByItself(t *testing.T) {
	tb, diaries := emptyTable(t, heatRules{}), make([][]string, 2)
	add := func(diary *[]string) *cooptest.Player[heats] {
		return tb.Add(heatRules{}, coop.Options{Match: load.New(load.Options{
			Go:   func(work func()) { work() },
			Plan: func([]byte) (load.Plan, error) { return load.Plan{}, nil },
			Round: func(_ load.World, number uint32) []load.Resource {
				*diary = append(*diary, fmt.Sprint("open ", number))
				return []load.Resource{{Name: "flags", Release: func() { *diary = append(*diary, fmt.Sprint("end ", number)) }}}
			},
		})})
	}
	host := open(tb, add(&diaries[0]), coop.HostOptions{})
	tb.Start()
	for range 3 {
		host.Press(1)
		tb.Advance(time.Second)
	}
	late := add(&diaries[1])
	late.Join(string(tb.Code), coop.JoinOptions{})
	tb.Advance(2 * time.Second)
	late.Leave()
	tb.Advance(time.Second)
	assert.Equal(t, [][]string{{"open 1", "end 1", "open 2"}, {"open 2", "end 2"}}, diaries)
}
