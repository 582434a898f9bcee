package turn

import (
	"errors"
	"net"
	"net/netip"
	"runtime"
	"time"

	"golang.org/x/net/ipv4"
	"golang.org/x/net/ipv6"
)

// listener is the socket that clients talk to, as pion sees it. It drops the requests
// of a client that sends too many, and answers from the address that was asked.
//
// A socket bound to all addresses would answer from whichever the route picks, which
// the client and its router take for a stranger. So the address that was asked rides
// in the Zone of the client's, which pion ignores and hands back with each packet.
type listener struct {
	*net.UDPConn

	server *Server
	done   chan struct{} // closed when pion has stopped reading

	// Only pion's one reader uses these.
	requests *requestLimiter
	control  []byte // empty unless the system says which address was asked
}

func newListener(s *Server, socket *net.UDPConn) *listener {
	l := &listener{UDPConn: socket, server: s, done: make(chan struct{}), requests: newRequestLimiter(time.Now())}
	// Other systems differ in what a socket of both families takes.
	if runtime.GOOS == "linux" && addrPortOf(socket.LocalAddr()).Addr().IsUnspecified() {
		// A socket of one family refuses the other's option.
		_ = ipv4.NewPacketConn(socket).SetControlMessage(ipv4.FlagDst, true)
		_ = ipv6.NewPacketConn(socket).SetControlMessage(ipv6.FlagDst, true)
		l.control = append(ipv4.NewControlMessage(ipv4.FlagDst), ipv6.NewControlMessage(ipv6.FlagDst)...)
	}
	return l
}

// LocalAddr is the public address, from which pion takes the family of a relay. Given
// the socket's it would take the client's family, in which there may be no relays.
func (l *listener) LocalAddr() net.Addr {
	return net.UDPAddrFromAddrPort(netip.AddrPortFrom(l.server.options.PublicIP, addrPortOf(l.UDPConn.LocalAddr()).Port()))
}

func (l *listener) ReadFrom(packet []byte) (int, net.Addr, error) {
	for {
		n, controlSize, _, from, err := l.ReadMsgUDPAddrPort(packet, l.control)
		if errors.Is(err, net.ErrClosed) {
			close(l.done)
			return 0, nil, err
		}
		if err != nil {
			continue // pion would stop at any error, and Windows has one for an oversized packet
		}
		client := net.UDPAddrFromAddrPort(netip.AddrPortFrom(from.Addr().Unmap(), from.Port()))
		if isRequest(packet[:n]) && !l.admits(addrPortOf(client)) {
			l.server.refuse(refusedRequestRate)
			continue
		}
		if controlSize > 0 && client.Zone == "" { // a link-local client's own zone picks the address
			client.Zone = destination(l.control[:controlSize], client.IP).String()
		}
		return n, client, nil
	}
}

// admits gives a live allocation a budget of its own, so no flood from its address can
// keep it from being refreshed.
func (l *listener) admits(client netip.AddrPort) bool {
	if r := l.server.relayOf(clientID{addr: client}); r != nil {
		return r.requests.Allow()
	}
	return l.requests.allow(client, time.Now())
}

func (l *listener) WriteTo(packet []byte, addr net.Addr) (int, error) {
	client := addr.(*net.UDPAddr)
	if client.Zone == "" || client.IP.To4() == nil && client.IP.IsLinkLocalUnicast() {
		return l.WriteToUDP(packet, client)
	}
	n, _, err := l.WriteMsgUDPAddrPort(packet, sourceControl(net.ParseIP(client.Zone)), addrPortOf(client))
	return n, err
}

// destination reads which address a client's packet was sent to. It is nil if unknown.
func destination(control []byte, client net.IP) net.IP {
	if client.To4() != nil {
		var message ipv4.ControlMessage
		_ = message.Parse(control)
		return message.Dst
	}
	var message ipv6.ControlMessage
	_ = message.Parse(control)
	return message.Dst
}

// sourceControl has a packet leave from an address. For nil it leaves that to the route.
func sourceControl(source net.IP) []byte {
	if source.To4() != nil {
		return (&ipv4.ControlMessage{Src: source}).Marshal()
	}
	return (&ipv6.ControlMessage{Src: source}).Marshal()
}
