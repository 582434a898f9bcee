package server

import (
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

// A client pays in bytes for each message: its size, the size of everything it
// makes the server send, and messageCost. One that overspends is read more
// slowly. The burst covers a host that links to a full room all at once.
const (
	messageCost    = 256
	bytesPerSecond = 256 << 10
	burstSeconds   = 4
	// forwardedPerSecond is the rate of the messages that a room on another node may answer
	// with rosters, whose cost cannot be known here.
	forwardedPerSecond = 16
	// respite is the time without a wait after which a client is no longer flooding.
	respite = time.Second
)

// budget is the rate of one kind of a client's traffic.
type budget struct {
	limiter *rate.Limiter
	// since and until are the server's now at the ends of the latest run of waits.
	since, until atomic.Int64
}

func (b *budget) setRate(perSecond int) {
	b.limiter = rate.NewLimiter(rate.Limit(perSecond), burstSeconds*perSecond)
}

// pay waits until a budget covers cost. A client that has done little but wait
// for SilenceTimeout is closed. Time with guests does not count: they can make an
// honest host answer them, and must not be able to unseat it.
func (c *conn) pay(b *budget, cost int) {
	s, at := c.server, time.Now()
	wait := b.limiter.ReserveN(at, min(cost, b.limiter.Burst())).DelayFrom(at)
	if wait == 0 || c.isClosing() {
		return
	}
	s.paced.Add(1)
	now := at.Sub(s.epoch)
	if last := time.Duration(b.until.Swap(int64(now + wait))); last == 0 || now-last >= respite || s.hasGuests(c) {
		b.since.Store(int64(now))
	}
	if now-time.Duration(b.since.Load()) >= s.options.SilenceTimeout {
		s.expel(c, GuardRate)
	}
	select {
	case <-time.After(wait):
	case <-c.closing:
	}
}

func (s *Server) hasGuests(c *conn) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.rooms.HasGuests(c.id)
}

const (
	// packetBytesPerSecond is several times what a host sends a full room of guests
	// that all need the relay. A packet costs packetCost more than its size.
	packetBytesPerSecond = 1 << 20
	packetCost           = 64
)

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
