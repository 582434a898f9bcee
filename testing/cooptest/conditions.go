package cooptest

import (
	"cmp"
	"time"
)

// Conditions say how a network treats each packet, in each direction. The
// zero value is a perfect network.
type Conditions struct {
	// Delay is one way. Jitter moves it by up to that much, either way.
	Delay, Jitter time.Duration
	// Loss and Duplication are shares from 0 to 1. A reliable message that loses
	// a packet comes a round trip later, and holds up those behind it.
	Loss, Duplication float64
	// Bandwidth is the bits a second that a player's machine can send, headers
	// included. All of its links and connections share that. Zero is unlimited.
	Bandwidth int
	// Buffer is the longest that a packet waits for Bandwidth, as in a modem. One
	// that would wait longer is lost. The default is 200 ms.
	Buffer time.Duration
	// MTU is the size in bytes of the largest WebRTC packet that passes. A larger
	// one vanishes, as on some VPNs, and a full one has 1,256. Zero is unlimited.
	MTU int
}

const (
	defaultBuffer = 200 * time.Millisecond

	// WebRTC cuts a message into packets of packetPayload bytes, under the headers
	// of IPv4, UDP, DTLS and SCTP.
	packetPayload = 1160
	packetHeaders = 96

	// resendWait is how long past the round trip a lost packet takes to miss.
	resendWait = 20 * time.Millisecond
	maxResends = 100
)

// worsenedBy returns the conditions of a path that has both c and more on it.
func (c Conditions) worsenedBy(more Conditions) Conditions {
	c.Delay += more.Delay
	c.Jitter += more.Jitter
	c.Loss = 1 - (1-c.Loss)*(1-more.Loss)
	c.Duplication = 1 - (1-c.Duplication)*(1-more.Duplication)
	c.MTU = tighter(c.MTU, more.MTU)
	return c
}

// tighter returns the lower of two limits, for which zero is none.
func tighter(a, b int) int { return min(cmp.Or(a, b), cmp.Or(b, a)) }

// fits reports whether each packet of a message passes the MTU.
func (c Conditions) fits(size int) bool {
	return c.MTU == 0 || min(size, packetPayload)+packetHeaders <= c.MTU
}

// between returns the conditions of a packet that passes these endpoints.
func (n *Network) between(ends ...*Endpoint) Conditions {
	c := n.conditions
	for _, e := range ends {
		c = c.worsenedBy(e.conditions)
	}
	return c
}

// uplink is the queue in which a machine's packets wait for its bandwidth.
type uplink struct {
	bandwidth int
	buffer    time.Duration
	// freeAt is when the last packet so far will have left.
	freeAt time.Duration
}

// uplink returns the endpoint's queue, under the present conditions.
func (e *Endpoint) uplink() *uplink {
	everywhere := e.net.conditions
	e.queue.bandwidth = tighter(everywhere.Bandwidth, e.conditions.Bandwidth)
	e.queue.buffer = cmp.Or(e.conditions.Buffer, everywhere.Buffer, defaultBuffer)
	return &e.queue
}

func (u *uplink) full(now time.Duration) bool { return u.bandwidth > 0 && u.freeAt-now > u.buffer }

// send queues a packet, and returns when it has left.
func (u *uplink) send(now time.Duration, payload int) time.Duration {
	if u.bandwidth == 0 {
		return now
	}
	bits := time.Duration(8 * (payload + packetHeaders))
	u.freeAt = max(u.freeAt, now) + bits*time.Second/time.Duration(u.bandwidth)
	return u.freeAt
}

func (n *Network) chance(share float64) bool { return share > 0 && n.random.Float64() < share }

// transit draws how long a packet is on its way.
func (n *Network) transit(c Conditions) time.Duration {
	delay := c.Delay
	if c.Jitter > 0 {
		delay += time.Duration(n.random.Int64N(int64(2*c.Jitter+1))) - c.Jitter
	}
	return max(0, delay)
}

// unreliableDeparture returns when a message sent now has left, unless it is lost.
func (n *Network) unreliableDeparture(from *uplink, c Conditions, size int) (at time.Duration, lost bool) {
	now := n.clock.Now()
	for rest := max(size, 1); rest > 0; rest -= packetPayload {
		if from.full(now) {
			return 0, true
		}
		at = from.send(now, min(rest, packetPayload))
		lost = lost || n.chance(c.Loss)
	}
	return at, lost || !c.fits(size)
}

// reliableArrival draws when the last packet of a message sent now arrives. A packet
// that finds the queue full still takes its share of the bandwidth, since its repeat will.
func (n *Network) reliableArrival(from *uplink, c Conditions, size int) (at time.Duration) {
	now := n.clock.Now()
	resend := 2*c.Delay + resendWait
	for rest := max(size, 1); rest > 0; rest -= packetPayload {
		payload := min(rest, packetPayload)
		late := n.transit(c)
		if from.full(now) {
			late += resend
		}
		left := from.send(now, payload)
		for resends := 0; resends < maxResends && n.chance(c.Loss); resends++ {
			from.send(now, payload)
			late += resend
		}
		at = max(at, left+late)
	}
	return at
}
