package cluster

import (
	"maps"
	"slices"

	"github.com/coopkit/coopkit/internal/server/room"
	"github.com/coopkit/coopkit/signal"
)

// firstVisitor is above the id of any of a node's own connections.
const firstVisitor room.ConnID = 1 << 62

// visitor is another node's connection to this node's hub.
type visitor struct {
	trunk *trunk
	// conn is its id at that node.
	conn   room.ConnID
	origin string
	closed bool
}

// take acts on an item that has come in its turn.
func (n *Node) take(t *trunk, it item) {
	id := t.visitors[it.Conn]
	switch v, ours := n.visitors[id], n.forwarded[it.Conn] == t; {
	case it.Kind == openItem && v == nil:
		n.lastVisitor++
		t.visitors[it.Conn], n.visitors[n.lastVisitor] = n.lastVisitor, &visitor{trunk: t, conn: it.Conn, origin: it.Origin}
		n.receive(n.lastVisitor, it.Data, it.At)
	case it.Kind == upItem && v != nil && !v.closed:
		n.receive(id, it.Data, n.now)
	case it.Kind == hangUpItem && v != nil:
		n.hub.Disconnect(n.now, id, hubSide{n})
		delete(t.visitors, it.Conn)
		delete(n.visitors, id)
		delete(n.entering, id)
	case it.Kind == downItem && ours && len(it.Data) > 0:
		n.from(it.Sender)
		n.out.Send(it.Conn, it.Data)
	case it.Kind == closeItem && ours:
		n.out.Close(it.Conn)
	case it.Kind == errandItem || it.Kind == openerItem:
		n.runErrand(t.peer, it)
	case it.Kind == takenItem:
		n.distrust(signal.Code(it.Data))
	}
}

// endTunnels lets go of the connections on a trunk that has ended, in both directions.
func (n *Node) endTunnels(t *trunk) {
	visitors := slices.Sorted(maps.Values(t.visitors))
	for _, id := range visitors {
		delete(n.entering, id)
		n.hub.Strand(n.now, id, hubSide{n})
	}
	for _, id := range visitors { // only now, since each that went was announced to the rest
		delete(n.visitors, id)
	}
	why := signal.Encode(*room.ErrMoving)
	if n.trouble != nil {
		why = signal.Encode(*room.ErrCutOff)
	}
	for _, conn := range slices.Sorted(maps.Keys(n.forwarded)) {
		if n.forwarded[conn] == t {
			delete(n.forwarded, conn)
			n.out.Send(conn, why)
			n.out.Close(conn)
		}
	}
}
