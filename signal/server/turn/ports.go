package turn

import (
	"errors"
	"math/rand/v2"
	"net"
	"net/netip"
	"sync"
	"time"

	pion "github.com/pion/turn/v5"
	"golang.org/x/time/rate"
)

// bindTries bounds the ports tried that some other program turns out to hold.
const bindTries = 32

// subjectShare is how many members' allocations one subject may hold, from all its addresses.
const subjectShare = 4

var (
	errNoPort  = errors.New("no relay port is free")
	errNoQuota = errors.New("the quota of allocations is used up")
)

// ports implements [pion.RelayAddressGenerator], for plain UDP alone: it refuses the TCP
// allocations and connections of RFC 6062.
type ports struct{ *Server }

func (ports) Validate() error { return nil }

func (ports) AllocateListener(pion.AllocateListenerConfig) (net.Listener, net.Addr, error) {
	return nil, nil, errors.ErrUnsupported
}

func (ports) AllocateConn(pion.AllocateConnConfig) (net.Conn, error) {
	return nil, errors.ErrUnsupported
}

func (s ports) AllocatePacketConn(request pion.AllocateListenerConfig) (net.PacketConn, net.Addr, error) {
	// pion names no user when it looks for an even port, which only RTP wants.
	if request.Network != s.network() || request.UserID == "" || request.RequestedPort != 0 {
		return nil, nil, errors.ErrUnsupported
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.hasQuota(request.UserID) { // a request on another connection may have taken the last
		return nil, nil, errNoQuota
	}
	udp, port := s.bind()
	if udp == nil {
		s.refuse(refusedNoPort)
		return nil, nil, errNoPort
	}
	limit := s.options.BytesPerSecond
	r := &relay{
		PacketConn: udp, udp: udp, server: s.Server, user: request.UserID, port: port, permitted: map[netip.Addr]bool{},
		in: rate.NewLimiter(rate.Limit(limit), limit), out: rate.NewLimiter(rate.Limit(limit), limit),
		requests: rate.NewLimiter(allocationRate, allocationBurst),
	}
	r.release = sync.OnceValue(func() error { return s.release(r) })
	s.byPort[port] = r
	s.hold(r.user, 1)
	s.open.Add(1)
	return r, net.UDPAddrFromAddrPort(netip.AddrPortFrom(s.options.PublicIP, port)), nil
}

func (s *Server) network() string {
	if s.options.PublicIP.Is4() {
		return "udp4"
	}
	return "udp6"
}

// bind takes the first free port from a random one on. The caller holds mu.
func (s *Server) bind() (*net.UDPConn, uint16) {
	size := int(s.options.MaxPort-s.options.MinPort) + 1
	for i, start, tries := 0, rand.IntN(size), 0; i < size && tries < bindTries && !s.draining; i++ {
		port := s.options.MinPort + uint16((start+i)%size)
		if s.byPort[port] != nil {
			continue
		}
		if udp, err := net.ListenUDP(s.network(), net.UDPAddrFromAddrPort(netip.AddrPortFrom(s.boundIP, port))); err == nil {
			return udp, port
		}
		tries++
	}
	return nil, 0
}

func (s *Server) release(r *relay) error {
	defer s.open.Done()
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.byPort, r.port)
	s.closedAt[r.port] = time.Now()
	if s.byClient[r.client] == r {
		delete(s.byClient, r.client)
	}
	if r.client.stream != nil {
		r.client.stream.released()
	}
	s.hold(r.user, -1)
	return r.udp.Close()
}

// hold counts allocations against a user, its address and its subject. The caller holds mu.
func (s *Server) hold(user string, n int) {
	for _, holder := range []string{user, addressMark(user), subjectMark(user)} {
		s.held[holder] += n
		if s.held[holder] == 0 {
			delete(s.held, holder)
		}
	}
}

// withinQuota counts by the address that the credentials were given to, since the
// one that a packet comes from can be forged.
func (s *Server) withinQuota(user, _ string, _ net.Addr) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.hasQuota(user)
}

// hasQuota counts a refusal if not. The caller holds mu.
func (s *Server) hasQuota(user string) bool {
	switch {
	case s.held[user] >= s.options.PerMember:
		return s.refuse(refusedMemberQuota)
	case s.held[addressMark(user)] >= s.options.PerAddress:
		return s.refuse(refusedAddressQuota)
	case subjectMark(user) != "" && s.held[subjectMark(user)] >= subjectShare*s.options.PerMember:
		return s.refuse(refusedSubjectQuota)
	}
	return true
}

func (s *Server) isRelay(port uint16) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.byPort[port] != nil
}

// wasRelay also counts a relay that has just closed, since its goodbye is read after that.
func (s *Server) wasRelay(port uint16) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.byPort[port] != nil || time.Since(s.closedAt[port]) < time.Second
}

// events tell each relay what pion knows of it. Over UDP, via is nil.
func (s *Server) events(via *stream) pion.EventHandler {
	change := func(client net.Addr, apply func(*relay)) {
		s.mu.RLock()
		defer s.mu.RUnlock()
		if r := s.byClient[clientID{addrPortOf(client), via}]; r != nil {
			r.mu.Lock()
			defer r.mu.Unlock()
			apply(r)
		}
	}
	return pion.EventHandler{
		OnAuth: func(_, _ net.Addr, _, _, _, _ string, right bool) {
			if !right {
				s.refuse(refusedCredentials)
			}
		},
		OnAllocationCreated: func(client, _ net.Addr, _, _, _ string, relayed net.Addr, _ int) {
			s.mu.Lock()
			defer s.mu.Unlock()
			if r := s.byPort[addrPortOf(relayed).Port()]; r != nil {
				r.client = clientID{addrPortOf(client), via}
				s.byClient[r.client] = r
				if via != nil {
					via.allocated()
				}
			}
		},
		OnPermissionCreated: func(client, _ net.Addr, _, _, _ string, _ net.Addr, peer net.IP) {
			change(client, func(r *relay) { r.permitted[addrOf(peer)] = true })
		},
		OnPermissionDeleted: func(client, _ net.Addr, _, _, _ string, _ net.Addr, peer net.IP) {
			change(client, func(r *relay) { delete(r.permitted, addrOf(peer)) })
		},
		OnChannelCreated: func(client, _ net.Addr, _, _, _ string, _, _ net.Addr, _ uint16) {
			change(client, func(r *relay) { r.channels++ })
		},
		OnChannelDeleted: func(client, _ net.Addr, _, _, _ string, _, _ net.Addr, _ uint16) {
			change(client, func(r *relay) { r.channels-- })
		},
	}
}
