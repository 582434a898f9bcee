package server

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/server/room"
	"github.com/coopkit/coopkit/signal"
)

func packetTo(to *client, lasting bool, data ...byte) signal.Packet {
	return signal.Packet{Peer: to.Self, Data: data, Lasting: lasting}
}

func TestPacketsGoOnlyBetweenTheHostAndAGuest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, Options{})
		host := r.host()
		ann, bob := r.join(host), r.join(host)
		assert.True(t, ann.Relaying)
		ann.say(packetTo(bob, true, 1))
		ann.say(packetTo(host, true, 2))
		assert.Equal(t, packetTo(ann, true, 2), expect[signal.Packet](host), "and it names its true sender")
		host.say(packetTo(bob, false, 3))
		assert.Equal(t, packetTo(host, false, 3), expect[signal.Packet](bob))
		assert.EqualValues(t, 2, r.server.Stats().Packets)
	})
}

func TestAnOperatorCanTurnTheRelayOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, Options{NoRelay: true})
		host := r.host()
		ann := r.join(host)
		assert.False(t, ann.Relaying)
		ann.say(packetTo(host, true, 1))
		ann.say(signal.Relay{Peer: host.Self})
		expect[signal.Relay](host)
		assert.Zero(t, r.server.Stats().Packets)
	})
}

func TestASlowReaderLosesStaleInputAndNothingElse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, Options{})
		host := r.host()
		ann := r.join(host)
		synctest.Wait()
		for i := range byte(200) {
			ann.say(packetTo(host, i%10 == 9, i))
		}
		synctest.Wait()
		var lasting, input []byte
		for len(lasting) < 20 {
			if p := expect[signal.Packet](host); p.Lasting {
				lasting = append(lasting, p.Data[0])
			} else {
				input = append(input, p.Data[0])
			}
		}
		assert.Equal(t, []byte{191, 192, 193, 194, 195, 196, 197, 198}, input)
		assert.EqualValues(t, 172, r.server.Stats().PacketsShed)
	})
}

func packetFrom(sender room.ConnID, size int, lasting bool) item {
	return item{frame: signal.Encode(signal.Packet{Peer: 1, Data: make([]byte, size), Lasting: lasting}), sender: sender}
}

func TestASendersInputMakesWayBeforeItsOffers(t *testing.T) {
	var q queue
	for range freshInputs {
		q.push(packetFrom(1, signal.MaxRelay, false))
	}
	for range 12 {
		q.push(item{frame: signal.Encode(signal.Relay{Peer: 1, Data: make([]byte, signal.MaxRelay)}), sender: 1})
	}
	assert.Equal(t, shedding{packets: freshInputs}, q.dropped)
	assert.LessOrEqual(t, q.cost, queueBytes)
}

// The reader takes half of what the flooder sends.
func TestAFloodOfPacketsNeitherDropsNorStarvesAnothers(t *testing.T) {
	for _, c := range []struct{ flood, honest item }{
		{packetFrom(1, 9000, true), packetFrom(2, 40, false)},
		{packetFrom(1, 9000, false), packetFrom(2, 40, true)},
		{packetFrom(1, 9000, false), packetFrom(2, 40, false)},
	} {
		var q queue
		got := 0
		for range 500 {
			q.push(c.flood)
			q.push(c.flood)
			q.push(c.honest)
			for frame := q.pop(); len(frame) < 9000; frame = q.pop() {
				got++
			}
		}
		assert.GreaterOrEqual(t, got, 490)
	}
}

func TestTheRelayHasARateOfItsOwn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, Options{Limits: Limits{RelayBytesPerSecond: 64 << 10, BytesPerSecond: 8 << 10, MessageBytes: 1 << 10}})
		host := r.host()
		honest, flooder := r.join(host), r.join(host)
		go func() {
			for _, _, err := host.ws.Read(t.Context()); err == nil; _, _, err = host.ws.Read(t.Context()) {
				continue
			}
		}()
		for range 100 {
			honest.say(packetTo(host, true, make([]byte, 4000)...))
			time.Sleep(100 * time.Millisecond)
		}
		stats := r.server.Stats()
		require.EqualValues(t, 100, stats.Packets, "far above the other limits")
		require.Zero(t, stats.Paced)

		for range 20 {
			flooder.say(packetTo(host, true, make([]byte, 4000)...))
		}
		honest.say(packetTo(host, true, 1))
		synctest.Wait()
		stats = r.server.Stats()
		assert.EqualValues(t, 100+16+1, stats.Packets)
		assert.EqualValues(t, 4, stats.PacketsOverRate)
	})
}
