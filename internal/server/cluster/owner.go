package cluster

import (
	"errors"
	"strconv"
	"time"

	"github.com/coopkit/coopkit/internal/server/board"
)

const (
	// ownerTrust is how long a node goes by what it has read of a shard's owner. A shard holds
	// only what rooms repeat, so two owners for that long cost at most a poor match.
	ownerTrust = 5 * time.Second
	// maxCallers is the most requests and connections that wait for an owner to be found.
	maxCallers = 1 << 14
)

// owners finds the node that has each shard. The first node to need a shard claims it.
type owners struct {
	node    *Node
	byShard [1 << 8]owner
}

type owner struct {
	id      NodeID
	until   time.Duration
	callers []func(NodeID)
}

// shardKey is spelt as released nodes spell it.
func shardKey(shard board.Shard) string { return "desk." + strconv.Itoa(int(shard)) }

// Post is that of [room.Cluster].
func (ow *owners) Post(to board.Address, request []byte) {
	n, it := ow.node, item{Kind: requestItem, Data: request}
	if to.Opens {
		it.Kind = openerItem
	}
	send := func(id NodeID) {
		if id == n.config.ID {
			n.later = append(n.later, func() { n.deliver(id, it) })
		} else {
			n.links.push(n.links.to(id), it)
		}
	}
	if to.Node != "" {
		send(to.Node)
	} else {
		ow.with(to.Shard, send)
	}
}

// deliver gives the hub a request that was posted here.
func (n *Node) deliver(from NodeID, it item) {
	if it.Kind != openerItem {
		n.hub.Deliver(n.now, from, it.Data, &n.tunnels)
		return
	}
	until := n.now + holdLimit // its parties are then back in the queue
	n.claims.withCode(func() {
		if n.now < until {
			n.hub.Deliver(n.now, from, it.Data, &n.tunnels)
		}
	})
}

// with calls then with a shard's owner, in the order of the calls, or never.
func (ow *owners) with(shard board.Shard, then func(NodeID)) {
	n, o := ow.node, &ow.byShard[shard]
	l := n.links.byPeer[o.id]
	lives := o.id == n.config.ID || l != nil && l.lively(n.now)
	trusted := n.now < o.until || n.cutOff()
	switch {
	case len(o.callers) == 0 && lives && trusted:
		then(o.id)
	case !n.cutOff() && len(o.callers) < maxCallers:
		o.callers = append(o.callers, then)
		if len(o.callers) == 1 {
			ow.find(o, shardKey(shard))
		}
	}
}

// refresh writes the claims of this node's shards again, since one that moves starts empty.
func (ow *owners) refresh() {
	n := ow.node
	for shard := range ow.byShard {
		if key := shardKey(board.Shard(shard)); ow.byShard[shard].id == n.config.ID {
			n.store.read(Claims, key, func(e Entry, err error) {
				if h, err := decode[holding](e, err); err == nil && (e.Revision == 0 || h.Node == n.config.ID) {
					n.store.write(Claims, key, encode(holding{Node: n.config.ID}), e.Revision, nil)
				}
			})
		}
	}
}

func (ow *owners) find(o *owner, key string) {
	n := ow.node
	n.store.read(Claims, key, func(e Entry, err error) {
		switch h, err := decode[holding](e, err); {
		case err != nil || n.stopped:
			ow.answer(o, "", false)
		case e.Revision == 0:
			ow.take(o, key, 0)
		case h.Node == n.config.ID:
			ow.answer(o, h.Node, true)
		default:
			n.liveness.check(h.Node, func(v verdict) {
				if v == gone {
					ow.take(o, key, e.Revision)
				} else {
					ow.answer(o, h.Node, v == alive)
				}
			})
		}
	})
}

func (ow *owners) take(o *owner, key string, at Revision) {
	self := ow.node.config.ID
	ow.node.store.write(Claims, key, encode(holding{Node: self}), at, func(_ Entry, err error) {
		if errors.Is(err, ErrConflict) {
			ow.find(o, key)
		} else {
			ow.answer(o, self, err == nil)
		}
	})
}

// answer ends a search for an owner. If that found none, its callers are dropped.
func (ow *owners) answer(o *owner, id NodeID, found bool) {
	callers := o.callers
	o.callers = nil
	if !found || ow.node.stopped {
		return
	}
	o.id, o.until = id, ow.node.now+ownerTrust
	for _, then := range callers {
		then(id)
	}
}
