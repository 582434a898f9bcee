package server

import (
	"bytes"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/coopkit/coopkit/signal"
)

const (
	// packetBytesPerSecond is several times what a host sends a full room of guests
	// that all need the relay. A packet costs packetCost more than its size.
	packetBytesPerSecond = 1 << 20
	packetCost           = 64
	// freshInputs is how many of one sender's input packets wait for a reader. Each
	// repeats what the ones before it held.
	freshInputs = 8
)

var (
	packetKind = signal.Encode(signal.Packet{})[0]
	// inputStart is the kind, and the head of a map that lacks Lasting.
	inputStart = signal.Encode(signal.Packet{})[:2]
)

func (it item) isInput() bool { return bytes.HasPrefix(it.frame, inputStart) }

// carry takes a packet that is within the sender's own rate for them, and reports
// whether it did. The rest are dropped and not delayed, since a late one is of no use.
func (c *conn) carry(frame []byte, size int) bool {
	s := c.server
	if s.options.NoRelay {
		return false
	}
	if c.packets == nil {
		perSecond := s.options.Limits.RelayBytesPerSecond
		c.packets = rate.NewLimiter(rate.Limit(perSecond), perSecond)
	}
	if !c.packets.AllowN(time.Now(), size+packetCost) {
		s.packetsOverRate.Add(1)
		return false
	}
	s.receive(c, frame)
	return true
}

// dropStale makes way for a sender's newest input.
func (q *queue) dropStale(newest item) {
	oldest, waiting := 0, 0
	for i, it := range slices.Backward(q.items) {
		if it.sender == newest.sender && it.isInput() {
			oldest, waiting = i, waiting+1
		}
	}
	if waiting >= freshInputs {
		q.drop(oldest)
	}
}

// place returns where an item joins the queue. Input goes ahead of other senders' packets,
// so that one's bulk does not hold up another's steps. Each packet lets only a few
// times its own cost pass, so that input cannot starve it either.
func (q *queue) place(it item) int {
	i := len(q.items)
	for ; i > 0 && it.isInput(); i-- {
		ahead := &q.items[i-1]
		if ahead.frame[0] != packetKind || ahead.sender == it.sender || ahead.passed+it.cost() > 4*ahead.cost() {
			break
		}
		ahead.passed += it.cost()
	}
	return i
}
