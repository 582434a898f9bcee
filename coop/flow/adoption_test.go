package flow_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/flow"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

var toTheLobby = []string{"ready:mainMenu", "play:lobby"}

func plainWorld(t *testing.T) *world {
	return &world{Table: cooptest.NewTable(t, classic, cooptest.TableOptions{Conditions: near}), t: t, rules: classic}
}

func (w *world) install(index int, options flow.Options) *player {
	p := &player{client: w.Players[index]}
	options.Services.Progression = &p.bank
	p.Flow = flow.Install(p.client.Client, options)
	return p
}

func TestAFlowAdoptsARunningMatchAndStartsNothing(t *testing.T) {
	for name, who := range map[string][]int{"the host": {0}, "a guest": {1}, "both": {0, 1}} {
		t.Run(name, func(t *testing.T) {
			w := plainWorld(t)
			w.Start()
			w.Play(30)
			var players []*player
			for _, i := range who {
				p := w.install(i, flow.Options{})
				require.Equal(t, flow.StateLive, p.State())
				players = append(players, p)
				w.Advance(100 * time.Millisecond)
			}
			w.finish(players...)
			for _, p := range players {
				assert.Equal(t, slices.Concat(toTheLobby, oneMatch), p.trail())
				assert.Equal(t, 1, p.starts())
				require.Len(t, p.bank.paid, 1)
				assert.Equal(t, players[0].bank.paid[0].Run, p.bank.paid[0].Run)
			}
		})
	}
}

func TestAPassiveFlowFollowsAndNeverStarts(t *testing.T) {
	w := plainWorld(t)
	host, guest := w.install(0, flow.Options{Passive: true}), w.install(1, flow.Options{Passive: true})
	assert.False(t, host.Request(flow.EventSearch))
	assert.False(t, host.Request(flow.EventLeave))
	assert.False(t, host.Deploy())
	assert.False(t, host.WalkAway())
	w.Advance(10 * time.Second)
	require.Equal(t, coop.PhaseLobby, host.client.Phase())

	host.client.Start()
	w.finish(host, guest)
	host.client.Rematch()
	w.requireTogether(host, guest)
	for _, p := range []*player{guest, host} {
		p.client.Leave()
		assert.Equal(t, slices.Concat(toTheLobby, oneMatch, []string{"toLobby:lobby", "leave:mainMenu"}), p.trail())
		assert.Len(t, p.bank.paid, 1)
		assert.Equal(t, coop.PhaseIdle, p.client.Phase())
	}
}

func TestInstallingTwiceReturnsTheFirstFlow(t *testing.T) {
	w := plainWorld(t)
	first := w.install(0, flow.Options{})
	assert.Same(t, first.Flow, flow.Install(first.client.Client, flow.Options{Passive: true}))
	assert.True(t, first.Deploy())
	w.finish(first)
	assert.Equal(t, 1, first.starts())
}

func TestAFlowCanBeCalledFromAView(t *testing.T) {
	w := newWorld(t, classic)
	party := w.party(2, flow.Options{})
	w.bring(flow.StateLive, party)
	require.True(t, party[1].client.View(func(coop.Frame[testgame.Game]) { party[1].Request(flow.EventAbandon) }))
	party[1].requireOneAbandonedReport(t)
}
