package coop_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

// chatty emits 1,000 events a step.
func chatty(steps rules.Step) variant {
	return variant{Rules: testgame.Rules{Steps: steps}, onStep: func(_ *game, _ rules.PlayerInputs, out *rules.Events) {
		for range 1000 {
			out.Emit("noise")
		}
	}}
}

func offlineRun(t *testing.T, r rules.CoopRules[game]) (*coop.Client[game], *cooptest.Ticker) {
	ticker := &cooptest.Ticker{}
	c, err := coop.NewClient(r, coop.Options{Ticker: ticker})
	require.NoError(t, err)
	c.Host(coop.HostOptions{})
	c.Update(coop.Controls{})
	c.Start()
	t.Cleanup(func() { c.Leave() })
	return c, ticker
}

func TestEventsThatGoUnreadFailTheSeat(t *testing.T) {
	c, ticker := offlineRun(t, chatty(0))
	for range 100 {
		ticker.Advance(16 * ms)
		c.Update(coop.Controls{})
	}
	events := slices.Collect(c.Update(coop.Controls{}))
	require.Len(t, events, coop.MaxEvents+1)
	f := events[coop.MaxEvents].(coop.Failed)
	assert.Equal(t, coop.ReasonBug, f.Reason)
	assert.Contains(t, f.Message, "went unread")
	assert.Zero(t, ticker.Running())
}

func TestAHiddenTabDropsItsOldestRunEventsButNeverTheEnd(t *testing.T) {
	r := chatty(100)
	emit := r.onStep
	r.onStep = func(g *game, in rules.PlayerInputs, out *rules.Events) {
		for range 1 + 39*int(in.Step/99) { // enough after the end to push it out
			emit(g, in, out)
		}
	}
	c, ticker := offlineRun(t, r)
	ticker.Advance(5 * time.Second)
	events := slices.Collect(c.Update(coop.Controls{}))
	assert.IsType(t, coop.Lobby{}, events[0])
	assert.IsType(t, coop.Started{}, events[1])
	assert.Equal(t, coop.Run{Event: rules.Ended{Outcome: "finished"}, Step: 99, Ended: true}, events[2])
	assert.Equal(t, 4+139*1000, len(events)+c.Debug().DroppedEvents)
	assert.Equal(t, coop.PhaseEnded, c.Phase())
}

func TestLobbyAndWaitingCoalesceForASlowReader(t *testing.T) {
	tb := lobbyOf(t, 2, testgame.Rules{})
	host, guest := tb.Players[0], tb.Players[1]
	unread := func(during func()) string {
		host.Hidden, host.Events = true, nil
		during()
		host.Hidden = false
		tb.Advance(100 * ms)
		return shape(host)
	}
	choose := func(picks ...string) {
		for _, pick := range picks {
			guest.Choose(pick)
			tb.Advance(100 * ms)
		}
	}
	assert.Equal(t, "L", unread(func() { choose("red", "green", "blue") }))
	assert.Equal(t, "blue", host.Lobby().Players[1].Pick)
	assert.Empty(t, unread(func() { choose("red", "blue") }), "it is as the reader last saw it")

	tb.Start()
	offer := func(n uint16) {
		guest.Press(testgame.ButtonOffer)
		tb.Advance(time.Second)
		require.NoError(t, guest.Answer(testgame.Answer{Offer: n}))
		tb.Advance(time.Second)
	}
	assert.Empty(t, unread(func() { offer(0) }))
	assert.Equal(t, "W", unread(func() { offer(1); offer(9) }))
}
