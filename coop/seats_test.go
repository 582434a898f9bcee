package coop_test

import (
	"errors"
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

// otherRoom opens a second room on a table's server, and returns its host.
func otherRoom(tb *table) *player {
	host := tb.Add(resilient, coop.Options{})
	host.Host(coop.HostOptions{})
	tb.Until("the room is open", func() bool { return host.Lobby().Code != "" })
	return host
}

// reload is a fresh program that has only another's stored token.
func reload(tb *table, p *player) *player {
	fresh := tb.Add(resilient, coop.Options{})
	fresh.Join("", coop.JoinOptions{Token: p.Token()})
	return fresh
}

func TestAClassicSeatThatIsGoneAfterItsOwnRedialFailsWithThatCause(t *testing.T) {
	tb := lobbyOf(t, 2, testgame.Rules{})
	dials := 0
	rooms := &watched{Rooms: tb.Network.NewEndpoint(), onDial: func() { dials++ }}
	guest := join(tb, testgame.Rules{}, coop.Options{Rooms: rooms})
	// A guest with no host dials again by itself, so no error has ended its connection.
	rooms.alter = func(m signal.Message) signal.Message {
		if dials > 1 {
			return signal.Error{Cause: signal.UnknownSeat}
		}
		if roster, ok := m.(signal.Roster); ok {
			roster.Host = 0
			return roster
		}
		return m
	}
	guest.SetReady(true)
	assert.Equal(t, signal.UnknownSeat, fails(t, tb, guest, coop.ReasonRoom).Cause)
}

func TestJoiningAnotherRoomGivesUpTheSeatInTheFirst(t *testing.T) {
	for name, move := range map[string]func(tb *table, mover *player, code string){
		"with the held seat's token": func(_ *table, mover *player, code string) {
			mover.Join(code, coop.JoinOptions{Token: mover.Token()})
		},
		"with a token for the other room": func(tb *table, mover *player, code string) {
			former := tb.Add(resilient, coop.Options{})
			former.Join(code, coop.JoinOptions{})
			tb.Advance(time.Second)
			former.StepAway()
			mover.Join("", coop.JoinOptions{Token: former.Token()})
		},
		"as a fresh program": func(tb *table, mover *player, code string) {
			mover.Kill()
			tb.Add(resilient, coop.Options{}).Join(code, coop.JoinOptions{Token: mover.Token()})
		},
		"as a fresh program, after a power cut": func(tb *table, mover *player, code string) {
			mover.Endpoint.SetCut(true)
			mover.Kill()
			tb.Add(resilient, coop.Options{}).Join(code, coop.JoinOptions{Token: mover.Token()})
		},
	} {
		t.Run(name, func(t *testing.T) {
			tb := lobbyOf(t, 2, resilient)
			first, second := tb.Players[0], otherRoom(tb)
			move(tb, tb.Players[1], string(second.Lobby().Code))
			tb.Advance(time.Second)
			assert.Len(t, first.Lobby().Players, 1)
			assert.Len(t, second.Lobby().Players, 2)
		})
	}
}

func TestAMistypedCodeDoesNotCostAStoredSeat(t *testing.T) {
	tb := runOf(t, 2, resilient)
	tb.Players[1].Kill()
	fresh := tb.Add(resilient, coop.Options{})
	fresh.Join("AAAAAA", coop.JoinOptions{Token: tb.Players[1].Token()})
	tb.Advance(time.Second)
	require.Equal(t, signal.UnknownCode, fresh.Failed().Cause)
	for range 2 { // the second time it holds the seat
		fresh.Join(string(tb.Code), coop.JoinOptions{Token: tb.Players[1].Token()})
		tb.Advance(2 * time.Second)
		stillPlaying(t, tb, tb.Players[0], fresh)
		assert.EqualValues(t, 1, fresh.Debug().Slot)
	}
}

func TestAnotherServerNeverSeesAStoredToken(t *testing.T) {
	tb := lobbyOf(t, 1, resilient)
	var sent []byte
	rooms := &tapped{Rooms: tb.Network.NewEndpoint(), mute: func(m signal.Message) bool {
		sent = append(sent, signal.Encode(m)...)
		return false
	}}
	p := tb.Add(resilient, coop.Options{Rooms: rooms})
	p.Join(string(tb.Code), coop.JoinOptions{Token: "seat1.ABC234.secret"})
	tb.Advance(time.Second)
	assert.Contains(t, string(sent), "ABC234")
	assert.NotContains(t, string(sent), "secret")
	assert.Equal(t, 4, tb.Network.Unclosed(), "the two seats' connections, and their link")
}

func TestALoneHostThatReloadsIsToldThatItsRunHasEnded(t *testing.T) {
	alone := variant{Rules: resilient, spec: func(s *rules.Spec) { s.MinPlayers = 1 }}
	for name, stop := range map[string]func(*player){
		"its page closed":  func(p *player) { p.StepAway() },
		"it was killed":    (*player).Kill,
		"it left for good": func(p *player) { p.Leave() },
	} {
		t.Run(name, func(t *testing.T) {
			tb := runOf(t, 1, alone)
			stop(tb.Players[0])
			tb.Advance(time.Second)
			f := fails(t, tb, reload(tb, tb.Players[0]), coop.ReasonRoom)
			assert.Equal(t, signal.RoomEnded, f.Cause)
			assert.Contains(t, f.Message, "the room has ended")
		})
	}
}

func TestAGuestKickedDuringARestartIsToldWhyHoweverItWasLinked(t *testing.T) {
	for name, tableOf := range map[string]func(testing.TB, int, rules.CoopRules[game]) *table{"lobby": lobbyOf, "run": runOf} {
		for _, restarts := range []int{1, 2} {
			tb := tableOf(t, 3, resilient)
			host, kicked := tb.Players[0], tb.Players[2]
			kicked.Endpoint.SetUDPBlocked(true)
			tb.Advance(5 * time.Second)
			kicked.Frozen = true // so that the host comes back first
			for range restarts {
				tb.Network.RestartServer()
				host.Kick(3)
				tb.Advance(3 * time.Second)
			}
			kicked.Frozen = false
			assert.Equal(t, signal.Kicked, fails(t, tb, kicked, coop.ReasonRemoved).Cause, name)
		}
	}
}

func TestAGuestKickedWhileAwayIsToldWhy(t *testing.T) {
	tb := runOf(t, 3, resilient)
	host, cut, killed := tb.Players[0], tb.Players[1], tb.Players[2]
	cut.Endpoint.Move()
	killed.Kill()
	host.Kick(2)
	host.Kick(3)
	assert.Equal(t, signal.Kicked, fails(t, tb, cut, coop.ReasonRemoved).Cause)

	fresh := reload(tb, killed)
	tb.Advance(time.Second)
	f := fresh.Failed()
	assert.Equal(t, signal.UnknownSeat, f.Cause, "on which a program forgets its token")
	assert.Equal(t, "the host removed this player: kicked", f.Message)
	refusal, _ := errors.AsType[*signal.Error](f.Err)
	assert.Equal(t, signal.Kicked, refusal.Detail)
	killed.Leave()
}

func TestANewcomerWhoseWelcomeIsLostGetsOneSeat(t *testing.T) {
	for name, lose := range map[string]func(tb *table, newcomer *player){
		"it moves": func(_ *table, newcomer *player) { newcomer.Endpoint.Move() },
		"it moves, and the room is locked": func(tb *table, newcomer *player) {
			newcomer.Endpoint.Move()
			tb.Players[0].SetLocked(true)
		},
		"it moves, and the server restarts": func(tb *table, newcomer *player) {
			newcomer.Endpoint.Move()
			tb.Advance(4500 * ms)
			tb.Network.RestartServer()
		},
	} {
		for _, r := range []testgame.Rules{{}, resilient} {
			tb := lobbyOf(t, 1, r)
			host, newcomer := tb.Players[0], tb.Add(r, coop.Options{})
			newcomer.Endpoint.SetConditions(cooptest.Conditions{Delay: 100 * ms})
			newcomer.Join(string(tb.Code), coop.JoinOptions{})
			tb.Until("the server has seated it", func() bool { return len(host.Lobby().Players) == 2 })
			lose(tb, newcomer)
			tb.Advance(10 * time.Second)
			require.Equal(t, coop.PhaseLobby, newcomer.Phase(), name)
			assert.EqualValues(t, 2, newcomer.Lobby().Self, name)
			assert.Len(t, host.Lobby().Players, 2, name)
		}
	}
}

func TestTheSeatOfANewcomerThatNeverHeardOfItEndsEarly(t *testing.T) {
	tb := lobbyOf(t, 1, resilient)
	host, newcomer := tb.Players[0], tb.Add(resilient, coop.Options{})
	newcomer.Endpoint.SetConditions(cooptest.Conditions{Delay: 100 * ms})
	newcomer.Join(string(tb.Code), coop.JoinOptions{})
	tb.Until("the server has seated it", func() bool { return len(host.Lobby().Players) == 2 })
	newcomer.Kill()
	assert.Less(t, tb.Until("the seat ends", func() bool { return len(host.Lobby().Players) == 1 }), 21*time.Second)
}

func TestAStoredTokenKeepsAKickThatAStaleRecordWouldUndo(t *testing.T) {
	for _, delay := range []time.Duration{0, 20 * time.Second} { // after which the kicked guest hosts
		for witness := range 2 {
			tb := lobbyOf(t, 3, resilient)
			kicked := tb.Players[2]
			kicked.Endpoint.Move() // so that it never hears of the kick
			kicked.Frozen = true
			tb.Players[0].Kick(3)
			tb.Advance(time.Second)
			tb.Players[0].Kill()
			tb.Players[1].Kill()
			tb.Network.RestartServer()
			kicked.Frozen = false
			tb.Advance(5*time.Second + delay)

			fresh := reload(tb, tb.Players[witness])
			tb.Advance(2 * time.Second)
			require.Equal(t, coop.PhaseLobby, fresh.Phase())
			assert.Len(t, fresh.Lobby().Players, 2)
			assert.Equal(t, signal.Kicked, kicked.Failed().Cause)
		}
	}
}

func TestAStoredTokenDoesNotBringBackARoomAsItOnceWas(t *testing.T) {
	tb := lobbyOf(t, 2, resilient)
	host := tb.Players[0]
	host.Kick(2)
	tb.Advance(time.Second)
	require.Len(t, eventsOf[coop.Seated](host), 2)
	assert.Equal(t, tb.Code, host.Token().Code())
	host.Leave()
	tb.Network.RestartServer()
	fresh := reload(tb, host)
	tb.Advance(20 * time.Second)
	assert.Equal(t, signal.Restoring, fresh.Failed().Cause)
}

func TestAPartysTokenGivesUpItsSeatInTheMatchToo(t *testing.T) {
	a := newArena(t, rules.Resilient)
	solo, pair, elsewhere := a.party(1), a.party(2), a.party(1)
	a.search(coop.Playlist{Players: 3}, solo, pair)
	a.playing(solo[0], pair[0], pair[1])
	slot := pair[1].Debug().Slot
	pair[1].Kill()
	a.Add(a.rules, coop.Options{}).Join(string(elsewhere[0].Lobby().Code), coop.JoinOptions{Token: pair[1].Token()})
	a.Advance(15 * time.Second)
	gone := solo[0].State().Players[slot]
	assert.True(t, gone.Left != 0 && !gone.Away)
}
