package coop_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/wire"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/signal"
)

func TestAGuestThatLeftTheRoomCannotGreetTheHostAgain(t *testing.T) {
	tb := runOf(t, 2, resilient)
	host := tb.Players[0]
	var hello []byte
	slow := true
	keeper := &linkKeeper{Rooms: tb.Network.NewEndpoint()}
	p := tb.Add(resilient, coop.Options{Rooms: &tapped{Rooms: keeper, send: func(_ coop.Channel, data []byte) []byte {
		switch kind := wire.KindOf(data); {
		case kind == wire.KindHello:
			hello = slices.Clone(data)
		case kind == wire.KindLockstep && slow:
			return nil
		}
		return data
	}}})
	forge := func(data []byte) {
		keeper.link.Send(coop.Unreliable, data)
		tb.Advance(100 * ms)
	}
	p.Join(string(tb.Code), coop.JoinOptions{})
	awaitFirstPart(tb, p)
	keeper.Send(signal.Leave{})
	tb.Advance(100 * ms)
	forge(lobby.Encode(lobby.LoadoutChange{}))
	slow = false
	tb.Until("it has a slot", func() bool { return len(host.State().Players) == 3 })
	forge(hello)
	forge(lobby.Encode(lobby.Verdict{Accepted: true}))
	tb.Advance(time.Second)
	p.Failed()
	stillPlaying(t, tb, tb.Players[:2]...)
}

func TestNoEventOfTheGameComesBeforeStarted(t *testing.T) {
	tb := lobbyOf(t, 1, resilient)
	// The plan is for an earlier program in the guest's seat.
	host := tb.Add(resilient, coop.Options{Rooms: &tapped{Rooms: tb.Network.NewEndpoint(), send: func(_ coop.Channel, data []byte) []byte {
		m, _ := lobby.Decode(data)
		if plan, ok := m.(lobby.Plan); ok {
			plan.Seats[1].Claim++
			return lobby.Encode(plan)
		}
		return data
	}}})
	host.Host(coop.HostOptions{})
	tb.Until("the room is open", func() bool { return host.Lobby().Code != "" })
	tb.Code = host.Lobby().Code
	guest := join(tb, resilient, coop.Options{})
	host.Start()
	tb.Advance(300 * ms)
	assert.NotEmpty(t, eventsOf[coop.Run](host))
	assert.NotRegexp(t, `^L*R`, shape(guest))
}
