package coop_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/testing/testgame"
)

func eachPreset(t *testing.T, test func(t *testing.T, r testgame.Rules)) {
	for _, netcode := range []rules.Netcode{rules.Classic, rules.Resilient} {
		t.Run(netcode.String(), func(t *testing.T) { test(t, testgame.Rules{Netcode: netcode}) })
	}
}

func TestKick(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		tb := lobbyOf(t, 4, r)
		host := tb.Players[0]
		tb.Players[1].Kick(4)
		host.Kick(host.Lobby().Self)
		host.Kick(99)
		host.Kick(3)
		assert.Equal(t, signal.Kicked, fails(t, tb, tb.Players[2], coop.ReasonRemoved).Cause)
		require.Len(t, host.Lobby().Players, 3)

		host.Start()
		tb.Play(30)
		host.Kick(host.Stats().Players[2].ID)
		assert.Equal(t, signal.Kicked, fails(t, tb, tb.Players[3], coop.ReasonRemoved).Cause)
		kicked := tb.Players[1].State().Players[2]
		assert.Equal(t, []any{rules.Kicked, false}, []any{kicked.Left, kicked.Away})
	})
}

func TestAKickedTokenDoesNotComeBack(t *testing.T) {
	tb := runOf(t, 3, resilient)
	tb.Players[1].StepAway()
	tb.Advance(time.Second)
	tb.Players[0].Kick(2)
	tb.Advance(time.Second)
	assert.False(t, tb.Players[2].State().Players[1].Away)
	back := enter(tb, resilient, coop.JoinOptions{Token: tb.Players[1].Token()})
	assert.Equal(t, signal.UnknownSeat, fails(t, tb, back, coop.ReasonRoom).Cause)
}

func TestALockKeepsOutAllButTokens(t *testing.T) {
	tb := runOf(t, 2, resilient)
	tb.Players[0].SetLocked(true)
	tb.Players[1].StepAway()
	tb.Advance(time.Second)
	assert.Equal(t, signal.Locked, fails(t, tb, enter(tb, resilient, coop.JoinOptions{}), coop.ReasonRoom).Cause)
	back := enter(tb, resilient, coop.JoinOptions{Token: tb.Players[1].Token()})
	assert.True(t, back.Lobby().Locked)
	tb.Players[0].SetLocked(false)
	tb.Advance(time.Second)
	stillPlaying(t, tb, tb.Players[0], back, enter(tb, resilient, coop.JoinOptions{}))
}

func TestSettingsAndReadyFlagsAreShownToAll(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		tb := lobbyOf(t, 3, r)
		require.NoError(t, tb.Players[0].SetSettings([]byte("hard")))
		require.NoError(t, tb.Players[1].SetSettings([]byte("easy")))
		assert.ErrorContains(t, tb.Players[0].SetSettings(make([]byte, coop.MaxSettings+1)), "the most is 1024")
		tb.Players[0].SetReady(true)
		tb.Players[2].SetReady(true)
		tb.Advance(time.Second)
		for _, p := range tb.Players {
			room := p.Lobby()
			assert.Equal(t, "hard", string(room.Settings))
			assert.Equal(t, []bool{true, false, true}, []bool{room.Players[0].Ready, room.Players[1].Ready, room.Players[2].Ready})
		}
		tb.Start()
		assert.Equal(t, "hard", tb.Players[1].State().Settings)
	})
}

func TestARematchKeepsTheRoomAndTheLinks(t *testing.T) {
	eachPreset(t, func(t *testing.T, r testgame.Rules) {
		r.Steps = 30
		tb := lobbyOf(t, 1, r)
		links := 0
		tap := &tapped{Rooms: tb.Network.NewEndpoint(), mute: func(m signal.Message) bool {
			if _, relay := m.(signal.Relay); relay {
				links++
			}
			return false
		}}
		host, guest := tb.Players[0], join(tb, r, coop.Options{Rooms: tap})
		guest.SetReady(true)
		tb.Start()
		host.Rematch() // too early
		guest.Press(testgame.ButtonCount)
		tb.Finish()
		guest.Rematch() // not its call
		tb.Advance(30 * time.Second)
		require.Equal(t, coop.PhaseEnded, guest.Phase())

		host.Rematch()
		host.Start() // too early
		tb.Advance(time.Second)
		require.Equal(t, coop.PhaseLobby, guest.Phase())
		assert.False(t, guest.Lobby().Players[1].Ready)
		guest.Choose("blue")
		third := join(tb, r, coop.Options{})
		tb.Start()
		tb.Finish()
		assert.Regexp(t, `^L+SRRL+SRR$`, shape(guest))
		assert.Equal(t, []testgame.Player{{Pick: "red"}, {Pick: "blue"}, {Pick: "red"}}, third.State().Players)
		assert.Equal(t, 1, links)
	})
}

func TestARematchAfterTheHostHasGone(t *testing.T) {
	tb := runOf(t, 3, testgame.Rules{Netcode: rules.Resilient, Steps: 30})
	tb.Finish()
	tb.Players[0].Leave()
	tb.Advance(2 * time.Second)
	assert.Equal(t, []coop.Migrated{{Host: 1, Step: 30, Term: 1}}, eventsOf[coop.Migrated](tb.Players[1]))
	tb.Players[1].Rematch()
	tb.Advance(time.Second)
	tb.Players[1].Start()
	tb.Advance(time.Second)
	tb.Finish()
	assert.Regexp(t, `^L+SRRL+SRR$`, shape(tb.Players[2]))
	assert.Len(t, tb.Players[2].State().Players, 2)
}

func TestOneWhoReloadsAfterTheEndIsInTheRematch(t *testing.T) {
	r := testgame.Rules{Netcode: rules.Resilient, Steps: 30}
	tb := runOf(t, 2, r)
	tb.Finish()
	tb.Players[1].StepAway()
	back := tb.Add(r, coop.Options{})
	back.Join("", coop.JoinOptions{Token: tb.Players[1].Token()})
	tb.Advance(30 * time.Second)
	require.Equal(t, coop.PhaseEnded, back.Phase())
	assert.Equal(t, tb.Players[0].State(), back.State())
	tb.Players[0].Rematch()
	tb.Advance(time.Second)
	tb.Start()
	tb.Finish()
	assert.Len(t, back.State().Players, 2)
}
