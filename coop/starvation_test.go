package coop_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

func TestAStarvedHostSlowsTheRunAndDropsNobody(t *testing.T) {
	loads := []cooptest.Starvation{{Gap: 30 * ms, Lag: 9 * time.Second}, {Gap: 300 * ms, Lag: 9 * time.Second}, {Gap: 2800 * ms}}
	for name, c := range map[string]struct {
		netcode          rules.Netcode
		relayed, noRelay bool
	}{
		"classic":             {netcode: rules.Classic},
		"resilient":           {netcode: rules.Resilient},
		"relayed":             {netcode: rules.Resilient, relayed: true},
		"classic, no relay":   {netcode: rules.Classic, noRelay: true},
		"resilient, no relay": {netcode: rules.Resilient, noRelay: true},
	} {
		for _, load := range loads {
			t.Run(fmt.Sprint(name, load), func(t *testing.T) {
				tb := cooptest.NewTable(t, testgame.Rules{Netcode: c.netcode}, cooptest.TableOptions{Players: 3, Conditions: near, NoRelay: c.noRelay})
				host, guest := tb.Players[0], tb.Players[1]
				host.Endpoint.SetUDPBlocked(c.relayed)
				tb.Advance(3 * time.Second)
				tb.Start()
				tb.Play(60)

				host.Starve(load)
				tb.Advance(30 * time.Second)
				assert.Equal(t, []bool{true, false, false}, slowness(guest))
				assert.Less(t, guest.Stats().Step, rules.Step(1500), "of 1,860 at full speed")

				host.Starve(cooptest.Starvation{})
				tb.Advance(5 * time.Second)
				before := guest.Stats()
				tb.Advance(time.Second)
				assert.InDelta(t, 60, int(guest.Stats().Step-before.Step), 2)
				assert.Equal(t, before.Players[1].ReplacedInputs, guest.Stats().Players[1].ReplacedInputs)
				assert.Equal(t, []bool{false, false, false}, slowness(guest))
				assert.Empty(t, eventsOf[testgame.Left](host))
				assert.Empty(t, eventsOf[coop.Migrated](guest))
			})
		}
	}
}

func slowness(p *player) (slow []bool) {
	for _, s := range p.Stats().Players {
		slow = append(slow, s.Slow)
	}
	return slow
}

func TestAStarvedHostStillDropsASilentGuest(t *testing.T) {
	for _, netcode := range []rules.Netcode{rules.Classic, rules.Resilient} {
		tb := runOf(t, 3, testgame.Rules{Netcode: netcode})
		tb.Players[0].Starve(cooptest.Starvation{Gap: 200 * ms, Lag: time.Second})
		tb.Players[2].Kill()
		tb.Advance(15 * time.Second)
		assert.Len(t, eventsOf[testgame.Left](tb.Players[1]), 1)
	}
}

func TestNeitherOneSleepNorFewFramesIsStarvation(t *testing.T) {
	tb := runOf(t, 2, resilient)
	host := tb.Players[0]
	host.Frozen = true
	tb.Advance(2 * time.Second)
	host.Frozen = false
	host.Starve(cooptest.Starvation{Gap: 80 * ms})
	tb.Advance(10 * time.Second)
	for _, w := range eventsOf[coop.Waiting](host) {
		assert.Empty(t, w.Slow)
	}
	assert.Greater(t, host.Stats().Step, rules.Step(590))
}

func TestAnOverloadedHostKeepsTheLobbyThatFourteenLeave(t *testing.T) {
	for name, overload := range map[string]func(*player){
		"rare ticks":    func(p *player) { p.Starve(cooptest.Starvation{Gap: 7 * time.Second}) },
		"late messages": func(p *player) { p.Starve(cooptest.Starvation{Gap: 2800 * ms, Lag: 4 * time.Second}) },
		"one stall":     func(p *player) { p.Spend(7 * time.Second) },
	} {
		t.Run(name, func(t *testing.T) {
			tb := lobbyOf(t, 16, testgame.Rules{Netcode: rules.Resilient, MaxPlayers: 16})
			host := tb.Players[0]
			overload(host)
			for _, p := range tb.Players[2:] {
				p.Leave()
			}
			tb.Advance(30 * time.Second)
			host.Starve(cooptest.Starvation{})
			tb.Advance(15 * time.Second)
			for _, l := range eventsOf[coop.Lobby](host) {
				assert.Equal(t, coop.RoleHost, l.Role)
			}
			if players := host.Lobby().Players; assert.Len(t, players, 2) {
				assert.True(t, players[1].Linked)
			}
		})
	}
}

func TestANewcomerDoesNotUnseatAStarvedHost(t *testing.T) {
	tb := lobbyOf(t, 1, resilient)
	tb.Players[0].Starve(cooptest.Starvation{Gap: 300 * ms, Lag: 3 * time.Second})
	guest := join(tb, resilient, coop.Options{})
	assert.Equal(t, coop.RoleGuest, guest.Lobby().Role)
}

func TestALobbyWaitsOnlySoLongForItsHost(t *testing.T) {
	for name, c := range map[string]struct {
		lose func(*player)
		took time.Duration
	}{
		"frozen":       {func(p *player) { p.Frozen = true }, 10 * time.Second},
		"stepped away": {func(p *player) { p.StepAway() }, 0},
	} {
		t.Run(name, func(t *testing.T) {
			tb := lobbyOf(t, 3, resilient)
			c.lose(tb.Players[0])
			took := tb.Until("a guest hosts", func() bool { return tb.Players[1].Lobby().Role == coop.RoleHost })
			assert.InDelta(t, c.took.Seconds(), took.Seconds(), 0.7)
		})
	}
}
