package cluster

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/signal"
)

func TestMembersSitOnAnyNodes(t *testing.T) {
	w := newWorld(t, 1, 3)
	members := w.gather(classic, w.servers...)
	assert.Equal(t, w.servers[:1], w.owners(members[0].Code))
	assert.Equal(t, 2, w.servers[0].Stats().Visitors)

	typed := joining(signal.Code(strings.ToLower(string(members[0].Code[:3] + "-" + members[0].Code[3:]))))
	assert.True(t, w.enter(w.servers[1], typed).in)
	typed.Game = "another.game.*"
	assert.Equal(t, signal.UnknownCode, w.enter(w.servers[1], typed).ended)
	assert.Equal(t, signal.UnknownCode, w.enter(w.servers[1], joining("ABCDEF")).ended)
	assert.Equal(t, signal.BadCode, w.enter(w.servers[1], joining("a.*.>")).ended)

	members[0].leave()
	w.run(time.Second)
	assert.Equal(t, signal.HostLeft, members[2].ended)
	for _, s := range w.servers {
		assert.Zero(t, len(s.claims.byCode)+len(s.tunnels.visitors)+len(s.tunnels.forwarded)+len(s.router.entering))
	}
	for key := range w.entries[Claims] {
		assert.Regexp(t, `^room\.[A-Z2-9]{6}$`, key)
	}
}

func TestTheGateOfAClientsOwnNodeAdmitsIt(t *testing.T) {
	w := newWorld(t, 1, 2)
	host := w.enter(w.servers[0], classic)
	k, before := w.servers[1].accept("banned"), w.traffic
	k.say(joining(host.Code))
	w.run(time.Second)
	assert.Equal(t, []signal.Message{signal.Error{Cause: signal.AddressFull}}, k.down)
	assert.LessOrEqual(t, w.traffic-before, 1, "only the host's code is replaced")
}

func TestFramesBeforeTheWelcomeKeepTheirOrder(t *testing.T) {
	w := newWorld(t, 1, 2)
	host := w.enter(w.servers[0], classic)
	guest := w.dial(w.servers[1], joining(host.Code))
	guest.say(signal.Choose{Pick: "red"})
	guest.say(signal.Choose{Pick: "blue"})
	w.run(time.Second)
	assert.Equal(t, "blue", host.Members[1].Pick)
}

func TestNothingIsLostOrRepeatedOnALossyBus(t *testing.T) {
	w := newWorld(t, 1, 3)
	members := w.gather(classic, w.servers...)
	w.loss, members[0].heard = 0.1, nil
	var sent []signal.Relay
	for i := range 500 {
		members[1].say(signal.Relay{Peer: members[0].Self, Data: []byte{byte(i), byte(i >> 8)}})
		sent = append(sent, signal.Relay{Peer: members[1].Self, Data: []byte{byte(i), byte(i >> 8)}})
		w.run(2 * beat)
	}
	w.run(2 * time.Second)
	assert.Equal(t, sent, all[signal.Relay](members[0]))
	assert.Positive(t, w.servers[1].Stats().Resends)
}

func TestAPeerThatIsBehindCostsBoundedMemory(t *testing.T) {
	w := newWorld(t, 1, 2)
	members := w.gather(classic, w.servers...)
	w.servers[1].paused = true
	for range 1000 {
		members[0].say(signal.Relay{Peer: members[1].Self, Data: make([]byte, signal.MaxRelay)})
	}
	members[0].say(signal.Choose{Pick: "red"})
	w.run(time.Second)
	assert.Less(t, w.servers[0].links.all[0].bytes, shedBytes+2*signal.MaxFrame)
	assert.Positive(t, w.servers[0].Stats().Shed)
	w.servers[1].paused = false
	w.run(time.Second)
	assert.Equal(t, "red", members[1].Members[0].Pick, "a roster is never shed")
}

func TestABurstOfRoomsWaitsForCodes(t *testing.T) {
	w := newWorld(t, 1, 2)
	for i := range 20 * spareCodes {
		w.dial(w.servers[i%2], classic)
	}
	w.run(time.Second)
	codes := map[signal.Code]bool{}
	for _, c := range w.clients {
		require.True(t, c.in)
		codes[c.Code] = true
	}
	assert.Len(t, codes, 20*spareCodes)
}

func TestACodeThatAnotherNodeHasIsNotUsed(t *testing.T) {
	w := newWorld(t, 1, 1)
	w.random = newWorld(t, 1, 0).random // the next node draws the same codes
	second := w.start(secret)
	w.run(time.Second)
	require.Len(t, second.claims.spare, spareCodes)
	assert.Len(t, w.entries[Claims], 2*spareCodes)
}

func TestARoomCostsTheSameOnAnyNumberOfNodes(t *testing.T) {
	cost := func(nodes int) int {
		w := newWorld(t, 1, nodes)
		before := w.traffic
		for _, c := range w.gather(classic, w.servers[:4]...) {
			c.leave()
		}
		w.run(time.Second)
		return w.traffic - before
	}
	assert.Equal(t, cost(4), cost(24))
}

func TestARoomOutlivesItsClaimsLife(t *testing.T) {
	w := newWorld(t, 1, 2)
	host := w.enter(w.servers[0], classic)
	for range 2 * claimLife / time.Second {
		w.now += time.Second - 4*beat
		w.run(4 * beat)
	}
	w.awaitWhole(time.Second, host, w.enter(w.servers[1], joining(host.Code)))
	late := w.gather(classic, w.servers...)
	assert.NotEqual(t, host.Code, late[0].Code)
}

func TestANodeWithAnotherSecretStaysOut(t *testing.T) {
	w := newWorld(t, 1, 1)
	stranger := w.start([]byte("another secret, as long"))
	w.run(10 * time.Second)
	assert.ErrorIs(t, stranger.Trouble(), errOtherSecret)
	w.servers[0].drain()
	w.within(2*leaseLife, "it is the cluster", func() bool { return stranger.Trouble() == nil })
}
