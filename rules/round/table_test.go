package round_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/round"
	"github.com/coopkit/coopkit/testing/cooptest"
)

type race struct{ Round round.Round }

// raceRules keep the default Save, Hash and Copy.
type raceRules struct{ rules.Defaults[race] }

const (
	enlist uint32 = 1 << iota
	start
	goOn
	stop
)

func (raceRules) Spec() rules.Spec { return rules.Spec{Name: "race", Netcode: rules.Resilient} }

func (raceRules) New(_ rules.Setup, out *rules.Events) (*race, error) {
	g := new(race)
	g.Round.SetDuration(300, out)
	return g, nil
}

func (raceRules) Step(g *race, in rules.PlayerInputs, out *rules.Events) {
	r := &g.Round
	r.Step(in, out)
	for i, input := range in.Inputs {
		switch slot := rules.Slot(i); input.Pressed {
		case enlist:
			_, _ = r.JoinLobby(slot, out), r.JoinCheck(slot)
		case start:
			_ = r.Start(out, slot)
		case goOn:
			_, _ = r.Ready(slot), r.Complete(slot, out)
		case stop:
			r.Stop()
		}
	}
}

type seen struct {
	step  rules.Step
	event rules.Event
}

func changes(p *cooptest.Player[race]) (entry rules.Step, list []seen) {
	for _, e := range p.Events {
		switch e := e.(type) {
		case coop.Started:
			entry = e.Step
		case coop.Run:
			list = append(list, seen{e.Step, e.Event})
		}
	}
	return entry, list
}

func TestALateJoinerAndARejoinerSeeEachChangeOnTheSameStep(t *testing.T) {
	table := cooptest.NewTable(t, raceRules{}, cooptest.TableOptions{
		Seed: 1, Conditions: cooptest.Conditions{Delay: 30 * time.Millisecond, Loss: 0.1},
	})
	press := func(button uint32, players ...*cooptest.Player[race]) {
		for _, p := range players {
			p.Press(button)
			table.Advance(400 * time.Millisecond)
		}
	}
	enter := func(token coop.Token) *cooptest.Player[race] {
		p := table.Add(raceRules{}, coop.Options{})
		p.Join(string(table.Code), coop.JoinOptions{Token: token})
		table.Until("the entry", func() bool { entry, _ := changes(p); return entry > 0 })
		table.Advance(400 * time.Millisecond)
		return p
	}
	table.Start()
	host, guest := table.Players[0], table.Players[1]
	press(enlist, guest)
	press(start, host)
	late := enter("")
	press(enlist, late)
	press(goOn, host, guest, late)
	require.Equal(t, 3, host.State().Round.Active.Len())

	guest.StepAway()
	table.Until("the departure", func() bool { return host.State().Round.Absent.Has(1) })
	back := enter(guest.Token())
	assert.Equal(t, round.NotInRound, back.State().Round.Status(1))
	press(goOn, late)
	host.SetPaused(true)
	table.Advance(time.Second)
	host.SetPaused(false)
	table.Until("the timer", func() bool { return host.State().Round.Phase == round.Idle })
	press(start, back)
	press(stop, late)
	table.Advance(time.Second)

	_, all := changes(host)
	tail := all[len(all)-3:]
	assert.Equal(t, []rules.Event{
		round.Ended{Result: round.Result{Reason: round.TimeUp, Players: 0b101, Completed: round.Order{Slots: [16]rules.Slot{2}, Len: 1}}},
		round.LoadingBegan{Players: 0b010},
		round.Stopped{Result: round.Result{Reason: round.StopCalled, Players: 0b010}},
	}, []rules.Event{tail[0].event, tail[1].event, tail[2].event})
	for _, p := range []*cooptest.Player[race]{late, back} {
		entry, got := changes(p)
		assert.Equal(t, all[slices.IndexFunc(all, func(s seen) bool { return s.step >= entry }):], got)
		assert.Equal(t, host.State(), p.State())
	}
}

func TestTheDefaultSaveKeepsARound(t *testing.T) {
	state, err := raceRules{}.State().Resolve(nil)
	require.NoError(t, err)
	g, copied := race{begun(t, 9, 3, 15)}, race{}
	g.Round.Complete(15, nil)
	g.Round.Stop()
	state.Copy(&copied, &g)
	assert.Equal(t, g, copied)
}
