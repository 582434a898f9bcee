package cluster

import (
	"github.com/coopkit/coopkit/internal/server/room"
	"github.com/coopkit/coopkit/signal"
)

// hubSide is a node as its hub sees it: a [room.Cluster] and a [room.Outbox].
type hubSide struct{ n *Node }

func (h hubSide) Send(to room.ConnID, frame []byte) {
	if v := h.n.visitors[to]; v != nil {
		h.n.push(v.trunk, item{Kind: downItem, Conn: v.conn, Data: frame, Sender: h.n.sender})
	} else {
		h.n.out.Send(to, frame)
	}
}

func (h hubSide) Close(conn room.ConnID) {
	if v := h.n.visitors[conn]; v != nil {
		v.closed = true
		h.n.push(v.trunk, item{Kind: closeItem, Conn: v.conn})
	} else {
		h.n.out.Close(conn)
	}
}

func (h hubSide) Code() signal.Code { return h.n.takeSpare() }

func (h hubSide) Owns(code signal.Code) bool {
	c := h.n.claims[code]
	return c != nil && !c.Ended
}

func (h hubSide) Term(code signal.Code) uint32 { return h.n.claims[code].Term }

func (h hubSide) Commit(code signal.Code, term uint32) {
	c := h.n.claims[code]
	c.asked, c.Term = term, max(c.Term, term)
	h.n.touch(c)
}

func (h hubSide) Ended(code signal.Code) {
	c := h.n.claims[code]
	c.asked, c.Ended = 0, true
	h.n.touch(c)
}

func (h hubSide) Post(to room.Address, errand []byte) {
	n, it := h.n, item{Kind: errandItem, Data: errand}
	if to.Opens {
		it.Kind = openerItem
	}
	send := func(node room.NodeID) {
		if node == n.config.ID {
			n.later = append(n.later, func() { n.runErrand(node, it) })
		} else {
			n.push(n.trunkTo(node), it)
		}
	}
	if to.Node != "" {
		send(to.Node)
	} else {
		n.atDesk(to.Desk, send)
	}
}

func (n *Node) runErrand(from room.NodeID, it item) {
	if it.Kind != openerItem {
		n.hub.Deliver(n.now, from, it.Data, hubSide{n})
		return
	}
	until := n.now + holdLimit // its parties are then back in the queue
	n.withCode(func() {
		if n.now < until {
			n.hub.Deliver(n.now, from, it.Data, hubSide{n})
		}
	})
}
