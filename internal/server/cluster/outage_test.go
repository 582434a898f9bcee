package cluster

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/server/room"
	"github.com/coopkit/coopkit/signal"
)

// stayAway keeps clients from dialling for a while.
func (w *world) stayAway(d time.Duration, clients ...*client) {
	for _, c := range clients {
		if c.socket != nil {
			c.drop(signal.Lost)
		}
		c.redialAt = w.now + d
	}
}

func TestAnOutageThatEmptiesManyRoomsEndsNone(t *testing.T) {
	w := newWorld(t, 1, 0)
	w.maxUnattended = 2
	a, b := w.start(secret), w.start(secret)
	w.run(time.Minute)
	var rooms [][]*client
	for range 10 {
		rooms = append(rooms, w.gather(resilient, a, b))
	}
	w.away = true
	w.run(2 * leaseLife)
	w.stayAway(5*time.Second, w.clients...)
	w.away = false
	for _, members := range rooms {
		w.awaitWhole(recoveryLimit, members...)
	}

	w.run(time.Minute)
	w.stayAway(time.Hour, w.clients...)
	w.run(time.Second)
	kept, _ := a.Counts()
	assert.Equal(t, 2, kept, "the limit holds again")
}

func TestSeatsWaitForABalancerToSeeTheOutageEnd(t *testing.T) {
	w := newWorld(t, 1, 2)
	members := w.gather(classic, w.servers...)
	w.away = true
	w.run(2 * leaseLife)
	w.stayAway(150*time.Second, members...)
	w.run(2 * time.Minute)
	w.away = false
	w.awaitWhole(30*time.Second+recoveryLimit, members...)
}

// moved returns a room that the second node has taken from the first, which is still cut off.
func moved(w *world) []*client {
	a, b := w.servers[0], w.servers[1]
	members := w.gather(resilient, a, b)
	a.cutOff, w.balanced = true, true
	w.within(recoveryLimit, "the room has moved", func() bool { return b.stats.RoomsTaken == 1 })
	w.awaitWhole(recoveryLimit, members...)
	return members
}

func TestANodeThatIsCutOffSendsAwayThoseWhoseRoomHasMoved(t *testing.T) {
	w := newWorld(t, 1, 2)
	members := moved(w)
	newcomer := w.enter(w.servers[1], joining(members[0].Code))
	reloaded := newcomer.join
	reloaded.Claim, reloaded.Record = 0, nil
	for _, join := range []signal.Join{members[0].join, newcomer.join, reloaded} {
		c := w.dial(w.servers[0], join)
		w.run(4 * beat)
		assert.Equal(t, []signal.Error{*room.ErrCutOff}, all[signal.Error](c))
		c.left = true
	}
}

func TestARoomThatEndsWhereItNoLongerIsGoesOn(t *testing.T) {
	w := newWorld(t, 1, 2)
	a := w.servers[0]
	members := moved(w)
	a.hub.Surrender(a.clock(), members[0].Code, a) // these two are how a room ends
	a.claims.Ended(members[0].Code)
	w.stayAway(time.Hour, members[1])
	back := w.dial(a, members[1].join)
	w.awaitWhole(recoveryLimit, members[0], back)
	a.cutOff = false
	w.run(2 * leaseLife)
	assert.Empty(t, a.claims.byCode)
	assert.True(t, w.enter(a, joining(back.Code)).in)
}

func TestANodeThatIsFullLeavesARoomToTheOthers(t *testing.T) {
	w := newWorld(t, 1, 3)
	a, full := w.servers[0], w.servers[1]
	host := w.enter(a, resilient)
	host.left, full.full = true, true
	a.drain()
	w.run(time.Second)
	back := w.dial(full, host.join)
	w.run(10 * beat)
	require.Equal(t, []signal.Error{{Cause: signal.ServerFull}}, all[signal.Error](back))
	w.awaitWhole(recoveryLimit, back)
}

func TestANodeThatStartsInAnOutageTakesNoRoomOfTheLiving(t *testing.T) {
	w := newWorld(t, 1, 1)
	a := w.servers[0]
	host := w.enter(a, resilient)
	w.away, a.cutOff = true, true
	b := w.start(secret)
	w.run(2 * leaseLife)
	w.wipe()
	w.away = false
	w.within(time.Second, "the new node is the first back", func() bool { return b.Trouble() == nil })
	guest := w.dial(b, joining(host.Code))
	w.run(time.Second)
	a.cutOff = false
	w.awaitWhole(recoveryLimit, host, guest)
}

func TestANodeWithAnotherSecretDoesNotUseAnOutageToGetIn(t *testing.T) {
	w := newWorld(t, 1, 1)
	a, stranger := w.servers[0], w.start([]byte("another secret, as long"))
	w.run(time.Second)
	w.away, a.cutOff = true, true
	w.run(2 * leaseLife)
	w.away = false
	w.run(time.Second) // it is the first back
	a.cutOff = false
	w.run(2 * leaseLife)
	assert.NoError(t, a.Trouble())
	assert.ErrorIs(t, stranger.Trouble(), errOtherSecret)
}

func TestOfTwoSecretsThatStartAtOnceOneStaysOut(t *testing.T) {
	w := newWorld(t, 1, 0)
	first, second := w.start(secret), w.start([]byte("another secret, as long"))
	w.run(2 * leaseLife)
	assert.NoError(t, first.Trouble())
	assert.ErrorIs(t, second.Trouble(), errOtherSecret)
}

func TestANodeThatCanClaimNoCodeSaysSo(t *testing.T) {
	w := newWorld(t, 1, 0)
	w.claimsAway = true
	s := w.start(secret)
	w.run(time.Second)
	assert.ErrorIs(t, s.Trouble(), errAway)
	w.claimsAway = false
	w.within(time.Second, "it heals", func() bool { return s.Trouble() == nil })
}

func TestAStoreThatIsLostBetweenTwoRenewalsTurnsNobodyAway(t *testing.T) {
	w := newWorld(t, 1, 2)
	host := w.enter(w.servers[0], resilient)
	w.run(renewEvery / 2)
	w.wipe()
	w.awaitWhole(recoveryLimit, host, w.dial(w.servers[1], joining(host.Code)))
}
