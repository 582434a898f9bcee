package serve

import (
	"cmp"
	"net"
	"net/netip"
	"slices"
)

// Port is the port that the server got.
func (s *Server) Port() int { return s.tcp.Addr().(*net.TCPAddr).Port }

// URL is the address to open on this machine.
func (s *Server) URL() string {
	if s.ip().IsUnspecified() {
		return s.origin(netip.AddrFrom4([4]byte{127, 0, 0, 1}))
	}
	return s.origin(s.ip())
}

// LoopbackOnly reports whether only this machine may connect.
func (s *Server) LoopbackOnly() bool { return s.ip().IsLoopback() }

// LAN lists the addresses that other machines can open, the likeliest first.
func (s *Server) LAN() []string {
	origins := []string{}
	switch ip := s.ip(); {
	case ip.IsUnspecified():
		for _, ip := range likeliestFirst(machineAddresses()) {
			origins = append(origins, s.origin(ip))
		}
	case !ip.IsLoopback():
		origins = append(origins, s.origin(ip))
	}
	return origins
}

func (s *Server) ip() netip.Addr { return s.tcp.Addr().(*net.TCPAddr).AddrPort().Addr().Unmap() }

func (s *Server) origin(ip netip.Addr) string {
	return "http://" + netip.AddrPortFrom(ip, uint16(s.Port())).String()
}

// machineAddresses is empty where the system will not say.
func machineAddresses() (ips []netip.Addr) {
	interfaces, _ := net.Interfaces()
	for _, i := range interfaces {
		if i.Flags&net.FlagRunning == 0 {
			continue
		}
		addresses, _ := i.Addrs()
		for _, a := range addresses {
			if prefix, err := netip.ParsePrefix(a.String()); err == nil {
				ips = append(ips, prefix.Addr())
			}
		}
	}
	return ips
}

// likeliestFirst keeps the addresses that a friend could use. IPv6 counts only
// where there is nothing else, since a machine has many and nobody can type one.
func likeliestFirst(ips []netip.Addr) []netip.Addr {
	ips = slices.DeleteFunc(ips, func(ip netip.Addr) bool { return !ip.IsGlobalUnicast() })
	if slices.ContainsFunc(ips, netip.Addr.Is4) {
		ips = slices.DeleteFunc(ips, netip.Addr.Is6)
	}
	slices.SortStableFunc(ips, func(a, b netip.Addr) int { return cmp.Compare(rank(a), rank(b)) })
	return ips
}

var containerRange = netip.MustParsePrefix("172.16.0.0/12")

func rank(ip netip.Addr) int {
	switch {
	case containerRange.Contains(ip): // more often Docker's bridge than a LAN
		return 2
	case ip.IsPrivate():
		return 0
	}
	return 1
}
