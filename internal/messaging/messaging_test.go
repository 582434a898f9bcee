package messaging

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// room has three members, of whom the third hears and acknowledges all.
type room struct {
	relay Relay
	heard map[signal.MemberID]int
	sent  int
}

func newRoom() *room {
	r := &room{heard: map[signal.MemberID]int{}}
	r.relay = Relay{Room: r, Keep: time.Minute}
	for _, m := range r.Members() {
		r.relay.Connect(m.ID)
	}
	return r
}

func (*room) Members() []signal.Member        { return []signal.Member{{ID: 1}, {ID: 2}, {ID: 3}} }
func (*room) KeyOf(signal.MemberID) rules.Key { return rules.Key{} }

func (r *room) Send(to signal.MemberID, p Packet) {
	if to != 3 {
		r.sent++
	} else if p.Reliable != nil {
		r.heard[p.Reliable.From]++
		r.relay.Receive(to, Packet{Ack: p.Reliable.Place})
	}
}

func TestAFloodHarmsOnlyItsSender(t *testing.T) {
	r := newRoom()
	number := uint32(0)
	for now := time.Duration(0); now < 10*time.Second; now += 10 * time.Millisecond {
		for range 100 {
			number++
			r.relay.Receive(1, Packet{Reliable: &Message{Number: number, From: 2, Name: "forged"}})
		}
		if now%time.Second == 0 {
			r.relay.Receive(2, Packet{Reliable: &Message{Number: uint32(now/time.Second) + 1}})
		}
		r.relay.Tick(now)
		require.Equal(t, int(now/time.Second)+1, r.heard[2], "the other's are not even late")
	}
	assert.InDelta(t, Kept+10*Rate, r.heard[1], 1)
	assert.LessOrEqual(t, len(r.relay.log), 2*Kept+10)
	assert.LessOrEqual(t, r.sent, 2*(Kept+10*Rate+10), "those who acknowledge nothing cost no more")
}

func FuzzPacket(f *testing.F) {
	f.Add(Packet{Reliable: &Message{Number: 1, Data: []byte("hi"), To: Audience{Team: true}}, Ack: 1}.Encode())
	f.Add(Packet{Lossy: []Message{{Number: 2, To: Audience{Member: 3}}}}.Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		if len(data) == 0 {
			return
		}
		p, err := Decode(data)
		if err != nil {
			return
		}
		r := newRoom()
		r.relay.Receive(1, p)
		r.relay.Tick(0)
		assert.Zero(t, r.heard[2], "the relay stamps the sender")

		delivered := 0
		m := Member{Deliver: func(Message, bool) { delivered++ }}
		m.Connect(0, func(Packet) {})
		m.Receive(0, p, 1, 1)
		once := delivered
		m.Receive(0, p, 1, 1)
		assert.Equal(t, once, delivered)
	})
}
