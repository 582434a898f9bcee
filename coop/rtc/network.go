//go:build !js

package rtc

import (
	"context"
	"crypto/tls"
	"net"
	"net/netip"
	"strconv"

	"github.com/pion/stun/v4"
	"github.com/pion/transport/v5/stdnet"
	"github.com/pion/turn/v5"
)

// network is pion's view of the machine, with look-ups and TCP dials that can
// be abandoned. Closing waits for them, and an ICE server that drops packets
// would otherwise hold it up for minutes.
type network struct {
	*stdnet.Net

	ctx     context.Context
	servers []ICEServer
}

func newNetwork(ctx context.Context, servers []ICEServer) (network, error) {
	std, err := stdnet.NewNet()
	return network{std, ctx, servers}, err
}

// ListenPacket is called only for a socket to a TURN server.
func (n network) ListenPacket(kind, address string) (net.PacketConn, error) {
	socket, err := n.Net.ListenPacket(kind, address)
	if err != nil {
		return nil, err
	}
	return newTURNConn(socket, n.servers), nil
}

// turnDialer connects to TURN servers over TCP. pion leaves TLS to a dialer of one's
// own, which so gets to see the messages.
type turnDialer struct{ network }

func (d turnDialer) Dial(kind, address string) (net.Conn, error) {
	dial := new(net.Dialer).DialContext
	if d.usesTLS(address) {
		dial = new(tls.Dialer).DialContext
	}
	stream, err := dial(d.ctx, kind, address)
	if err != nil {
		return nil, err
	}
	return turnStream{newTURNConn(turn.NewSTUNConn(stream), d.servers), stream.RemoteAddr()}, nil
}

func (d turnDialer) usesTLS(address string) bool {
	for _, server := range d.servers {
		for _, url := range server.URLs {
			uri, err := stun.ParseURI(url)
			secure := err == nil && uri.Scheme == stun.SchemeTypeTURNS && uri.Proto == stun.ProtoTypeTCP
			if secure && net.JoinHostPort(uri.Host, strconv.Itoa(uri.Port)) == address {
				return true
			}
		}
	}
	return false
}

// turnStream is a [turnConn] as a stream again. Each read and write is one message.
type turnStream struct {
	*turnConn

	server net.Addr
}

func (s turnStream) RemoteAddr() net.Addr { return s.server }

func (s turnStream) Write(message []byte) (int, error) { return s.WriteTo(message, s.server) }

func (s turnStream) Read(message []byte) (int, error) {
	n, _, err := s.ReadFrom(message)
	return n, err
}

// ResolveUDPAddr looks up "host:port" for a kind of network such as "udp" or "udp6".
func (n network) ResolveUDPAddr(kind, address string) (*net.UDPAddr, error) {
	host, service, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	port, err := net.DefaultResolver.LookupPort(n.ctx, kind, service)
	if err != nil {
		return nil, err
	}
	ips, err := net.DefaultResolver.LookupNetIP(n.ctx, "ip"+kind[len("udp"):], host)
	if err != nil {
		return nil, err
	}
	return net.UDPAddrFromAddrPort(netip.AddrPortFrom(ips[0].Unmap(), uint16(port))), nil
}
