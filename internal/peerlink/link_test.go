package peerlink

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/clock"
	"github.com/coopkit/coopkit/internal/golden"
	"github.com/coopkit/coopkit/internal/wire"
	"github.com/coopkit/coopkit/signal"
)

// relayOnly is a server with no WebRTC, which keeps what it is given.
type relayOnly struct{ sent []signal.Message }

func (*relayOnly) Conn() Conn                  { return nil }
func (*relayOnly) Relays(signal.MemberID) bool { return true }
func (r *relayOnly) Send(m signal.Message)     { r.sent = append(r.sent, m) }

func TestTheFramesOfProtocol1StayTheSame(t *testing.T) {
	const attempt = 7
	var server relayOnly
	sender := newLink(&clock.Clock{}, &server, address{2, attempt}, false, true)
	sender.state, sender.onRelay, sender.stream.relayed = linkOpen, true, true
	sender.send(Unreliable, []byte("input"))
	sender.send(Reliable, []byte("first"))
	sender.sendStatus(0, true)
	sender.send(Reliable, []byte("second"))
	sender.close()
	var packets [][]byte
	for _, m := range server.sent {
		packets = append(packets, m.(signal.Packet).Data)
	}

	stored := golden.Messages(t, "testdata/link1.hex", func() [][]byte { return packets })
	assert.Equal(t, stored, packets)

	receiver := newLink(&clock.Clock{}, new(relayOnly), address{1, attempt}, false, true)
	for _, packet := range stored {
		require.EqualValues(t, attempt, packet[0])
		receiver.packet(packet[1:])
	}
	assert.Equal(t, []event{
		{Opened, nil}, {Received, []byte("input")}, {Received, []byte("first")}, {Received, []byte("second")}, {Closed, nil},
	}, receiver.events)
}

// end is one of two members, and what it has heard of the other.
type end struct {
	server relayOnly
	peer   *Peer
	heard  [][]byte
}

// pair is a guest and its host, on a relay that loses some of its packets.
type pair struct {
	clock       clock.Clock
	guest, host end
	loss        float64
	random      *rand.Rand
}

func newPair(t *testing.T) *pair {
	p := &pair{random: rand.New(rand.NewPCG(1, 2))}
	now := func(work func()) { work() }
	p.guest.peer = NewEndpoint(&p.clock, &p.guest.server, now).AddHost(1)
	p.host.peer = NewEndpoint(&p.clock, &p.host.server, now).AddGuest(2, 1)
	p.guest.peer.Dial(false)
	p.pass(relayAfter + time.Second)
	require.Equal(t, []linkState{linkOpen, linkOpen}, []linkState{p.guest.peer.link.state, p.host.peer.link.state})
	return p
}

func (p *pair) pass(d time.Duration) {
	for until := p.clock.Wall + d; p.clock.Wall < until; {
		p.clock.Advance(p.clock.Wall + 4*ms)
		p.carry(&p.guest, &p.host)
		p.carry(&p.host, &p.guest)
	}
}

func (p *pair) carry(from, to *end) {
	for _, m := range from.server.sent {
		switch m := m.(type) {
		case signal.Relay:
			to.peer.Signal(m.Data)
		case signal.Packet:
			if to.peer.link != nil && p.random.Float64() >= p.loss {
				to.peer.Packet(m.Data)
			}
		}
		to.poll()
	}
	from.server.sent = nil
	if to.peer.HasOffer() {
		to.peer.Answer()
	}
	to.poll()
	to.peer.Tick()
}

func (e *end) poll() {
	for kind, data := e.peer.Poll(); kind != 0; kind, data = e.peer.Poll() {
		if kind == Received {
			e.heard = append(e.heard, slices.Clone(data))
		}
	}
}

func TestReliableMessagesPassALossyRelayOnceAndInOrder(t *testing.T) {
	p := newPair(t)
	p.loss = 0.1
	var sent [][]byte
	for i := range byte(100) {
		sent = append(sent, []byte{i})
		p.guest.peer.Send(Reliable, []byte{i})
		p.pass(20 * ms)
	}
	p.pass(time.Minute)
	assert.Equal(t, sent, p.host.heard)
}

func TestATransferArrivesWholeAndThenEnds(t *testing.T) {
	p := newPair(t)
	data := make([]byte, 200<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	require.NoError(t, p.host.peer.SendTransfer(data))
	p.pass(5 * time.Second)
	assert.False(t, p.host.peer.SendingTransfer())

	var download Download
	var got []byte
	for _, message := range p.guest.heard {
		chunk, err := wire.Decode(message)
		require.NoError(t, err)
		got, _, err = download.Add(chunk.(wire.Chunk), MaxTransfer)
		require.NoError(t, err)
	}
	assert.True(t, bytes.Equal(data, got))
}

func TestATransferThatNobodyAcknowledgesStalls(t *testing.T) {
	p := newPair(t)
	p.loss = 1
	require.NoError(t, p.host.peer.SendTransfer([]byte("steps")))
	p.pass(uploadStall - time.Second)
	assert.False(t, p.host.peer.Tick())
	p.pass(2 * time.Second)
	assert.True(t, p.host.peer.Tick())
}

func TestOffersThatGetNoAnswerWaitLongerEachTime(t *testing.T) {
	var c clock.Clock
	host := NewEndpoint(&c, new(relayOnly), nil).AddHost(1)
	var timedOut []time.Duration
	for ; c.Now < 40*time.Second; c.Advance(c.Wall + 4*ms) {
		if host.Dial(false) {
			timedOut = append(timedOut, c.Now.Truncate(time.Second)/time.Second)
		}
	}
	assert.Equal(t, []time.Duration{3, 9, 18, 30}, timedOut)
}
