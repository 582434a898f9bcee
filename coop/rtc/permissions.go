//go:build !js

package rtc

import (
	"bytes"
	"errors"
	"net"
	"net/netip"
	"os"
	"sync"
	"time"

	"github.com/pion/stun/v4"
)

// maxPermissions bounds the peer addresses of one allocation.
const maxPermissions = 4 * maxCandidates

var (
	errPermissionPending = errors.New("the TURN server has yet to permit this address")
	errPermissionRefused = errors.New("the TURN server does not relay to this address")
)

type permissionState int

const (
	permissionPending permissionState = iota
	permissionGranted
	permissionRefused
	// permissionHandedOver leaves the address to pion, which refreshes it.
	permissionHandedOver
)

// permission is what is known of one peer address.
type permission struct {
	state   permissionState
	request *stun.Message // pion's first, which is repeated until the server answers
	key     stun.MessageIntegrity
}

// turnConn is pion's socket to a TURN server, on which no request for a permission waits.
//
// Before pion sends a check by a relay it asks for a permission, and its whole ICE agent
// waits for the answer. It forgets a refusal, so it waits again for every check. Here the
// request goes to the server, but fails at once for pion, which then takes the check for lost.
// When the server has granted it, pion's next request is answered on the spot.
type turnConn struct {
	net.PacketConn

	servers []ICEServer // for their credentials
	grants  chan grant  // for ReadFrom

	mu          sync.Mutex
	permissions map[netip.Addr]*permission
}

// grant is a response that was made here.
type grant struct {
	response []byte
	server   net.Addr
}

func newTURNConn(socket net.PacketConn, servers []ICEServer) *turnConn {
	return &turnConn{
		PacketConn: socket, servers: servers,
		grants: make(chan grant, maxPermissions), permissions: map[netip.Addr]*permission{},
	}
}

// LocalAddr is always of IPv4, so that pion asks for the default relay, as browsers do.
// Over IPv6 it would insist on one of IPv6, which few servers have and many peers cannot reach.
func (c *turnConn) LocalAddr() net.Addr {
	switch local := c.PacketConn.LocalAddr().(type) {
	case *net.UDPAddr:
		return &net.UDPAddr{IP: orIPv4Zero(local.IP), Port: local.Port}
	case *net.TCPAddr:
		return &net.TCPAddr{IP: orIPv4Zero(local.IP), Port: local.Port}
	default:
		return local
	}
}

func orIPv4Zero(ip net.IP) net.IP {
	if ip.To4() == nil {
		return net.IPv4zero
	}
	return ip
}

func (c *turnConn) WriteTo(packet []byte, server net.Addr) (int, error) {
	request, ok := decodePermission(packet)
	if !ok {
		return c.PacketConn.WriteTo(packet, server)
	}
	p := c.ask(request)
	switch p.state {
	case permissionPending:
		_, err := c.PacketConn.WriteTo(p.request.Raw, server)
		return 0, errors.Join(errPermissionPending, err)
	case permissionRefused:
		return 0, errPermissionRefused
	case permissionGranted:
		return len(packet), c.answer(request, p.key, server)
	default:
		return c.PacketConn.WriteTo(packet, server)
	}
}

// ask returns the permission that a request is for, as it stood. A refresh names
// several addresses, all of which have been handed over.
func (c *turnConn) ask(request *stun.Message) permission {
	var peer stun.XORMappedAddress
	if peer.GetFromAs(request, stun.AttrXORPeerAddress) != nil {
		return permission{state: permissionHandedOver}
	}
	ip, _ := netip.AddrFromSlice(peer.IP)

	c.mu.Lock()
	defer c.mu.Unlock()
	p := c.permissions[ip]
	if p == nil {
		if len(c.permissions) == maxPermissions {
			return permission{state: permissionRefused}
		}
		p = &permission{request: request, key: c.keyOf(request)}
		c.permissions[ip] = p
	}
	stood := *p
	if p.state == permissionGranted {
		p.state = permissionHandedOver
	}
	return stood
}

// keyOf returns the key with which pion signed a request.
func (c *turnConn) keyOf(request *stun.Message) stun.MessageIntegrity {
	realm, _ := request.Get(stun.AttrRealm)
	for _, server := range c.servers {
		key := stun.NewLongTermIntegrity(server.Username, string(realm), server.Credential)
		if key.Check(request) == nil {
			return key
		}
	}
	return nil
}

// answer has ReadFrom return a success. Each address gets one, so there is room for it.
func (c *turnConn) answer(request *stun.Message, key stun.MessageIntegrity, server net.Addr) error {
	response, err := stun.Build(request, stun.NewType(stun.MethodCreatePermission, stun.ClassSuccessResponse), key)
	if err != nil {
		return err
	}
	c.grants <- grant{response.Raw, server}
	return c.SetReadDeadline(time.Now()) // wakes the reader; pion sets no deadline of its own
}

func (c *turnConn) ReadFrom(packet []byte) (int, net.Addr, error) {
	for {
		select {
		case g := <-c.grants:
			return copy(packet, g.response), g.server, nil
		default:
		}
		n, from, err := c.PacketConn.ReadFrom(packet)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			_ = c.SetReadDeadline(time.Time{}) // the next read reports a closed socket
			continue
		}
		if response, ok := decodePermission(packet[:n]); ok {
			c.settle(response) // pion drops a response that it does not wait for
		}
		return n, from, err
	}
}

// settle takes the server's answer to a pending request.
func (c *turnConn) settle(response *stun.Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, p := range c.permissions {
		if p.state == permissionPending && p.request.TransactionID == response.TransactionID {
			p.state = verdict(response, p.key)
		}
	}
}

func verdict(response *stun.Message, key stun.MessageIntegrity) permissionState {
	var failure stun.ErrorCodeAttribute
	_ = failure.GetFrom(response)
	switch {
	case key.Check(response) != nil, failure.Code == stun.CodeStaleNonce:
		return permissionHandedOver // only pion can authenticate again
	case response.Type.Class == stun.ClassSuccessResponse:
		return permissionGranted
	default:
		return permissionRefused
	}
}

// decodePermission decodes a CreatePermission request or response, and costs other packets little.
func decodePermission(packet []byte) (*stun.Message, bool) {
	// The first byte holds a bit of the class, and the second the method and the other bit.
	const classBit = 0x10
	if !stun.IsMessage(packet) || packet[0] > 1 || packet[1]&^classBit != byte(stun.MethodCreatePermission) {
		return nil, false
	}
	message := &stun.Message{Raw: bytes.Clone(packet)}
	return message, message.Decode() == nil
}
