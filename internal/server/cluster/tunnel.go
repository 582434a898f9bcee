package cluster

import (
	"bytes"
	"maps"
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/server/frames"
	"github.com/coopkit/coopkit/internal/server/room"
	"github.com/coopkit/coopkit/signal"
)

// firstVisitor is above the id of any of a node's own connections.
const firstVisitor room.ConnID = 1 << 62

// tunnels carry connections over node links. They are the hub's [room.Outbox], so that it
// need not know which connections are its own node's.
type tunnels struct {
	node *Node
	// forwarded are this node's connections to rooms elsewhere, and visitors the reverse.
	forwarded   map[room.ConnID]*link
	visitors    map[room.ConnID]*visitor
	lastVisitor room.ConnID
}

// visitor is another node's connection to this node's hub.
type visitor struct {
	link    *link
	conn    room.ConnID // its id at that node
	origin  string
	subject signal.Subject
	closed  bool
}

// Receive acts on a frame of one of this node's connections, and keeps no reference to it.
func (n *Node) Receive(now time.Duration, from room.ConnID, frame []byte, out room.Outbox) {
	n.begin(now, out)
	defer n.end()
	if l := n.tunnels.forwarded[from]; l == nil {
		n.router.receive(from, frame, now)
	} else if !frames.IsPong(frame) {
		n.links.push(l, item{Kind: upItem, Conn: from, Data: bytes.Clone(frame)})
	}
}

// Disconnect forgets one of this node's connections. The caller owes one for each.
func (n *Node) Disconnect(now time.Duration, conn room.ConnID, out room.Outbox) {
	n.begin(now, out)
	defer n.end()
	if l := n.tunnels.forwarded[conn]; l != nil {
		delete(n.tunnels.forwarded, conn)
		n.links.push(l, item{Kind: hangUpItem, Conn: conn})
		return
	}
	delete(n.router.entering, conn)
	n.hub.Disconnect(now, conn, &n.tunnels)
}

func (t *tunnels) Send(to room.ConnID, frame []byte) {
	if v := t.visitors[to]; v != nil {
		t.node.links.push(v.link, item{Kind: downItem, Conn: v.conn, Data: frame, Sender: t.node.sender})
	} else {
		t.node.out.Send(to, frame)
	}
}

func (t *tunnels) Close(conn room.ConnID) {
	if v := t.visitors[conn]; v != nil {
		v.closed = true
		t.node.links.push(v.link, item{Kind: closeItem, Conn: v.conn})
	} else {
		t.node.out.Close(conn)
	}
}

// open forwards one of this node's connections, with all that it has sent so far.
func (t *tunnels) open(l *link, e *entrant) {
	n := t.node
	t.forwarded[e.conn] = l
	n.links.push(l, item{
		Kind: openItem, Conn: e.conn, Data: e.frames[0], At: e.since + l.peerAhead,
		Origin: n.config.Origin(e.conn), Subject: n.config.Hub.Gate.Subject(e.conn),
	})
	for _, frame := range e.frames[1:] {
		n.links.push(l, item{Kind: upItem, Conn: e.conn, Data: frame})
	}
}

// take acts on an item that has come in its turn.
func (t *tunnels) take(l *link, it item) {
	n, id := t.node, l.visitors[it.Conn]
	switch v, ours := t.visitors[id], t.forwarded[it.Conn] == l; {
	case it.Kind == openItem && v == nil:
		t.lastVisitor++
		l.visitors[it.Conn] = t.lastVisitor
		t.visitors[t.lastVisitor] = &visitor{link: l, conn: it.Conn, origin: it.Origin, subject: it.Subject}
		n.router.receive(t.lastVisitor, it.Data, it.At)
	case it.Kind == upItem && v != nil && !v.closed:
		n.router.receive(id, it.Data, n.now)
	case it.Kind == hangUpItem && v != nil:
		n.hub.Disconnect(n.now, id, t)
		delete(l.visitors, it.Conn)
		delete(t.visitors, id)
		delete(n.router.entering, id)
	case it.Kind == downItem && ours && len(it.Data) > 0:
		n.from(it.Sender)
		n.out.Send(it.Conn, it.Data)
	case it.Kind == closeItem && ours:
		n.out.Close(it.Conn)
	case it.Kind == requestItem || it.Kind == openerItem:
		n.deliver(l.peer, it)
	case it.Kind == takenItem:
		if c := n.claims.byCode[signal.Code(it.Data)]; c != nil {
			n.claims.distrust(c)
		}
	}
}

// end lets go of the connections on a link that has ended, in both directions.
func (t *tunnels) end(l *link) {
	n, visitors := t.node, slices.Sorted(maps.Values(l.visitors))
	for _, id := range visitors {
		delete(n.router.entering, id)
		n.hub.Strand(n.now, id, t)
	}
	for _, id := range visitors { // only now, since each that went was announced to the rest
		delete(t.visitors, id)
	}
	why := signal.Encode(*room.ErrMoving)
	if n.cutOff() {
		why = signal.Encode(*room.ErrCutOff)
	}
	for _, conn := range slices.Sorted(maps.Keys(t.forwarded)) {
		if t.forwarded[conn] == l {
			delete(t.forwarded, conn)
			n.out.Send(conn, why)
			n.out.Close(conn)
		}
	}
}
