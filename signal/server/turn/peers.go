package turn

import (
	"net"
	"net/netip"
	"slices"
)

// closedRanges are not public, though netip counts them as global unicast. The last
// two wrap IPv4 addresses, private ones included.
var closedRanges = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),
	netip.MustParsePrefix("100.64.0.0/10"), // carriers' NATs, and some clouds' own services
	netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("198.18.0.0/15"),
	netip.MustParsePrefix("240.0.0.0/4"),
	netip.MustParsePrefix("2001::/32"),
	netip.MustParsePrefix("2002::/16"),
}

// publicIPv6 leaves out NAT64 and every kind of local address.
var publicIPv6 = netip.MustParsePrefix("2000::/3")

func within(ranges []netip.Prefix, ip netip.Addr) bool {
	return slices.ContainsFunc(ranges, func(p netip.Prefix) bool { return p.Contains(ip) })
}

// relaysTo reports whether every port of an address is open to relays. This
// machine's own addresses are not, since its firewall may trust them.
func (s *Server) relaysTo(ip netip.Addr) bool {
	public := ip.IsGlobalUnicast() && !ip.IsPrivate() && (ip.Is4() || publicIPv6.Contains(ip)) && !within(closedRanges, ip)
	own := ip == s.options.PublicIP || slices.Contains(s.ownIPs, ip)
	return within(s.options.Allow, ip) || public && !own
}

// permit is the answer to a request for a permission or a channel. It grants any address,
// and the relay drops the packets of those that it does not serve: a client that is
// refused asks again for each ICE check, and pion's checks all wait for the answer.
func (s *Server) permit(client clientID) bool {
	r := s.relayOf(client)
	return r != nil && r.hasRoom() || s.refuse(refusedPeerQuota)
}

// clientID tells clients apart, since a TCP port and a UDP port can have one number.
type clientID struct {
	addr   netip.AddrPort
	stream *stream // nil over UDP
}

// relayOf returns nil for a client that has no allocation.
func (s *Server) relayOf(client clientID) *relay {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.byClient[client]
}

func interfaceIPs() (ips []netip.Addr) {
	addrs, _ := net.InterfaceAddrs() // a sandbox may hide them, and then PublicIP is all that is known
	for _, addr := range addrs {
		if network, ok := addr.(*net.IPNet); ok {
			ips = append(ips, addrOf(network.IP))
		}
	}
	return ips
}

func addrOf(ip net.IP) netip.Addr {
	addr, _ := netip.AddrFromSlice(ip)
	return addr.Unmap()
}

// addrPortOf takes a UDP or TCP address, and leaves out its zone.
func addrPortOf(addr net.Addr) netip.AddrPort {
	if tcp, ok := addr.(*net.TCPAddr); ok {
		return netip.AddrPortFrom(addrOf(tcp.IP), uint16(tcp.Port))
	}
	udp := addr.(*net.UDPAddr)
	return netip.AddrPortFrom(addrOf(udp.IP), uint16(udp.Port))
}
