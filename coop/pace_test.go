package coop_test

import (
	"fmt"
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

// stepsIn returns how many a player simulates in some time.
func stepsIn(tb *table, p *player, d time.Duration) float64 {
	before := p.Stats().Step
	tb.Advance(d)
	return float64(p.Stats().Step - before)
}

func TestTheHostSetsThePaceOnOneStepForAll(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		tb := cooptest.NewTable(t, r, cooptest.TableOptions{Players: 3, Conditions: cooptest.Conditions{Delay: 25 * ms, Jitter: 3 * ms, Loss: 0.01}})
		tb.Start()
		host, guest := tb.Players[0], tb.Players[1]
		require.ErrorContains(t, host.SetPace(500), "must be from 25% to 400%")
		require.NoError(t, guest.SetPace(200))
		for _, pace := range []rules.Pace{400, 25, 150, 100} {
			require.NoError(t, host.SetPace(pace))
			guest.Press(testgame.ButtonCount)
			tb.Advance(2 * time.Second)
			want := 6 * float64(pace)
			assert.InDelta(t, want, stepsIn(tb, guest, 10*time.Second), max(2, want/100), "at %d%%", pace)
			assert.Less(t, guest.Stats().InputDelay, max(200*ms, 5*pace.StepTime(60)), "at %d%%", pace)
			assert.Equal(t, pace, guest.Stats().Pace)
		}
		assert.Len(t, eventsOf[coop.Paced](host), 4)
		assert.Equal(t, eventsOf[coop.Paced](host), eventsOf[coop.Paced](guest))
		assert.Equal(t, 4, host.State().Players[1].Presses)
	})
}

func TestAGuestKeepsControlWhenThePaceFalls(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		for _, delay := range []time.Duration{25 * ms, 100 * ms, 350 * ms} {
			tb := cooptest.NewTable(t, r, cooptest.TableOptions{Conditions: cooptest.Conditions{Delay: delay, Jitter: 2 * ms, Loss: 0.02}})
			tb.Start()
			host, guest := tb.Players[0], tb.Players[1]
			require.NoError(t, host.SetPace(400))
			tb.Advance(8 * time.Second)
			require.NoError(t, host.SetPace(25))
			guest.Press(testgame.ButtonCount) // it has yet to hear
			tb.Advance(delay + 100*ms)
			guest.Press(testgame.ButtonCount)
			guest.Held = testgame.Held{Walk: 1}
			start := host.State().Players[1].X
			tb.Advance(delay + 400*ms)
			assert.Equal(t, 2, host.State().Players[1].Presses, "with a delay of %v", delay)
			assert.Greater(t, host.State().Players[1].X, start, "with a delay of %v", delay)

			x := host.State().Players[1].X
			steps := stepsIn(tb, host, 15*time.Second)
			assert.InDelta(t, steps, host.State().Players[1].X-x, 0, "no step goes back to an older sample, with a delay of %v", delay)
		}
	})
}

func TestInputIsInTimeAfterThePaceHasFallen(t *testing.T) {
	for delay := 24 * ms; delay < 28*ms; delay += ms { // each phase of a tick
		r := testgame.Rules{Netcode: rules.Resilient}
		tb := cooptest.NewTable(t, r, cooptest.TableOptions{Conditions: cooptest.Conditions{Delay: delay, Jitter: 2 * ms}})
		tb.Start()
		tb.Advance(3 * time.Second)
		require.NoError(t, tb.Players[0].SetPace(50))
		tb.Advance(20 * time.Second)
		assert.LessOrEqual(t, tb.Players[0].Stats().Players[1].ReplacedInputs, 6, "with a delay of %v", delay)
	}
}

type twentyHertz struct{ testgame.Rules }

func (r twentyHertz) Spec() rules.Spec {
	spec := r.Rules.Spec()
	spec.StepRate = 20
	return spec
}

func TestNoInputIsLostWhereAStepOutlastsAHeartbeat(t *testing.T) {
	for _, delay := range []time.Duration{2 * ms, 10 * ms, 20 * ms, 35 * ms} {
		r := twentyHertz{testgame.Rules{Netcode: rules.Resilient}}
		tb := cooptest.NewTable(t, r, cooptest.TableOptions{Conditions: cooptest.Conditions{Delay: delay}})
		tb.Start()
		require.NoError(t, tb.Players[0].SetPace(25))
		tb.Advance(5 * time.Second)
		before := tb.Players[1].Stats()
		tb.Advance(time.Minute)
		after := tb.Players[1].Stats()
		assert.InDelta(t, 300, after.UsedInputs-before.UsedInputs, 6, "with a delay of %v", delay)
	}
}

// slowMotion asks for half the pace while the first player stands right of the middle.
type slowMotion struct{ testgame.Rules }

func (slowMotion) Pace(g *game) rules.Pace {
	if g.Players[0].X > 0 {
		return 50
	}
	return 0
}

func TestStepSetsThePaceAndAReplayKeepsIt(t *testing.T) {
	eachPreset(t, func(t *testing.T, plain testgame.Rules) {
		r, recorded := slowMotion{plain}, &file{}
		tb := lobbyOf(t, 1, r)
		host, guest := tb.Players[0], join(tb, r, recorded.options())
		tb.Start()
		require.NoError(t, host.SetPace(200))
		tb.Advance(time.Second)
		host.Held = testgame.Held{Walk: 1}
		tb.Advance(time.Second)
		assert.InDelta(t, 60, stepsIn(tb, guest, 2*time.Second), 2)
		host.Held = testgame.Held{Walk: -1}
		tb.Advance(5 * time.Second)
		assert.InDelta(t, 240, stepsIn(tb, guest, 2*time.Second), 4, "the host's choice is back")
		host.Press(testgame.ButtonFinish)
		tb.Finish()
		<-guest.Leave()

		playback, err := replay.NewPlayer(recorded.read(t), r, nil)
		require.NoError(t, err)
		var changes []coop.Paced
		for last := rules.NormalPace; playback.Next() == nil; last = playback.Pace() {
			if playback.Pace() != last {
				changes = append(changes, coop.Paced{Pace: playback.Pace(), Step: playback.Step()})
			}
		}
		assert.Len(t, changes, 3)
		assert.Equal(t, eventsOf[coop.Paced](host), changes)
	})
}

func TestThePaceOutlastsItsHostAndReachesALateJoiner(t *testing.T) {
	r := testgame.Rules{Netcode: rules.Resilient}
	tb := runOf(t, 2, r)
	require.NoError(t, tb.Players[0].SetPace(300))
	tb.Advance(time.Second)
	tb.Players[0].Kill()
	tb.Advance(3 * time.Second)
	late := enter(tb, r, coop.JoinOptions{})
	tb.Advance(time.Second)
	assert.EqualValues(t, 300, latest[coop.Paced](late).Pace)
	assert.InDelta(t, 360, stepsIn(tb, late, 2*time.Second), 6)

	kept := saveOf(t, late)
	tb.Advance(100 * ms)
	next := resume(t, r, kept, "Ada")
	next.Advance(time.Second)
	assert.EqualValues(t, 300, next.Players[len(next.Players)-1].Stats().Pace)
}

func TestTheGraceIsATimeAtAnyPace(t *testing.T) {
	for _, pace := range []rules.Pace{25, 400} {
		t.Run(fmt.Sprint(pace), func(t *testing.T) {
			tb := runOf(t, 2, variant{Rules: testgame.Rules{Netcode: rules.Resilient}, spec: func(s *rules.Spec) { s.Grace = 20 * time.Second }})
			host := tb.Players[0]
			tb.Players[1].StepAway()
			tb.Advance(5 * time.Second)
			require.NoError(t, host.SetPace(pace))
			took := tb.Until("the slot is free", func() bool { return !host.State().Players[1].Away })
			assert.InDelta(t, 15, took.Seconds(), 0.5)
		})
	}
}

func TestASuccessorThatTookASnapshotKnowsHowLongAPlayerHasBeenAway(t *testing.T) {
	r := variant{Rules: resilient, spec: func(s *rules.Spec) { s.Grace = 20 * time.Second }}
	for _, pace := range []rules.Pace{25, 400} {
		t.Run(fmt.Sprint(pace), func(t *testing.T) {
			tb := runOf(t, 2, r)
			host := tb.Players[0]
			require.NoError(t, host.SetPace(pace))
			tb.Players[1].StepAway()
			tb.Advance(10 * time.Second)
			require.NoError(t, host.SetPace(rules.NormalPace))
			successor := enter(tb, r, coop.JoinOptions{})
			tb.Advance(2 * time.Second)
			host.Leave()
			took := tb.Until("the slot is free", func() bool { return !successor.State().Players[1].Away })
			assert.InDelta(t, 8, took.Seconds(), 1)
		})
	}
}
