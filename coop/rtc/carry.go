//go:build !js

package rtc

import (
	"bytes"
	"net"

	"github.com/pion/transport/v5"
)

// carried has a network's UDP sockets send through [Options.Carry], if it is set.
func carried(network transport.Net, carry func(int, func())) transport.Net {
	if carry == nil {
		return network
	}
	return carriedNet{network, carry}
}

type carriedNet struct {
	transport.Net

	carry func(int, func())
}

func (n carriedNet) ListenUDP(kind string, local *net.UDPAddr) (transport.UDPConn, error) {
	conn, err := n.Net.ListenUDP(kind, local)
	// mDNS is no part of a link, and given any but the system's own socket it fails and leaks.
	if err != nil || local != nil && local.IP.IsMulticast() {
		return conn, err
	}
	return carriedConn{conn, n.carry}, nil
}

type carriedConn struct {
	transport.UDPConn

	carry func(int, func())
}

func (c carriedConn) WriteTo(packet []byte, to net.Addr) (int, error) {
	packet = bytes.Clone(packet)
	c.carry(len(packet), func() {
		_, _ = c.UDPConn.WriteTo(packet, to) // one more way to lose a packet
	})
	return len(packet), nil
}
