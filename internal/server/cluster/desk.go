package cluster

import (
	"errors"
	"strconv"
	"time"

	"github.com/coopkit/coopkit/internal/server/room"
)

const (
	// deskTrust is how long a node goes by what it has read of a desk. A desk holds only
	// what rooms repeat, so two nodes at one for that long cost at most a poor match.
	deskTrust = 5 * time.Second
	// maxCallers is the most errands and connections that wait for a desk to be found.
	maxCallers = 1 << 14
)

// desk is what a node knows of where one is. The first node to need it claims it.
type desk struct {
	node    room.NodeID
	until   time.Duration
	callers []func(room.NodeID)
}

// atDesk calls then with a desk's node, in the order of the calls, or never.
func (n *Node) atDesk(id room.Desk, then func(room.NodeID)) {
	d := &n.desks[id]
	t := n.trunks[d.node]
	switch known := d.node == n.config.ID || t != nil && t.lively(n.now); {
	case len(d.callers) == 0 && known && (n.now < d.until || n.trouble != nil):
		then(d.node)
	case n.trouble == nil && len(d.callers) < maxCallers:
		if d.callers = append(d.callers, then); len(d.callers) == 1 {
			n.findDesk(d, deskKey(id))
		}
	}
}

func deskKey(id room.Desk) string { return "desk." + strconv.Itoa(int(id)) }

// keepDesks writes the claims of this node's desks again, since one that moves starts empty.
func (n *Node) keepDesks() {
	for id := range n.desks {
		if key := deskKey(room.Desk(id)); n.desks[id].node == n.config.ID {
			n.read(Claims, key, func(e Entry, err error) {
				if h, err := decode[holding](e, err); err == nil && (e.Revision == 0 || h.Node == n.config.ID) {
					n.write(Claims, key, encode(holding{Node: n.config.ID}), e.Revision, func(Entry, error) {})
				}
			})
		}
	}
}

func (n *Node) findDesk(d *desk, key string) {
	n.read(Claims, key, func(e Entry, err error) {
		take := func() {
			n.write(Claims, key, encode(holding{Node: n.config.ID}), e.Revision, func(_ Entry, err error) {
				if errors.Is(err, ErrConflict) {
					n.findDesk(d, key)
				} else {
					n.openDesk(d, n.config.ID, err == nil)
				}
			})
		}
		switch h, err := decode[holding](e, err); {
		case err != nil || n.stopped:
			n.openDesk(d, "", false)
		case e.Revision == 0:
			take()
		case h.Node == n.config.ID:
			n.openDesk(d, h.Node, true)
		default:
			n.vouch(h.Node, func(v verdict) {
				if v == gone {
					take()
				} else {
					n.openDesk(d, h.Node, v == alive)
				}
			})
		}
	})
}

func (n *Node) openDesk(d *desk, node room.NodeID, found bool) {
	callers := d.callers
	if d.callers = nil; !found || n.stopped {
		return
	}
	d.node, d.until = node, n.now+deskTrust
	for _, then := range callers {
		then(node)
	}
}
