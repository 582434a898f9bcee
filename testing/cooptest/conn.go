package cooptest

import (
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/server/frames"
	"github.com/coopkit/coopkit/internal/server/room"
	"github.com/coopkit/coopkit/signal"
)

// These stand for the deadlines of the real dialler and the real keep-alive.
const (
	dialLimit    = 10 * time.Second
	silenceLimit = 30 * time.Second
)

// conn is a connection to the network's server.
type conn struct {
	end      *Endpoint
	address  int
	id       room.ConnID
	up, down pipe
	dialedAt time.Duration
	// connected says that the server has heard from it.
	connected bool
	err       *signal.Error
	closed    bool
	links     []*link
	// quiet says that nothing is on its way down, and that no cable is cut. Most
	// polls find it so, and take no lock.
	quiet atomic.Bool
}

// Dial implements [coop.Rooms].
func (e *Endpoint) Dial() coop.Conn {
	n := e.net
	n.mu.Lock()
	defer n.mu.Unlock()
	n.lastID++
	n.open++
	c := &conn{end: e, address: e.address, id: room.ConnID(n.lastID), dialedAt: n.clock.Now()}
	if n.serverDown {
		c.err = &signal.Error{Cause: signal.Unreachable}
	} else {
		n.conns = append(n.conns, c)
	}
	return c
}

func (c *conn) Send(m signal.Message) {
	n := c.end.net
	n.mu.Lock()
	defer n.mu.Unlock()
	if _, carried := m.(signal.Packet); carried && len(c.up.packets) >= carriedLimit {
		return
	}
	if !c.closed && c.err == nil && !c.up.full() {
		c.sendUp(packetData, signal.Encode(m))
	}
}

// sendUp sends a packet to the server.
func (c *conn) sendUp(kind packetKind, data []byte) {
	n := c.end.net
	c.up.push(n.reliableArrival(c.end.uplink(), n.between(c.end), len(data)), kind, data)
}

func (c *conn) Poll() (signal.Message, error) {
	n := c.end.net
	now := n.clock.Now()
	if now == time.Duration(n.servedAt.Load()) && c.quiet.Load() {
		return nil, nil
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.serve(now)
	if c.quiet.Load() {
		return nil, nil
	}
	cut := c.cable().cut
	for c.err == nil && !cut {
		p, ok := c.down.pop(now)
		if !ok {
			break
		}
		if p.kind == packetClose {
			c.giveUp()
			break
		}
		m, err := signal.Decode(p.data)
		if e, final := m.(signal.Error); final {
			c.err = &e
		} else if !errors.Is(err, signal.ErrUnknownKind) {
			return m, err
		}
	}
	if c.err == nil && cut && c.expired(now) {
		c.giveUp()
	}
	if c.err != nil {
		return nil, c.err
	}
	if !cut && len(c.down.packets) == 0 {
		c.quiet.Store(true)
	}
	return nil, nil
}

// arrivalFromServer draws when a message arrives. The server's bandwidth has no limit.
func (c *conn) arrivalFromServer(size int) time.Duration {
	n := c.end.net
	return n.reliableArrival(&uplink{}, n.between(c.end), size)
}

// sendDown sends a packet from the server.
func (c *conn) sendDown(at time.Duration, kind packetKind, data []byte) {
	c.down.push(at, kind, data)
	c.quiet.Store(false)
}

// cablesChanged has each connection look at its own again.
func (n *Network) cablesChanged() {
	for _, c := range n.conns {
		c.quiet.Store(false)
	}
}

// cable returns whichever is cut between the connection's ends.
func (c *conn) cable() cable {
	switch {
	case c.address != c.end.address:
		return cable{true, c.end.movedAt}
	case c.end.cable.cut:
		return c.end.cable
	}
	return c.end.net.serverCut
}

func (c *conn) expired(now time.Duration) bool {
	cable := c.cable()
	if !c.connected {
		return cable.cut && now-c.dialedAt >= dialLimit
	}
	return cable.cut && now-cable.cutAt >= silenceLimit
}

func (c *conn) giveUp() {
	c.err = &signal.Error{Cause: signal.Lost}
	if !c.connected {
		c.err.Cause = signal.Unreachable
	}
}

func (c *conn) Close(done func()) {
	defer done()
	n := c.end.net
	n.mu.Lock()
	defer n.mu.Unlock()
	if c.closed {
		return
	}
	c.closed = true
	n.open--
	for _, l := range c.links {
		l.close()
	}
	if !c.connected && c.cable().cut {
		c.up.packets = nil // it never got through, and nothing will say it again
	}
	c.sendUp(packetClose, nil)
}

// serve lets the server act, once a tick, on what has reached it and on what
// is due.
func (n *Network) serve(now time.Duration) {
	if now <= time.Duration(n.servedAt.Load()) {
		return
	}
	n.servedAt.Store(int64(now))
	for i := 0; i < len(n.conns); i++ {
		if c := n.conns[i]; !n.serveConn(c, now) {
			n.conns = slices.Delete(n.conns, i, i+1)
			n.hub.Disconnect(n.uptime(now), c.id, outbox{n})
			c.sendDown(now, packetClose, nil)
			i--
		}
	}
	n.hub.Tick(n.uptime(now), outbox{n})
}

func (n *Network) serveConn(c *conn, now time.Duration) (alive bool) {
	if c.cable().cut {
		return !c.expired(now) && !c.end.killed
	}
	for {
		p, ok := c.up.pop(now)
		if !ok || p.kind == packetClose {
			return !ok && !c.down.full()
		}
		c.connected, n.serving = true, c.end
		n.hub.Receive(n.uptime(now), c.id, p.data, outbox{n})
	}
}

// outbox is the server's way to its connections.
type outbox struct{ net *Network }

func (o outbox) Send(to room.ConnID, frame []byte) { o.push(to, packetData, frame) }
func (o outbox) Close(to room.ConnID)              { o.push(to, packetClose, nil) }

func (o outbox) push(to room.ConnID, kind packetKind, frame []byte) {
	n := o.net
	i := slices.IndexFunc(n.conns, func(c *conn) bool { return c.id == to })
	if i < 0 {
		return
	}
	c := n.conns[i]
	carried := kind == packetData && frames.KindOf(frame) == frames.Packet
	if carried && (n.blocked[route{n.serving, c.end}] || len(c.down.packets) >= carriedLimit) {
		return
	}
	c.sendDown(c.arrivalFromServer(len(frame)), kind, frame)
	if frames.KindOf(frame) == frames.Probe && !c.end.killed && !c.closed && !c.up.full() {
		c.sendUp(packetData, frames.Reached) // a WebSocket answers for a game that is frozen
	}
}

// carriedLimit stands for the real server's queue, which drops a link's packets.
const carriedLimit = pipeLimit / 8
