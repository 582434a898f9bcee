package coop_test

import (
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

func TestTheLobbyShowsTheRoom(t *testing.T) {
	tb := lobbyOf(t, 1, testgame.Rules{})
	assert.False(t, tb.Players[0].Lobby().CanStart)
	guest := join(tb, testgame.Rules{}, coop.Options{})
	guest.Choose("blue")
	tb.Advance(time.Second)
	want := coop.Lobby{
		Role: coop.RoleGuest, Code: tb.Code, Self: 2, MaxPlayers: 4, CanStart: true, Picks: []string{"red", "green", "blue"},
		Players: []coop.LobbyPlayer{
			{ID: 1, Name: "Host", Linked: true, Compatible: true},
			{ID: 2, Name: "Guest 2", Pick: "blue", Linked: true, Compatible: true},
		},
	}
	assert.Equal(t, want, guest.Lobby())
	want.Role, want.Self = coop.RoleHost, 1
	assert.Equal(t, want, tb.Players[0].Lobby())

	before := len(guest.Events)
	tb.Advance(time.Hour / 10)
	assert.Len(t, guest.Events, before, "a lobby has no lifetime, and speaks only on a change")
}

func TestAGuestWhoLinksAsTheHostStartsIsInOrOut(t *testing.T) {
	outcomes := map[string]int{}
	for head := time.Duration(0); head < 400*ms; head += cooptest.TickInterval {
		tb := lobbyOf(t, 2, testgame.Rules{Steps: 20})
		late := tb.Add(testgame.Rules{Steps: 20}, coop.Options{})
		late.Join(string(tb.Code), coop.JoinOptions{})
		tb.Advance(head)
		tb.Players[0].Start()
		tb.Advance(2 * time.Second)

		f, slots := late.Failed(), 2
		if f.Reason == "" {
			require.Equal(t, coop.PhaseEnded, late.Phase())
			slots = 3
		}
		require.Equal(t, coop.PhaseEnded, tb.Players[1].Phase())
		require.Len(t, tb.Players[1].State().Players, slots)
		outcomes[string(f.Reason)+string(f.Cause)]++
	}
	assert.Len(t, outcomes, 3)
	for _, outcome := range []string{"", string(coop.ReasonLeftOut), string(coop.ReasonRoom) + string(signal.Started)} {
		assert.Contains(t, outcomes, outcome)
	}
}

func TestAGuestWhoLeavesAsTheHostStartsHoldsNobodyUp(t *testing.T) {
	for _, players := range []int{2, 3} {
		for offset := -16 * ms; offset < 120*ms; offset += cooptest.TickInterval {
			tb := lobbyOf(t, players, testgame.Rules{Steps: 20})
			host, leaver := tb.Players[0], tb.Players[1]
			first, second := host.Start, func() { leaver.Leave() }
			if offset < 0 {
				first, second = second, first
			}
			first()
			tb.Advance(offset.Abs())
			second()
			tb.Advance(time.Second)

			require.Equal(t, coop.PhaseEnded, host.Phase())
			slots := host.State().Players
			require.GreaterOrEqual(t, len(slots), 2, "never fewer than MinPlayers")
			if len(slots) == players {
				require.Equal(t, rules.Quit, slots[1].Left)
			}
		}
	}
}

func TestPlayersPastMaxPlayersAreLeftOut(t *testing.T) {
	tb := lobbyOf(t, 4, testgame.Rules{MaxPlayers: 2})
	assert.True(t, tb.Players[0].Lobby().CanStart)
	tb.Players[0].Start()
	fails(t, tb, tb.Players[2], coop.ReasonLeftOut)
	fails(t, tb, tb.Players[3], coop.ReasonLeftOut)
	tb.Play(10)
	assert.Len(t, tb.Players[1].State().Players, 2)
}

func TestEmptyAndUnknownPicksFallBack(t *testing.T) {
	tb := cooptest.NewTable(t, testgame.Rules{MaxPlayers: 5}, cooptest.TableOptions{
		Players: 5, Picks: []string{"", "mauve", "blue", strings.Repeat("x", 5000), "\xff"},
	})
	tb.Start()
	var picks []string
	for _, p := range tb.Players[1].State().Players {
		picks = append(picks, p.Pick)
	}
	assert.Equal(t, []string{"red", "red", "blue", "red", "red"}, picks)
}

func TestASilentGuestLeavesAtStepZero(t *testing.T) {
	tb := lobbyOf(t, 3, testgame.Rules{})
	host, silent := tb.Players[0], tb.Players[1]
	silent.Frozen = true
	host.Start()
	took := tb.Until("step 0", func() bool { return tb.Players[2].Stats().Step > 0 })
	assert.InDelta(t, 10*time.Second, took, float64(200*ms))
	assert.Equal(t, []coop.Waiting{{For: []rules.Slot{1}}, {}}, eventsOf[coop.Waiting](host))
	gone := tb.Players[2].State().Players[1]
	assert.Equal(t, []any{rules.NotReady, rules.Step(0)}, []any{gone.Left, gone.LeftAt})
	silent.Frozen = false
	fails(t, tb, silent, coop.ReasonRemoved)
}

func TestTheHostStartsOnItsLastRosterIfTheServerIsSilent(t *testing.T) {
	tb := lobbyOf(t, 1, testgame.Rules{})
	tap := &tapped{Rooms: tb.Network.NewEndpoint(), mute: func(m signal.Message) bool { return m == signal.Start{} }}
	host := tb.Add(testgame.Rules{}, coop.Options{Rooms: tap})
	host.Host(coop.HostOptions{})
	tb.Until("the room", func() bool { return host.Lobby().Code != "" })
	tb.Code = host.Lobby().Code
	guest := join(tb, testgame.Rules{}, coop.Options{})
	host.Start()
	assert.InDelta(t, 3*time.Second, tb.Until("the start", func() bool { return guest.Phase() == coop.PhaseRunning }), float64(100*ms))
}

func TestALinkThatOnlyOneEndThinksOpenIsMadeAgain(t *testing.T) {
	tb := cooptest.NewTable(t, testgame.Rules{}, cooptest.TableOptions{Players: 1, Conditions: near, NoRelay: true})
	tap := &tapped{Rooms: tb.Network.NewEndpoint(), send: func(coop.Channel, []byte) []byte { return nil }}
	tb.Add(testgame.Rules{}, coop.Options{Rooms: tap}).Join(string(tb.Code), coop.JoinOptions{})
	tb.Advance(5 * time.Second)
	for _, p := range tb.Players {
		assert.False(t, p.Lobby().Players[1].Linked)
	}
	tap.send = nil
	tb.Until("a second link", func() bool { return tb.Players[0].Lobby().CanStart })
	tb.Start()
	tb.Play(10)
	assert.Equal(t, 4, tb.Network.Unclosed(), "two connections, and the two ends of one link")
}

func TestAGuestWhoSleepsInTheLobbyLinksAgain(t *testing.T) {
	tb := lobbyOf(t, 2, testgame.Rules{})
	tb.Players[1].Frozen = true
	tb.Advance(2 * time.Minute)
	assert.False(t, tb.Players[0].Lobby().CanStart)
	tb.Players[1].Frozen = false
	tb.Until("a second link", func() bool { return tb.Players[0].Lobby().CanStart })
	tb.Start()
	tb.Play(10)
}
