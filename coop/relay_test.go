package coop_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

func pathOf(p *player) coop.Path { return p.Stats().Links[0].Path }

// firewalled adds a guest that has no UDP.
func firewalled(tb *table, r rules.CoopRules[game]) *player {
	p := tb.Add(r, coop.Options{})
	p.Endpoint.SetUDPBlocked(true)
	p.Join(string(tb.Code), coop.JoinOptions{})
	return p
}

func linked(p *player) func() bool {
	return func() bool {
		players := p.Lobby().Players
		return len(players) > 1 && players[len(players)-1].Linked
	}
}

func TestAGuestWithNoUDPPlaysThroughTheServer(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		r.Steps = 600
		tb := lobbyOf(t, 2, r)
		p := firewalled(tb, r)
		assert.InDelta(t, 3300*ms, tb.Until("the relay", linked(p)), float64(300*ms))
		tb.Start()
		tb.Play(100)
		assert.Equal(t, []coop.Path{coop.PathDirect, coop.PathRelay}, []coop.Path{pathOf(tb.Players[1]), pathOf(p)})
		assert.Equal(t, coop.PathRelay, tb.Players[0].Stats().Links[1].Path)
		stillPlaying(t, tb, tb.Players...)
		tb.Finish()
	})
}

func TestWithTheRelayOffItGetsNoLink(t *testing.T) {
	tb := cooptest.NewTable(t, testgame.Rules{}, cooptest.TableOptions{Conditions: near, NoRelay: true})
	assert.Equal(t, signal.NoLink, fails(t, tb, firewalled(tb, testgame.Rules{}), coop.ReasonRoom).Cause)
}

func TestARunMovesToTheRelayAndBack(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		for _, c := range []struct {
			loser  int
			outage time.Duration
		}{{0, 5 * time.Second}, {1, 5 * time.Second}, {1, 5 * time.Minute}} {
			tb := runOf(t, 2, r)
			guest, endpoint := tb.Players[1], tb.Players[c.loser].Endpoint
			endpoint.SetUDPBlocked(true)
			assert.Less(t, stall(tb, guest, c.outage), 1400*ms)
			assert.Equal(t, coop.PathRelay, pathOf(guest))
			endpoint.SetUDPBlocked(false)
			assert.Less(t, stall(tb, guest, 3*time.Second), 150*ms)
			assert.Equal(t, coop.PathDirect, pathOf(guest))
			assert.Empty(t, eventsOf[testgame.Left](guest))
			assert.Equal(t, 4, tb.Network.Unclosed(), "two connections, and the two ends of one link")
		}
	})
}

func TestAGoodbyePassesThroughTheRelay(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		tb := lobbyOf(t, 2, r)
		p := firewalled(tb, r)
		tb.Until("the relay", linked(p))
		tb.Start()
		tb.Play(60)
		p.Leave()
		tb.Advance(300 * ms)
		assert.Equal(t, rules.Quit, tb.Players[0].State().Players[2].Left)
	})
}

func TestARelayedRunOutlivesARestartOfTheServer(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		tb := lobbyOf(t, 2, r)
		p := firewalled(tb, r)
		tb.Until("the relay", linked(p))
		tb.Start()
		tb.Play(60)
		tb.Network.RestartServer()
		assert.Less(t, stall(tb, p, 10*time.Second), 3500*ms)
		stillPlaying(t, tb, tb.Players...)
	})
}

func TestAGuestOnTheRelayFindsANewHostAtOnce(t *testing.T) {
	tb := lobbyOf(t, 2, resilient)
	p := firewalled(tb, resilient)
	tb.Until("the relay", linked(p))
	tb.Start()
	tb.Play(60)
	tb.Players[0].Leave()
	assert.Less(t, stall(tb, p, 5*time.Second), time.Second)
	assert.Empty(t, eventsOf[coop.Resynced](p))
	stillPlaying(t, tb, tb.Players[1:]...)
}

// A snapshot of many parts is reliable traffic that shows any gap, repeat or swap.
// Its receiver's UDP comes and goes, and the server drops a share of its packets.
func TestNothingIsLostOrDoubledAsALinkMoves(t *testing.T) {
	noise := make([]byte, 400_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	r := faulty{Rules: resilient, fault: func(g *game, _ *rules.Events) {
		if g.Steps == 1 {
			g.Settings = strings.ToValidUTF8(string(noise), "")
		}
	}}
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 1))
			tb := cooptest.NewTable(t, r, cooptest.TableOptions{Players: 1, Seed: seed + 1, Conditions: cooptest.Conditions{Delay: 60 * ms, Jitter: 20 * ms, Loss: 0.03}})
			tb.Players[0].Leave()
			host := tb.Add(r, coop.Options{Rooms: &tapped{Rooms: tb.Network.NewEndpoint(), mute: func(m signal.Message) bool {
				_, carried := m.(signal.Packet)
				return carried && random.IntN(10) == 0
			}}})
			host.Host(coop.HostOptions{})
			host.SetBots(1)
			tb.Until("the room", func() bool { return host.Lobby().CanStart })
			host.Start()
			p := tb.Add(r, coop.Options{})
			tb.Advance(time.Second)
			p.Join(string(host.Lobby().Code), coop.JoinOptions{})
			tb.Until("the first part", func() bool { return len(eventsOf[coop.Syncing](p)) > 0 })
			for blocked := true; len(eventsOf[coop.Started](p)) == 0; blocked = !blocked {
				require.Less(t, tb.Now(), time.Minute)
				p.Endpoint.SetUDPBlocked(blocked)
				if tb.Advance(time.Duration(random.IntN(500)) * ms); blocked {
					tb.Advance(1500 * ms)
				}
			}
			progress := eventsOf[coop.Syncing](p)
			for i := 1; i < len(progress); i++ {
				require.Greater(t, progress[i].Received, progress[i-1].Received, "the transfer never starts again")
			}
			require.NoError(t, p.Debug().Err)
		})
	}
}

func TestAHostWaitsOnlyIfAllItsGuestsWentWithTheServer(t *testing.T) {
	for direct, waits := range []bool{true, false} {
		tb := lobbyOf(t, 1+direct, resilient)
		guest := firewalled(tb, resilient)
		tb.Until("the relay", linked(guest))
		tb.Start()
		tb.Play(60)
		host := tb.Players[0]
		before := host.Stats().Step
		tb.Network.SetServerDown(true)
		tb.Advance(5 * time.Second)
		assert.Equal(t, waits, host.Stats().Step-before < 30, "%d steps", host.Stats().Step-before)
		tb.Network.SetServerDown(false)
		tb.Advance(4 * time.Second)
		stillPlaying(t, tb, tb.Players...)
	}
}

func TestAGuestOnTheRelayWaitsForTheServer(t *testing.T) {
	for _, c := range []struct {
		rules   testgame.Rules
		started bool
		outage  time.Duration
	}{
		{testgame.Rules{}, false, 20 * time.Second}, {testgame.Rules{}, true, 7 * time.Second},
		{resilient, false, 20 * time.Second}, {resilient, true, time.Minute},
	} {
		for seed := range uint64(4) {
			tb := cooptest.NewTable(t, c.rules, cooptest.TableOptions{Seed: seed + 1, Conditions: near})
			tb.Until("the relay", linked(firewalled(tb, c.rules)))
			if c.started {
				tb.Start()
			}
			tb.Network.SetServerDown(true)
			tb.Advance(c.outage)
			tb.Network.SetServerDown(false)
			if tb.Advance(8 * time.Second); !c.started {
				tb.Start()
				tb.Play(30)
			}
			stillPlaying(t, tb, tb.Players...)
		}
	}
}

func TestARestartedProgramHearsNothingMeantForTheLast(t *testing.T) {
	for seed := range uint64(6) {
		tb := cooptest.NewTable(t, resilient, cooptest.TableOptions{Seed: seed + 1, Conditions: cooptest.Conditions{Delay: 60 * ms}})
		tb.Start()
		old := tb.Players[1]
		old.Endpoint.SetUDPBlocked(true)
		tb.Advance(30 * time.Second)
		old.Endpoint.SetCut(true)
		tb.Advance(time.Second + time.Duration(seed)*20*ms)
		p := enter(tb, resilient, coop.JoinOptions{Token: old.Token()})
		tb.Advance(3 * time.Second)
		assert.Equal(t, coop.PathDirect, pathOf(p))
	}
}

func TestAGuestOffersAgainAsSoonAsItsHostIsBack(t *testing.T) {
	for late := 2 * time.Second; late < 8*time.Second; late += 700 * ms {
		tb := lobbyOf(t, 1, resilient)
		kept, back := false, false
		rooms := &tapped{Rooms: tb.Network.NewEndpoint(), mute: func(m signal.Message) bool {
			_, joining := m.(signal.Join)
			_, welcomed := m.(signal.Alive)
			back = back || welcomed
			return joining && kept
		}}
		host := tb.Add(resilient, coop.Options{Rooms: rooms})
		tb.Players[0].Leave()
		host.Host(coop.HostOptions{})
		tb.Until("the room", func() bool { return host.Lobby().Code != "" })
		tb.Code = host.Lobby().Code
		guest := firewalled(tb, resilient)
		tb.Until("the relay", linked(guest))
		host.Start()
		tb.Advance(time.Second)

		tb.Network.RestartServer()
		kept = true
		tb.Advance(late)
		kept, back = false, false
		tb.Until("the host is back", func() bool { return back })
		step := guest.Stats().Step
		took := tb.Until("the guest plays", func() bool { return guest.Stats().Step > step })
		assert.Less(t, took, 1500*ms, "with a host that is %v late", late)
		assert.Empty(t, eventsOf[coop.Migrated](guest))
	}
}
