package turn

import (
	"errors"
	"net"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// maxPeers bounds an allocation's permissions and channels, which pion does not. A
// link needs one of each for each of the other end's candidates, 64 at most.
const maxPeers = 256

// relay is an allocation's port. It drops, as a network would, what breaks a rule.
type relay struct {
	net.PacketConn // udp, for all but reading and writing

	udp     *net.UDPConn
	server  *Server
	user    string
	port    uint16
	client  clientID // the server's mu guards it
	in, out *rate.Limiter
	release func() error
	// requests is the budget of the client's own requests.
	requests *rate.Limiter

	mu        sync.Mutex
	permitted map[netip.Addr]bool
	channels  int
}

func (r *relay) Close() error { return r.release() }

func (r *relay) hasRoom() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.permitted)+r.channels < maxPeers
}

func (r *relay) permits(ip netip.Addr) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.permitted[ip]
}

// WriteTo hands a packet for another relay over within the machine, since a NAT in
// front may not turn one around.
func (r *relay) WriteTo(packet []byte, addr net.Addr) (int, error) {
	s, to := r.server, addrPortOf(addr)
	switch {
	case to.Addr() == s.options.PublicIP && s.isRelay(to.Port()):
		to = netip.AddrPortFrom(s.innerIP, to.Port())
	case !s.relaysTo(to.Addr()):
		s.refuse(refusedPeer)
		return len(packet), nil
	}
	if !r.spend(r.out, len(packet)) {
		return len(packet), nil
	}
	return r.udp.WriteToUDPAddrPort(packet, to)
}

func (r *relay) ReadFrom(packet []byte) (int, net.Addr, error) {
	s := r.server
	for {
		n, from, err := r.udp.ReadFromUDPAddrPort(packet)
		if errors.Is(err, net.ErrClosed) {
			return 0, nil, err
		}
		switch {
		case err != nil: // pion would stop at any error, and Windows has one for an oversized packet
			continue
		case from.Addr() == s.innerIP && s.wasRelay(from.Port()):
			from = netip.AddrPortFrom(s.options.PublicIP, from.Port())
		case !s.relaysTo(from.Addr()):
			s.refuse(refusedPeer)
			continue
		}
		// A stranger's packets must not use up the rate.
		if r.permits(from.Addr()) && r.spend(r.in, n) {
			return n, net.UDPAddrFromAddrPort(from), nil
		}
	}
}

// packetCost is the headers, so that empty packets are not free.
const packetCost = 64

func (r *relay) spend(budget *rate.Limiter, size int) bool {
	if !budget.AllowN(time.Now(), size+packetCost) {
		return r.server.refuse(refusedRate)
	}
	r.server.bytes.Add(uint64(size))
	return true
}
