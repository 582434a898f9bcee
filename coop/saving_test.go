package coop_test

import (
	"bytes"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

// drawer is a store in memory.
type drawer struct {
	saves [][]byte
	err   error
}

func (d *drawer) Put(save []byte) error {
	if d.err == nil {
		d.saves = append(d.saves, save)
	}
	return d.err
}

func (d *drawer) newest(t *testing.T) *replay.Replay {
	t.Helper()
	require.NotEmpty(t, d.saves)
	save, err := replay.Read(bytes.NewReader(d.saves[len(d.saves)-1]))
	require.NoError(t, err)
	return save
}

func saveOf(t *testing.T, p *player) *replay.Replay {
	t.Helper()
	var d drawer
	p.Save(&d)
	return d.newest(t)
}

func savedSteps(p *player) (steps []rules.Step) {
	for _, e := range eventsOf[coop.Saved](p) {
		steps = append(steps, e.Step)
	}
	return steps
}

// autosaving is a run of two, who both save every 2 s.
func autosaving(t *testing.T, r rules.CoopRules[game]) (*table, [2]*drawer) {
	tb, drawers := emptyTable(t, r), [2]*drawer{{}, {}}
	options := func(d *drawer) coop.Options { return coop.Options{Autosave: d, AutosaveInterval: 2 * time.Second} }
	open(tb, tb.Add(r, options(drawers[0])), coop.HostOptions{})
	join(tb, r, options(drawers[1]))
	tb.Start()
	return tb, drawers
}

func TestASaveIsAReplayOfTheConfirmedState(t *testing.T) {
	tb := runOf(t, 2, resilient)
	guest := tb.Players[1]
	guest.Held = testgame.Held{Walk: 1}
	tb.Play(100)
	save, want := saveOf(t, guest), guest.Debug()
	tb.Advance(cooptest.FrameInterval)

	p, err := replay.NewPlayer(save, resilient, nil)
	require.NoError(t, err)
	assert.Equal(t, want.State, p.State())
	assert.Equal(t, [2]rules.Step{want.Step, want.Step}, [2]rules.Step{save.First, save.Last})
	state, _ := resilient.State().Resolve(nil)
	run := eventsOf[coop.Started](guest)[0].Run
	assert.Equal(t, []coop.Saved{{Run: run, Step: want.Step, Hash: state.Hash(want.State)}}, eventsOf[coop.Saved](guest))
}

func TestAllAutosaveTheSameStepsAndOnLeaving(t *testing.T) {
	tb, drawers := autosaving(t, resilient)
	tb.Play(290)
	host, guest := tb.Players[0], tb.Players[1]
	assert.Equal(t, []rules.Step{120, 240}, savedSteps(host))
	assert.Equal(t, eventsOf[coop.Saved](host), eventsOf[coop.Saved](guest))

	last := guest.Debug().Step
	guest.Leave()
	tb.Advance(time.Second)
	assert.Equal(t, []rules.Step{120, 240, last}, savedSteps(guest), "the event outlasts the seat")
	assert.False(t, drawers[1].newest(t).Ended)

	host.Press(testgame.ButtonFinish)
	tb.Finish()
	count := len(drawers[0].saves)
	assert.True(t, drawers[0].newest(t).Ended)
	host.Leave()
	assert.Len(t, drawers[0].saves, count, "nothing has happened since")
}

func TestASaveThatFailsIsAnEventAndIsTriedAgain(t *testing.T) {
	tb, drawers := autosaving(t, testgame.Rules{Steps: 130})
	full := errors.New("the disk is full")
	drawers[0].err = full
	tb.Finish()
	host := tb.Players[0]
	failures := eventsOf[coop.SaveFailed](host)
	require.Len(t, failures, 2)
	assert.ErrorIs(t, failures[0].Err, full)
	assert.True(t, failures[0].Auto)

	drawers[0].err = nil
	host.Leave()
	assert.EqualValues(t, 130, drawers[0].newest(t).Last)
}

func TestOnlyASoundStateIsSaved(t *testing.T) {
	var d drawer
	refusal := func(tb *table, p *player) string {
		p.Events = nil
		p.Save(&d)
		tb.Advance(cooptest.FrameInterval)
		return eventsOf[coop.SaveFailed](p)[0].Err.Error()
	}
	tb := lobbyOf(t, 2, resilient)
	assert.Contains(t, refusal(tb, tb.Players[0]), "there is no run")

	crashing := variant{Rules: resilient, onStep: func(g *game, _ rules.PlayerInputs, _ *rules.Events) {
		if g.Steps > 20 {
			panic("in mid-step")
		}
	}}
	p := join(tb, crashing, coop.Options{Autosave: &d})
	tb.Start()
	tb.Until("it crashes", func() bool { return p.Failed().Reason == coop.ReasonBug })
	assert.Contains(t, refusal(tb, p), "spoilt")
	assert.Empty(t, d.saves)
}

func TestAGuestWhoHasLostItsHostCanStillSave(t *testing.T) {
	tb, drawers := autosaving(t, testgame.Rules{})
	tb.Play(50)
	tb.Players[0].Kill()
	guest := tb.Players[1]
	tb.Until("the host is lost", func() bool { return guest.Failed().Reason == coop.ReasonHostLost })
	assert.Equal(t, guest.Debug().Step, drawers[1].newest(t).Last)
	assert.Equal(t, guest.Debug().Step, saveOf(t, guest).Last)
}

// laterTicker keeps background work until the test runs it.
type laterTicker struct {
	cooptest.Ticker
	work []func()
}

func (l *laterTicker) Go(work func()) { l.work = append(l.work, work) }

func (l *laterTicker) runWork() {
	for len(l.work) > 0 {
		work := l.work[0]
		l.work = l.work[1:]
		work()
	}
}

func TestASlowStoreHoldsUpNoStepAndOnlyLeave(t *testing.T) {
	var ticker laterTicker
	var auto, manual drawer
	c, err := coop.NewClient(testgame.Rules{}, coop.Options{Ticker: &ticker, Autosave: &auto, AutosaveInterval: time.Second})
	require.NoError(t, err)
	c.Host(coop.HostOptions{})
	for c.Phase() != coop.PhaseRunning {
		ticker.runWork()
		ticker.Advance(cooptest.TickInterval)
		c.Start()
	}
	ticker.Advance(30 * time.Second)
	for range 10 {
		c.Save(&manual)
	}
	last := c.Debug().Step
	assert.InDelta(t, 1800, int(last), 2)
	left := c.Leave()
	assert.False(t, isClosed(left))

	ticker.runWork()
	assert.True(t, isClosed(left))
	assert.Len(t, auto.saves, 2, "the one under way, and the newest")
	assert.Equal(t, last, auto.newest(t).Last)
	events := slices.Collect(c.Update(coop.Controls{}))
	assert.Len(t, manual.saves, 3)
	assert.Len(t, eventsIn[coop.SaveFailed](events), 7)
}
