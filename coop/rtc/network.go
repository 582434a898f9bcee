//go:build !js

package rtc

import (
	"context"
	"net"
	"net/netip"

	"github.com/pion/transport/v5"
	"github.com/pion/transport/v5/stdnet"
)

// network is pion's view of the machine, with look-ups and TCP dials that can
// be abandoned. Closing waits for them, and an ICE server that drops packets
// would otherwise hold it up for minutes.
type network struct {
	*stdnet.Net

	ctx context.Context
}

func newNetwork(ctx context.Context) (network, error) {
	std, err := stdnet.NewNet()
	return network{std, ctx}, err
}

func (n network) DialTCP(kind string, _, remote *net.TCPAddr) (transport.TCPConn, error) {
	conn, err := new(net.Dialer).DialTCP(n.ctx, kind, netip.AddrPort{}, remote.AddrPort())
	if err != nil {
		return nil, err
	}
	return conn, nil
}

func (n network) ResolveUDPAddr(kind, address string) (*net.UDPAddr, error) {
	resolved, err := n.resolve(kind, address)
	if err != nil {
		return nil, err
	}
	return net.UDPAddrFromAddrPort(resolved), nil
}

func (n network) ResolveTCPAddr(kind, address string) (*net.TCPAddr, error) {
	resolved, err := n.resolve(kind, address)
	if err != nil {
		return nil, err
	}
	return net.TCPAddrFromAddrPort(resolved), nil
}

// resolve looks up "host:port" for a kind of network such as "udp" or "tcp6".
func (n network) resolve(kind, address string) (netip.AddrPort, error) {
	host, service, err := net.SplitHostPort(address)
	if err != nil {
		return netip.AddrPort{}, err
	}
	port, err := net.DefaultResolver.LookupPort(n.ctx, kind, service)
	if err != nil {
		return netip.AddrPort{}, err
	}
	ips, err := net.DefaultResolver.LookupNetIP(n.ctx, "ip"+kind[len("udp"):], host)
	if err != nil {
		return netip.AddrPort{}, err
	}
	return netip.AddrPortFrom(ips[0].Unmap(), uint16(port)), nil
}
