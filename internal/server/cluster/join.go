package cluster

import (
	"errors"
	"slices"

	"github.com/coopkit/coopkit/internal/server/room"
	"github.com/coopkit/coopkit/signal"
)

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
		n.refuse(e, n.hub.Refusal(code, e.first.(signal.Join)))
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
			n.refuse(e, n.hub.Refusal(code, e.first.(signal.Join)))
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
