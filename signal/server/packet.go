package server

import (
	"time"

	"golang.org/x/time/rate"
)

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
