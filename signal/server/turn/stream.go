package turn

import (
	"errors"
	"net"
	"net/netip"
	"os"
	"sync/atomic"
	"time"
)

const (
	// streamTimeout is how long a connection has to get an allocation, and to take a packet.
	streamTimeout = 10 * time.Second
	// sendBuffer bounds what the kernel holds for a client that does not read.
	sendBuffer = 64 << 10
)

// stream is a client's TCP or TLS connection, as the packet socket that pion takes it for.
// It lasts as long as its allocation.
type stream struct {
	net.Conn

	server *Server
	remote netip.AddrPort
	// stopWaiting gives up its place among the connections that have no allocation.
	stopWaiting func()
	// end closes it, and tells its owner so.
	end func()
	// spent says that its allocation has ended.
	spent atomic.Bool
}

// LocalAddr is the public address, from which pion takes the family of a relay.
func (c *stream) LocalAddr() net.Addr {
	return net.TCPAddrFromAddrPort(netip.AddrPortFrom(c.server.options.PublicIP, 0))
}

// ReadFrom ends the stream at an error, and pion then closes its allocation.
func (c *stream) ReadFrom(packet []byte) (int, net.Addr, error) {
	for {
		n, err := readFrame(c.Conn, packet)
		if err != nil {
			c.fail(err)
			return 0, nil, err
		}
		if !isRequest(packet[:n]) || c.admits() {
			return n, c.RemoteAddr(), nil
		}
		c.server.refuse(refusedRequestRate)
	}
}

func (c *stream) admits() bool {
	if r := c.server.relayOf(clientID{c.remote, c}); r != nil {
		return r.requests.Allow()
	}
	return c.server.streams.allowRequest(c.remote)
}

// WriteTo holds up only this client's allocation. Meanwhile its relay port drops what
// does not fit the port's buffer.
func (c *stream) WriteTo(packet []byte, _ net.Addr) (int, error) {
	_ = c.SetWriteDeadline(time.Now().Add(streamTimeout)) // the write reports a closed connection
	n, err := c.Write(packet)
	if err != nil {
		c.fail(err) // half a message may have gone
	}
	return n, err
}

func (c *stream) fail(err error) {
	switch {
	case errors.Is(err, errBadFrame):
		c.server.refuse(refusedFrame)
	case errors.Is(err, os.ErrDeadlineExceeded) && !c.spent.Load():
		c.server.refuse(refusedTimeout)
	}
	c.end()
}

// allocated leaves it to the allocation's lifetime to find a client that is gone.
func (c *stream) allocated() {
	c.stopWaiting()
	_ = c.SetReadDeadline(time.Time{})
}

// released ends the stream at its next read, so pion can still answer the request at hand.
func (c *stream) released() {
	c.spent.Store(true)
	_ = c.SetReadDeadline(time.Now())
}
