package coop_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

func TestOneWhoSitsOutCanComeBackBeforeTheNextStep(t *testing.T) {
	r := variant{Rules: resilient, spec: func(s *rules.Spec) { s.StepRate = 4 }}
	for _, keep := range []bool{false, true} {
		tb := gather(t, r, coop.HostOptions{KeepSlots: keep}, "ada", "bo")
		host, guest := tb.Players[0], tb.Players[1]
		tb.Start()
		for _, text := range []string{"one", "two", "three"} {
			tb.Advance(1100 * ms)
			guest.SitOut()
			guest.JoinRun()
			tb.Advance(5 * time.Second)
			require.Equal(t, coop.PhaseRunning, guest.Phase(), guest.Failed().Message)
			require.NoError(t, guest.Command(testgame.Command{Text: text}))
			tb.Advance(2 * time.Second)
			assert.Contains(t, host.State().Players[guest.Debug().Slot].Commands, text)
		}
	}
}

func TestOneWhoSitsOutAsTheRunEndsIsNotTakenBackToIt(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		for wait := time.Duration(0); wait < 130*ms; wait += 32 * ms {
			tb := runOf(t, 2, r)
			host, guest := tb.Players[0], tb.Players[1]
			host.Press(testgame.ButtonFinish)
			tb.Advance(wait)
			guest.SitOut()
			tb.Advance(time.Second)
			host.Rematch()
			tb.Advance(time.Second)
			assert.Len(t, eventsOf[coop.Started](guest), 1, "after %v", wait)
			tb.Start()
			stillPlaying(t, tb, host, guest)
		}
	})
}

func TestADedicatedHostReopensOnceAllSitOutOfAClosedRun(t *testing.T) {
	w := newWorld(t, testgame.Rules{}, "ada", "bo")
	for _, p := range w.guests {
		require.Equal(t, coop.PhaseRunning, w.server.Phase())
		p.SitOut()
		w.Advance(time.Second)
	}
	require.Equal(t, coop.PhaseLobby, w.server.Phase())
	assert.False(t, w.guests[0].Lobby().Waits)
	w.server.Start()
	w.Advance(time.Second)
	assert.Equal(t, []string{"ada", "bo"}, []string{whose(w.guests[0]), whose(w.guests[1])})
}

func TestASurvivorMaySitOutWhileTheSuccessorFetchesItsSteps(t *testing.T) {
	for wait := time.Duration(0); wait < 1500*ms; wait += 64 * ms {
		tb := runOf(t, 3, resilient)
		host, successor, ahead := tb.Players[0], tb.Players[1], tb.Players[2]
		ahead.Endpoint.SetConditions(cooptest.Conditions{Delay: 50 * ms})
		tb.Network.SetPartitioned(host.Endpoint, successor.Endpoint, true)
		tb.Advance(time.Second)
		host.Kill()
		tb.Advance(wait)
		ahead.SitOut()
		tb.Advance(4 * time.Second)
		stillPlaying(t, tb, successor)
	}
}

func TestANewcomerWhoseRunEndsAsItCatchesUpWaitsForTheRematch(t *testing.T) {
	for _, netcode := range []rules.Netcode{rules.Resilient, rules.AdaptiveDelay | rules.CarryOn | rules.LateJoin} {
		r := testgame.Rules{Netcode: netcode}
		for wait := time.Duration(0); wait < 1500*ms; wait += 96 * ms {
			tb := runOf(t, 2, r)
			host, newcomer := tb.Players[0], tb.Add(r, coop.Options{})
			newcomer.Endpoint.SetConditions(cooptest.Conditions{Delay: 50 * ms})
			newcomer.Join(string(tb.Code), coop.JoinOptions{})
			tb.Advance(wait)
			host.Press(testgame.ButtonFinish)
			tb.Advance(15 * time.Second)
			require.Empty(t, newcomer.Failed().Message, "after %v", wait)
			host.Rematch()
			tb.Advance(time.Second)
			tb.Start()
			tb.Advance(time.Second)
			stillPlaying(t, tb, host, newcomer)
		}
	}
}
