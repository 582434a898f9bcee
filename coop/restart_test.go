package coop_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/testing/cooptest"
	"github.com/coopkit/coopkit/testing/testgame"
)

// watched is an endpoint whose dials and server messages a test sees.
type watched struct {
	coop.Rooms
	onDial func()
	// alter may change what the server says.
	alter func(signal.Message) signal.Message
}

type watchedConn struct {
	coop.Conn
	watch *watched
}

func (w *watched) Dial() coop.Conn {
	if w.onDial != nil {
		w.onDial()
	}
	return watchedConn{w.Rooms.Dial(), w}
}

func (c watchedConn) Poll() (signal.Message, error) {
	m, err := c.Conn.Poll()
	if m != nil && c.watch.alter != nil {
		m = c.watch.alter(m)
	}
	if e, final := m.(signal.Error); final {
		return nil, &e
	}
	return m, err
}

func TestALobbyComesBackUnderItsCode(t *testing.T) {
	for _, r := range []testgame.Rules{{}, resilient} {
		for _, outage := range []time.Duration{0, 20 * time.Second} {
			tb := lobbyOf(t, 3, r)
			before := tb.Players[0].Lobby()
			tb.Network.SetServerDown(true)
			tb.Advance(outage)
			tb.Network.SetServerDown(false)
			tb.Advance(3500 * ms)
			assert.Equal(t, before, tb.Players[0].Lobby())

			join(tb, r, coop.Options{})
			tb.Advance(time.Minute)
			tb.Start()
			tb.Play(30)
			assert.Len(t, tb.Players[3].State().Players, 4)
		}
	}
}

func TestALobbyGivesUpOnAServerThatStaysDown(t *testing.T) {
	tb := lobbyOf(t, 2, testgame.Rules{})
	tb.Network.SetServerDown(true)
	for _, p := range tb.Players {
		tb.Until("it gives up", func() bool { return p.Failed().Reason != "" })
		assert.Equal(t, signal.Unreachable, p.Failed().Cause)
	}
	assert.InDelta(t, 32*time.Second, tb.Now(), float64(2*time.Second))
}

func TestAClassicGuestThatDiesAfterARestartIsMissedAtOnce(t *testing.T) {
	tb := lobbyOf(t, 3, testgame.Rules{})
	tb.Network.RestartServer()
	tb.Advance(3 * time.Second)
	tb.Players[2].Kill()
	assert.Less(t, tb.Until("it is missed", func() bool { return len(tb.Players[0].Lobby().Players) == 2 }), 100*ms)
}

func TestAClassicSeatEndsWithItsOwnConnection(t *testing.T) {
	tb := lobbyOf(t, 2, testgame.Rules{})
	tb.Network.SetServerCut(true)
	tb.Advance(31 * time.Second)
	tb.Network.SetServerCut(false)
	for _, p := range tb.Players {
		tb.Until("it gives up", func() bool { return p.Failed().Reason != "" })
	}
	assert.Equal(t, signal.Lost, tb.Players[0].Failed().Cause, "its record does not revive the room")
}

func TestARunNeverNoticesARestartAndLosesNothingByIt(t *testing.T) {
	tb := runOf(t, 3, resilient)
	host, heir, mover := tb.Players[0], tb.Players[1], tb.Players[2]
	for range 2 {
		tb.Network.RestartServer()
		assert.Less(t, stall(tb, mover, 4*time.Second), 50*ms)
	}
	assert.Empty(t, eventsOf[coop.Reconnecting](mover))

	mover.Endpoint.Move()
	late := enter(tb, resilient, coop.JoinOptions{})
	tb.Advance(10 * time.Second)
	stillPlaying(t, tb, tb.Players...)
	host.Kill()
	tb.Advance(5 * time.Second)
	stillPlaying(t, tb, heir, mover, late)
	assert.Len(t, eventsOf[coop.Migrated](late), 1)

	heir.Press(testgame.ButtonFinish)
	tb.Finish()
	heir.Rematch()
	tb.Until("the lobby is back", func() bool { return heir.Phase() == coop.PhaseLobby && heir.Lobby().CanStart })
	tb.Advance(time.Second)
	heir.Start()
	tb.Advance(time.Second)
	stillPlaying(t, tb, heir, mover, late)
}

func TestAHostThatDiesWithTheServerIsFollowed(t *testing.T) {
	tb := runOf(t, 3, resilient)
	tb.Players[0].Kill()
	tb.Network.RestartServer()
	took := tb.Until("a guest takes over", func() bool { return len(eventsOf[coop.Migrated](tb.Players[2])) > 0 })
	assert.InDelta(t, 11500*ms, took, float64(1500*ms))
	stillPlaying(t, tb, tb.Players[1:]...)
}

func TestAGuestThatMovesWhileTheRoomHasNoHostFindsTheNextOne(t *testing.T) {
	tb := runOf(t, 3, resilient)
	host, mover := tb.Players[0], tb.Players[2]
	tb.Network.RestartServer()
	tb.Advance(3 * time.Second)
	host.Leave()
	tb.Advance(time.Second)
	mover.Endpoint.Move()
	assert.Less(t, tb.Until("it has a host", func() bool { return len(eventsOf[coop.Migrated](mover)) > 0 }), 10*time.Second)
}

func TestATokenThatComesBeforeAnyRecordWaits(t *testing.T) {
	tb := runOf(t, 2, resilient)
	host, guest := tb.Players[0], tb.Players[1]
	guest.Kill()
	host.Frozen = true
	tb.Network.RestartServer()
	again := tb.Add(resilient, coop.Options{})
	again.Join("", coop.JoinOptions{Token: guest.Token()})
	tb.Advance(5 * time.Second)
	host.Frozen = false
	tb.Advance(8 * time.Second)
	stillPlaying(t, tb, host, again)
	assert.EqualValues(t, 1, eventsOf[coop.Started](again)[0].Slot)

	host.Kill()
	again.Kill()
	tb.Network.RestartServer()
	last := tb.Add(resilient, coop.Options{})
	last.Join("", coop.JoinOptions{Token: guest.Token()})
	assert.Less(t, tb.Until("it gives up", func() bool { return last.Failed().Reason != "" }), 20*time.Second)
	assert.Equal(t, signal.Restoring, last.Failed().Cause)
}

func TestANewcomerWaitsForTheHostOfARestoredRoom(t *testing.T) {
	tb := lobbyOf(t, 2, testgame.Rules{})
	tb.Players[0].Frozen = true
	tb.Network.RestartServer()
	tb.Advance(3 * time.Second)
	newcomer := tb.Add(testgame.Rules{}, coop.Options{})
	newcomer.Join(string(tb.Code), coop.JoinOptions{})
	tb.Advance(time.Second)
	tb.Players[0].Frozen = false
	tb.Advance(6 * time.Second)
	tb.Start()
	assert.Len(t, newcomer.State().Players, 3)
}

func TestWhatAHostDecidesWhileTheServerIsDownHolds(t *testing.T) {
	tb := lobbyOf(t, 3, resilient)
	host, kicked := tb.Players[0], tb.Players[2]
	tb.Network.SetServerDown(true)
	tb.Advance(time.Second)
	host.Kick(kicked.Lobby().Self)
	host.SetLocked(true)
	require.NoError(t, host.SetListing(true, []byte("caves")))
	host.Frozen = true // so that the guests come back first
	tb.Network.SetServerDown(false)
	tb.Advance(3 * time.Second)
	host.Frozen = false
	fails(t, tb, kicked, coop.ReasonRemoved)
	room := tb.Players[1].Lobby()
	assert.Equal(t, []any{2, true, true, "caves"}, []any{len(room.Players), room.Locked, room.Public, string(room.Info)})
}

func TestAGuestThatComesBackAfterItsKickLearnsOfIt(t *testing.T) {
	for _, tb := range []*table{lobbyOf(t, 3, testgame.Rules{}), lobbyOf(t, 3, resilient), runOf(t, 3, resilient)} {
		host, kicked := tb.Players[0], tb.Players[2]
		id := kicked.Lobby().Self
		tb.Network.SetServerDown(true)
		tb.Advance(time.Second)
		host.Kick(id)
		tb.Advance(200 * ms)
		kicked.Frozen = true // so that the host comes back first
		tb.Network.SetServerDown(false)
		tb.Advance(4 * time.Second)
		kicked.Frozen = false
		assert.Equal(t, signal.Kicked, fails(t, tb, kicked, coop.ReasonRemoved).Cause)
	}
}

func TestARelayedNewcomerKickedDuringARestartIsToldWhy(t *testing.T) {
	tb := runOf(t, 2, resilient)
	host, newcomer := tb.Players[0], tb.Add(resilient, coop.Options{})
	newcomer.Endpoint.SetUDPBlocked(true)
	newcomer.Join(string(tb.Code), coop.JoinOptions{})
	tb.Until("it has the plan", func() bool { return newcomer.Phase() == coop.PhaseJoining })
	newcomer.Frozen = true
	tb.Network.RestartServer()
	host.Kick(newcomer.Lobby().Self)
	tb.Advance(3 * time.Second)
	newcomer.Frozen = false
	assert.Less(t, tb.Until("it fails", func() bool { return newcomer.Failed().Reason != "" }), 3*time.Second)
	assert.Equal(t, signal.Kicked, fails(t, tb, newcomer, coop.ReasonRemoved).Cause)
}

func TestAClientRefusesALowerTerm(t *testing.T) {
	tb := lobbyOf(t, 2, resilient)
	dials := 0
	rooms := &watched{Rooms: tb.Network.NewEndpoint(), onDial: func() { dials++ }}
	guest := join(tb, resilient, coop.Options{Rooms: rooms})
	tb.Players[0].Leave()
	tb.Advance(time.Second)

	rooms.alter = func(m signal.Message) signal.Message {
		roster, ok := m.(signal.Roster)
		if !ok {
			return m
		}
		rooms.alter = nil
		slices.Reverse(roster.Members)
		roster.Term, roster.Host = 0, roster.Members[0].ID
		return roster
	}
	guest.SetReady(true)
	tb.Advance(time.Second)
	assert.Equal(t, 2, dials, "it shows the server its record")
	assert.False(t, slices.ContainsFunc(eventsOf[coop.Lobby](guest), func(l coop.Lobby) bool { return l.Role == coop.RoleHost }))
	assert.True(t, guest.Lobby().Players[1].Ready)
}

// returns gives the times at which the lone hosts of many rooms first dial again.
func returns(t *testing.T, seed uint64, notice bool) (times []time.Duration) {
	tb := cooptest.NewTable(t, testgame.Rules{}, cooptest.TableOptions{Players: 1, Seed: seed})
	var watches []*watched
	for range 100 {
		watches = append(watches, &watched{Rooms: tb.Network.NewEndpoint()})
		tb.Add(testgame.Rules{}, coop.Options{Rooms: watches[len(watches)-1]}).Host(coop.HostOptions{})
	}
	tb.Advance(100 * ms)
	began := tb.Now()
	for i, rooms := range watches {
		rooms.onDial = func() { times = append(times, tb.Now()-began) }
		if notice {
			rooms.alter = func(signal.Message) signal.Message {
				rooms.alter = nil
				return signal.Error{Cause: signal.ShuttingDown}
			}
			tb.Players[i+1].SetReady(true) // for a message to alter
		}
	}
	tb.Advance(2 * cooptest.TickInterval)
	tb.Network.RestartServer()
	tb.Advance(2100 * ms)
	return times
}

func TestReturningClientsSpreadOutAndASeedRepeatsThem(t *testing.T) {
	for _, notice := range []bool{false, true} {
		times := returns(t, 1, notice)
		require.Len(t, times, 100)
		for i, at := range times[20:] {
			assert.Greater(t, at-times[i], 200*ms, "a fifth came within a tenth of the time")
		}
		assert.Equal(t, times, returns(t, 1, notice))
		assert.NotEqual(t, times, returns(t, 2, notice))
	}
}
