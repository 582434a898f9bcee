package cluster

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/server/frames"
	"github.com/coopkit/coopkit/internal/server/room"
	"github.com/coopkit/coopkit/signal"
)

const (
	// holdLimit is how long a first message may take to reach its room. A seated client
	// dials again after 3 s, and an older Join must not come after the newer and replace it.
	holdLimit = 2 * time.Second
	// maxHeld is the most frames that a client may send meanwhile.
	maxHeld = 16
)

// entrant is a connection whose first message is on its way to a hub.
type entrant struct {
	conn   room.ConnID
	first  signal.Message
	frames [][]byte
	since  time.Duration
}

// Receive acts on a frame of one of this node's connections, and keeps no reference to it.
func (n *Node) Receive(now time.Duration, from room.ConnID, frame []byte, out Outbox) {
	n.begin(now, out)
	defer n.end()
	if t := n.forwarded[from]; t == nil {
		n.receive(from, frame, now)
	} else if !frames.IsPong(frame) {
		n.push(t, item{Kind: upItem, Conn: from, Data: bytes.Clone(frame)})
	}
}

// receive takes a frame that was read at some time, here or by a visitor's node.
func (n *Node) receive(from room.ConnID, frame []byte, at time.Duration) {
	n.from(from)
	if n.hub.Knows(from) {
		n.hub.Receive(n.now, from, frame, hubSide{n})
		return
	}
	if e := n.entering[from]; e != nil {
		if e.frames = append(e.frames, bytes.Clone(frame)); len(e.frames) > maxHeld {
			n.giveUp(e)
		}
		return
	}
	m, _ := signal.Decode(frame)
	switch m.(type) {
	case signal.Create, signal.Join, signal.List, signal.NodeCheck:
	default: // the hub refuses it, or skips it
		n.hub.Receive(n.now, from, frame, hubSide{n})
		return
	}
	e := &entrant{conn: from, first: m, frames: [][]byte{bytes.Clone(frame)}, since: at}
	n.entering[from] = e
	if from < firstVisitor {
		err := n.config.Hub.Gate.Admit(from, m, n.hub.HasValidToken(m))
		if refusal, ok := errors.AsType[*signal.Error](err); ok {
			n.refuse(e, refusal)
		}
	}
	n.route(e)
}

// Disconnect forgets one of this node's connections. The caller owes one for each.
func (n *Node) Disconnect(now time.Duration, conn room.ConnID, out Outbox) {
	n.begin(now, out)
	defer n.end()
	if t := n.forwarded[conn]; t != nil {
		delete(n.forwarded, conn)
		n.push(t, item{Kind: hangUpItem, Conn: conn})
		return
	}
	delete(n.entering, conn)
	n.hub.Disconnect(now, conn, hubSide{n})
}

// waits reports whether an entrant is still to be routed, and gives up on one that is late.
func (n *Node) waits(e *entrant) bool {
	if n.entering[e.conn] == e && n.now-e.since >= holdLimit {
		n.giveUp(e)
	}
	return n.entering[e.conn] == e
}

func (n *Node) tendEntrants() {
	for _, conn := range slices.Sorted(maps.Keys(n.entering)) {
		n.waits(n.entering[conn])
	}
}

func (n *Node) giveUp(e *entrant) {
	if _, joins := e.first.(signal.Join); joins && n.trouble == nil {
		n.refuse(e, room.ErrMoving)
	} else {
		n.refuse(e, room.ErrCutOff)
	}
}

func (n *Node) refuse(e *entrant, why *signal.Error) { n.closeWith(e, *why) }

func (n *Node) closeWith(e *entrant, last signal.Message) {
	if n.entering[e.conn] == e {
		delete(n.entering, e.conn)
		hubSide{n}.Send(e.conn, signal.Encode(last))
		hubSide{n}.Close(e.conn)
	}
}

// admit hands an entrant to this node's hub.
func (n *Node) admit(e *entrant) {
	if n.waits(e) {
		delete(n.entering, e.conn)
		n.from(e.conn)
		for _, frame := range e.frames {
			n.hub.Receive(n.now, e.conn, frame, hubSide{n})
		}
	}
}

// forward hands an entrant to a node that lives. A visitor is not passed on, but sent back.
func (n *Node) forward(e *entrant, node room.NodeID) {
	switch {
	case node == n.config.ID:
		n.admit(e)
	case e.conn >= firstVisitor:
		n.giveUp(e)
	case n.waits(e):
		t := n.trunks[node]
		delete(n.entering, e.conn)
		n.forwarded[e.conn] = t
		n.push(t, item{Kind: openItem, Conn: e.conn, Data: e.frames[0], Origin: n.config.Origin(e.conn), At: e.since + t.peerAhead})
		for _, frame := range e.frames[1:] {
			n.push(t, item{Kind: upItem, Conn: e.conn, Data: frame})
		}
	}
}

func (n *Node) route(e *entrant) {
	if !n.waits(e) {
		return
	}
	join, joins := e.first.(signal.Join)
	list, lists := e.first.(signal.List)
	check, checks := e.first.(signal.NodeCheck)
	switch {
	case joins:
		n.routeJoin(e, join)
	case checks:
		n.checkNode(e, check.Name)
	case lists && e.conn >= firstVisitor:
		n.admit(e)
	case n.trouble != nil:
		n.giveUp(e)
	case lists:
		n.atDesk(room.ListDesk(list.Game, list.GameVersion), func(node room.NodeID) { n.forward(e, node) })
	default:
		n.withCode(func() { n.admit(e) })
	}
}
