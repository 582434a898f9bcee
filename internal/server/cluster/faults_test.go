package cluster

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/server/room"
	"github.com/coopkit/coopkit/signal"
)

const recoveryLimit = 10 * time.Second

func TestRoomsComeBackFromANodeThatIsGone(t *testing.T) {
	for name, end := range map[string]func(*server){"killed": (*server).kill, "drained": (*server).drain} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(20) {
				w := newWorld(t, seed, 3)
				a, b, c := w.servers[0], w.servers[1], w.servers[2]
				rooms := [][]*client{w.gather(classic, a, b, c), w.gather(classic, b, a, c), w.gather(resilient, a, a), w.gather(resilient, c, b, a)}
				w.run(time.Duration(seed) * 50 * time.Millisecond)
				end(a)
				deadline := w.now + recoveryLimit
				w.run(2 * beat)
				for _, members := range rooms {
					w.awaitWhole(deadline-w.now, members...)
					assert.Len(t, w.owners(members[0].Code), 1)
					assert.Zero(t, members[0].Term, "the host is the same")
				}
				assert.True(t, w.enter(b, joining(rooms[0][0].Code)).in)
				assert.EqualValues(t, 2, b.Stats().RoomsTaken+c.Stats().RoomsTaken)
			}
		})
	}
}

func TestAHostThatDiesWithItsNodeIsFollowedInTime(t *testing.T) {
	for seed := range uint64(20) {
		w := newWorld(t, seed, 3)
		members := w.gather(resilient, w.servers...)
		members[0].left, members[1].deaf, members[2].deaf = true, true, true
		w.servers[0].kill()
		w.within(recoveryLimit, "a guest hosts", func() bool { return members[2].Term > 0 && members[2].Host != 0 })
	}
}

func TestAClassicRoomOutlivesItsHostsNode(t *testing.T) {
	w := newWorld(t, 1, 3)
	members := w.gather(classic, w.servers[0], w.servers[0])
	host := members[0]
	host.socket, host.read, host.in = w.servers[1].accept(""), 0, false
	host.say(host.join)
	w.awaitWhole(time.Second, members...)
	w.servers[1].kill()
	w.run(beat)
	host.redialAt = w.now + 2*leaseLife // long after its seat's node has given up on the other
	w.awaitWhole(3*leaseLife, members...)
}

func TestARoomThatEndedStaysEnded(t *testing.T) {
	w := newWorld(t, 1, 2)
	members := w.gather(classic, w.servers...)
	members[0].leave()
	w.run(time.Second)
	w.servers[0].kill()
	w.run(2 * leaseLife)
	back := w.enter(w.servers[1], members[1].join)
	assert.Equal(t, signal.UnknownCode, back.ended)
	assert.Equal(t, signal.RoomEnded, back.heard[0].(signal.Error).Detail)
}

func TestASeatIsForfeitedThroughAnyNode(t *testing.T) {
	w := newWorld(t, 1, 2)
	host := w.enter(w.servers[0], resilient)
	guest := w.enter(w.servers[0], joining(host.Code))
	forfeit := joining(host.Code)
	forfeit.Claim, forfeit.Forfeit = 1, guest.Token.Forfeit()
	w.enter(w.servers[1], forfeit)
	w.run(time.Second)
	assert.Len(t, host.Members, 1)
}

func TestOnlyAMemberTakesARoomOver(t *testing.T) {
	w := newWorld(t, 1, 2)
	host := w.enter(w.servers[0], resilient)
	host.left = true
	w.servers[0].kill()
	w.run(2 * leaseLife)
	forged := host.join
	forged.Token = "x" + forged.Token[1:]
	newcomer, forger := w.dial(w.servers[1], joining(host.Code)), w.dial(w.servers[1], forged)
	w.run(time.Second)
	assert.Empty(t, w.owners(host.Code))
	assert.Equal(t, *room.ErrMoving, all[signal.Error](newcomer)[0])
	assert.False(t, forger.in)
	forger.left = true
	w.awaitWhole(recoveryLimit, w.enter(w.servers[1], host.join), newcomer)
}

func TestAPausedNodeNamesNoSecondHost(t *testing.T) {
	w := newWorld(t, 1, 3)
	a, b, c := w.servers[0], w.servers[1], w.servers[2]
	members := w.gather(resilient, a, a, b, c)
	members[0].leave() // the paused node will read this, and want the guest that it has
	a.paused = true
	w.within(recoveryLimit, "the room has moved", func() bool { return len(w.owners(members[0].Code)) == 2 })
	members[2].deaf, members[3].deaf = true, true
	members[2].report()
	members[3].report()
	w.within(20*time.Second, "there is a new host", func() bool { return members[3].Term > 0 })
	require.Equal(t, members[2].Self, members[3].Host)
	members[2].deaf, members[3].deaf = false, false
	members[3].report()

	a.paused = false
	w.awaitWhole(recoveryLimit, members[1:]...)
	assert.Equal(t, members[2].Self, members[1].Host)
	assert.Len(t, w.hosts, 2, "the terms that were ever announced")
	assert.Equal(t, Stats{Lapses: 1, RoomsSurrendered: 1}, Stats{Lapses: a.stats.Lapses, RoomsSurrendered: a.stats.RoomsSurrendered, Terms: a.stats.Terms})
}

func TestATermIsFencedAlsoWhileTheLeaseHolds(t *testing.T) {
	w := newWorld(t, 1, 2)
	members := w.gather(resilient, w.servers[0], w.servers[0])
	// As if a replica that lags had told another node that this one was gone.
	_, err := w.do(&Request{Bucket: Claims, Key: roomKey(members[0].Code), Entry: Entry{encode(holding{Node: "other"}), AnyRevision}})
	require.NoError(t, err)
	members[0].leave()
	w.within(time.Second, "the node lets go", func() bool { return w.servers[0].stats.RoomsSurrendered == 1 })
	assert.Len(t, w.hosts, 1)
}

func TestAJoinThatWaitedInAPausedNodeReplacesNobody(t *testing.T) {
	w := newWorld(t, 1, 2)
	a, b := w.servers[0], w.servers[1]
	members := w.gather(resilient, a, b)
	guest := members[1]
	a.paused = true
	b.accept("").say(guest.join) // an attempt that the guest gives up
	w.run(3 * time.Second)
	guest.socket, guest.read, guest.in, guest.since = a.accept(""), 0, false, w.now
	stale := a.inbox
	a.inbox = nil
	guest.say(guest.join)
	a.inbox, a.paused = append(a.inbox, stale...), false
	w.run(time.Second)
	w.awaitWhole(time.Second, members...)
}

func TestWhileTheBusIsAway(t *testing.T) {
	for name, wiped := range map[string]bool{"and keeps its store": false, "and loses its store": true} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 1, 2)
			a, b := w.servers[0], w.servers[1]
			local, spread, handed := w.gather(classic, a, a), w.gather(classic, a, b), w.gather(resilient, b, b, b)
			w.away = true
			w.within(2*time.Second, "the nodes notice", func() bool { return a.Trouble() != nil && b.Trouble() != nil })

			local = append(local, w.enter(a, joining(local[0].Code)))
			w.awaitWhole(time.Second, local...)
			for _, first := range []signal.Message{classic, joining(local[0].Code), signal.List{Version: signal.Version, Game: "g"}} {
				assert.Equal(t, []signal.Error{*room.ErrCutOff}, all[signal.Error](w.enter(b, first)))
			}
			local[0].say(search(4))
			handed[0].leave()
			spread[1].redialAt, spread[1].left = 0, true // it stays away, as if it only ever reached the other node
			w.run(5 * time.Minute)
			assert.Equal(t, signal.Unavailable, local[0].Search.Cause)
			assert.Zero(t, handed[1].Host, "no host is named")
			assert.Len(t, w.hosts, 3)

			if w.away, spread[1].left = false, false; wiped {
				w.wipe()
			}
			for _, members := range [][]*client{local, spread, handed[1:]} {
				w.awaitWhole(recoveryLimit, members...)
			}
			assert.True(t, w.enter(b, joining(local[0].Code)).in)
			assert.Zero(t, a.stats.RoomsTaken+b.stats.RoomsTaken, "a lease that lapsed with everyone's frees no room")
		})
	}
}

func TestAShortOutageGoesUnnoticed(t *testing.T) {
	w := newWorld(t, 1, 2)
	members := w.gather(classic, w.servers...)
	k := members[1].socket
	w.away = true
	members[1].say(signal.Choose{Pick: "red"})
	w.run(2500 * time.Millisecond)
	w.away = false
	w.run(time.Second)
	assert.Equal(t, "red", members[0].Members[1].Pick)
	assert.Same(t, k, members[1].socket)
}

func TestARoomLeavesANodeThatIsCutOffAndMayReturn(t *testing.T) {
	w := newWorld(t, 1, 2)
	a, b := w.servers[0], w.servers[1]
	members := w.gather(classic, a, b)
	a.cutOff, w.balanced = true, true
	w.awaitWhole(recoveryLimit, members...)
	require.EqualValues(t, 1, b.stats.RoomsTaken)
	a.cutOff = false
	w.within(recoveryLimit, "it is let go", func() bool { return a.stats.RoomsSurrendered == 1 })
	b.kill()
	w.awaitWhole(recoveryLimit, members...)
	assert.Equal(t, []*server{a}, w.owners(members[0].Code))
}

func TestAJoinThatComesAsItsRoomEndsDoesNotBringItBack(t *testing.T) {
	w := newWorld(t, 1, 1)
	s, brief := w.servers[0], resilient
	brief.GraceSeconds = 1
	host := w.enter(s, brief)
	host.left = true
	host.socket.hangUp()
	w.run(10 * beat)
	due, _ := s.hub.Next()
	w.run(due - s.clock() - beat)
	late := w.dial(s, host.join) // read ahead of the tick that is due
	w.run(time.Second)
	late.leave()
	w.run(time.Minute)
	assert.Equal(t, signal.UnknownCode, late.ended)
	assert.Empty(t, s.claims.byCode)
}

func TestANewOwnerNumbersItsTermsAboveTheClaims(t *testing.T) {
	const committed = 1 << 20 // as by an owner whose clock was far ahead
	w := newWorld(t, 1, 2)
	members := w.gather(resilient, w.servers[0], w.servers[1])
	w.servers[0].kill()
	was := holding{Node: w.servers[0].config.ID, Term: committed}
	_, err := w.do(&Request{Bucket: Claims, Key: roomKey(members[0].Code), Entry: Entry{encode(was), AnyRevision}})
	require.NoError(t, err)
	members[0].left, members[1].deaf = true, true
	w.within(2*recoveryLimit, "there is a new host", func() bool { return members[1].Host == members[1].Self })
	assert.Greater(t, members[1].Term, uint32(committed))
}
