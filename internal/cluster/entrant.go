package cluster

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/room"
	"github.com/coopkit/coopkit/signal"
)

const (
	// holdLimit is how long a first message may take to reach its room. A seated client
	// dials again after 3 s, and an older Join must not come after the newer and replace it.
	holdLimit = 2 * time.Second
	// maxHeld is the most frames that a client may send meanwhile.
	maxHeld = 16
)

var errUnknownCode = &signal.Error{Cause: signal.UnknownCode}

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
	} else if !bytes.Equal(frame, pongFrame) {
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
	case signal.Create, signal.Join, signal.List:
	default: // the hub refuses it, or skips it
		n.hub.Receive(n.now, from, frame, hubSide{n})
		return
	}
	e := &entrant{conn: from, first: m, frames: [][]byte{bytes.Clone(frame)}, since: at}
	n.entering[from] = e
	if from < firstVisitor {
		if refusal, ok := errors.AsType[*signal.Error](n.config.Hub.Gate.Admit(from, m)); ok {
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

func (n *Node) refuse(e *entrant, why *signal.Error) {
	if n.entering[e.conn] == e {
		delete(n.entering, e.conn)
		hubSide{n}.Send(e.conn, signal.Encode(*why))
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
	switch {
	case joins:
		n.routeJoin(e, join)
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

func (n *Node) routeJoin(e *entrant, join signal.Join) {
	code, err := signal.ParseCode(string(join.Code))
	switch c := n.claims[code]; {
	case err != nil:
		n.admit(e) // to be refused
	case n.trouble != nil && (c == nil || c.Ended): // one that ended here may go on elsewhere
		n.giveUp(e)
	case c == nil:
		n.read(Claims, roomKey(code), func(entry Entry, err error) { n.follow(e, code, entry, err) })
	case !c.Ended && (c.era == n.era || n.trouble != nil):
		n.admit(e)
	default:
		c.joining = append(slices.DeleteFunc(c.joining, func(o *entrant) bool { return n.entering[o.conn] != o }), e)
		n.touch(c)
	}
}

// follow takes a Join where its code's claim leads.
func (n *Node) follow(e *entrant, code signal.Code, entry Entry, err error) {
	switch h, err := decode[holding](entry, err); {
	case !n.waits(e):
	case err != nil:
		n.refuse(e, room.ErrCutOff)
	case n.claims[code] != nil:
		n.route(e)
	case entry.Revision == 0:
		n.unclaimed(e, code)
	case h.Ended:
		n.refuse(e, errUnknownCode)
	case h.Node == "" || h.Node == n.config.ID:
		n.takeOver(e, code, h, entry.Revision)
	default:
		n.vouch(h.Node, func(v verdict) {
			switch v {
			case alive:
				n.forward(e, h.Node)
			case gone:
				n.takeOver(e, code, h, entry.Revision)
			default:
				n.giveUp(e)
			}
		})
	}
}

// unclaimed answers a Join whose code has no claim. The store may have lost that a moment
// ago, which shows in that it has lost this node's lease too.
func (n *Node) unclaimed(e *entrant, code signal.Code) {
	n.read(Leases, leaseKey(n.config.ID), func(own Entry, err error) {
		switch {
		case err != nil || own.Revision == 0 || n.trouble != nil || n.now < n.settledAt:
			n.giveUp(e)
		case n.hub.Restores(n.now, code, e.first.(signal.Join)):
			n.takeOver(e, code, holding{}, 0)
		default:
			n.refuse(e, errUnknownCode)
		}
	})
}

// takeOver claims a room that no node has, for a member who can bring it back.
func (n *Node) takeOver(e *entrant, code signal.Code, was holding, at Revision) {
	if !n.waits(e) || !n.hub.Restores(n.now, code, e.first.(signal.Join)) {
		n.giveUp(e)
		return
	}
	c := &claim{code: code, holding: holding{Node: n.config.ID, Term: was.Term}, era: n.era}
	n.write(Claims, roomKey(code), encode(c.holding), at, func(entry Entry, err error) {
		if err != nil && !errors.Is(err, ErrConflict) {
			n.refuse(e, room.ErrCutOff)
			return
		}
		if err != nil || n.claims[code] != nil || c.era != n.era || n.trouble != nil {
			n.route(e)
			return
		}
		c.revision, n.claims[code] = entry.Revision, c
		if t := n.trunks[was.Node]; t != nil { // in case a replica that lags called it gone
			n.push(t, item{Kind: takenItem, Data: []byte(code)})
		}
		if n.admit(e); n.hub.Holds(code) {
			n.stats.RoomsTaken++
		} else if !c.Ended { // this node may be full, so the next member's gets its try
			delete(n.claims, code)
			n.write(Claims, roomKey(code), encode(holding{Term: c.Term}), c.revision, func(Entry, error) {})
		}
	})
}
