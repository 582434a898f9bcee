package turn

import (
	"encoding/binary"
	"hash/maphash"
	"net/netip"
	"time"

	"github.com/pion/stun/v4"
)

// Anyone can have a request answered at a forged address, so requests have a rate, in a
// second, and a burst. One end of a link makes about three before it has an allocation.
const (
	// A port's share is small, so one program that floods leaves its neighbours theirs.
	portRate, portBurst = 10, 50
	// An address has enough for a school whose players all link at once.
	addressRate, addressBurst = 500, 5000
	// An allocation asks for a permission and a channel for each candidate of the other end.
	allocationRate, allocationBurst = 100, 2 * maxPeers
)

func isRequest(packet []byte) bool {
	if !stun.IsMessage(packet) {
		return false
	}
	var kind stun.MessageType
	kind.ReadValue(binary.BigEndian.Uint16(packet))
	return kind.Class == stun.ClassRequest
}

// requestLimiter bounds the requests of clients that have no allocation. Forged addresses
// are without number, so clients share a fixed table by a secret hash. It takes 1 MiB.
type requestLimiter struct {
	seed              maphash.Seed
	start             time.Time
	byPort, byAddress [1 << 16]leakyBucket
}

func newRequestLimiter(now time.Time) *requestLimiter {
	return &requestLimiter{seed: maphash.MakeSeed(), start: now}
}

func (l *requestLimiter) allow(client netip.AddrPort, now time.Time) bool {
	address := subscriberOf(client.Addr())
	ofPort := &l.byPort[uint16(maphash.Comparable(l.seed, client))]
	ofAddress := &l.byAddress[uint16(maphash.Comparable(l.seed, address))]
	elapsed := now.Sub(l.start)
	return ofPort.add(elapsed, portRate, portBurst) && ofAddress.add(elapsed, addressRate, addressBurst)
}

// subscriberOf gives one address for an IPv6 /64, since one subscriber has all of it.
func subscriberOf(ip netip.Addr) netip.Addr {
	if ip.Is6() {
		return netip.PrefixFrom(ip, 64).Masked().Addr()
	}
	return ip
}

// leakyBucket is the time at which it will be empty.
type leakyBucket time.Duration

// add reports whether there was room for one more.
func (b *leakyBucket) add(now time.Duration, rate, burst int) bool {
	interval := time.Second / time.Duration(rate)
	emptyAt := max(time.Duration(*b), now) + interval
	if emptyAt-now > time.Duration(burst)*interval {
		return false
	}
	*b = leakyBucket(emptyAt)
	return true
}
