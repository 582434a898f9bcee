package cluster

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/coopkit/coopkit/internal/server/board"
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

// router leads each new connection to the hub that its first message is for.
type router struct {
	node     *Node
	entering map[room.ConnID]*entrant
}

// entrant is a connection whose first message is on its way to a hub.
type entrant struct {
	conn   room.ConnID
	first  signal.Message
	frames [][]byte
	since  time.Duration
}

func (e *entrant) creates() bool {
	_, creates := e.first.(signal.Create)
	return creates
}

// receive takes a frame that was read at some time, here or by a visitor's node.
func (r *router) receive(from room.ConnID, frame []byte, at time.Duration) {
	n := r.node
	n.from(from)
	if n.hub.Knows(from) {
		n.hub.Receive(n.now, from, frame, &n.tunnels)
		return
	}
	if e := r.entering[from]; e != nil {
		e.frames = append(e.frames, bytes.Clone(frame))
		if len(e.frames) > maxHeld {
			r.giveUp(e)
		}
		return
	}
	m, _ := signal.Decode(frame)
	switch m.(type) {
	case signal.Create, signal.Join, signal.List, signal.NodeCheck:
	default: // the hub refuses it, or skips it
		n.hub.Receive(n.now, from, frame, &n.tunnels)
		return
	}
	e := &entrant{conn: from, first: m, frames: [][]byte{bytes.Clone(frame)}, since: at}
	r.entering[from] = e
	if from < firstVisitor {
		err := n.config.Hub.Gate.Admit(from, m, n.hub.HasValidToken(m))
		if refusal, ok := errors.AsType[*signal.Error](err); ok {
			r.close(e, *refusal)
		}
	}
	r.route(e)
}

// waits reports whether an entrant is still to be routed, and gives up on one that is late.
func (r *router) waits(e *entrant) bool {
	if r.node.now-e.since >= holdLimit {
		r.giveUp(e)
	}
	return r.entering[e.conn] == e
}

func (r *router) tend() {
	for _, conn := range slices.Sorted(maps.Keys(r.entering)) {
		r.waits(r.entering[conn])
	}
}

func (r *router) giveUp(e *entrant) {
	if _, joins := e.first.(signal.Join); joins && !r.node.cutOff() {
		r.close(e, *room.ErrMoving)
	} else {
		r.close(e, *room.ErrCutOff)
	}
}

// close answers an entrant and hangs up, unless it has been routed or has gone.
func (r *router) close(e *entrant, last signal.Message) {
	if r.entering[e.conn] == e {
		delete(r.entering, e.conn)
		r.node.tunnels.Send(e.conn, signal.Encode(last))
		r.node.tunnels.Close(e.conn)
	}
}

// admit hands an entrant to this node's hub.
func (r *router) admit(e *entrant) {
	if n := r.node; r.waits(e) {
		delete(r.entering, e.conn)
		n.from(e.conn)
		for _, frame := range e.frames {
			n.hub.Receive(n.now, e.conn, frame, &n.tunnels)
		}
	}
}

// forward hands an entrant to a node that lives. A visitor is not passed on, but sent back.
func (r *router) forward(e *entrant, to NodeID) {
	switch n := r.node; {
	case to == n.config.ID:
		r.admit(e)
	case e.conn >= firstVisitor:
		r.giveUp(e)
	case r.waits(e):
		delete(r.entering, e.conn)
		n.tunnels.open(n.links.byPeer[to], e)
	}
}

func (r *router) route(e *entrant) {
	if !r.waits(e) {
		return
	}
	join, joins := e.first.(signal.Join)
	list, lists := e.first.(signal.List)
	check, checks := e.first.(signal.NodeCheck)
	create, _ := e.first.(signal.Create)
	switch n := r.node; {
	case joins:
		r.routeJoin(e, join)
	case create.Secret != "":
		r.routeTo(e, n.hub.DedicatedCode(create))
	case checks:
		r.checkNode(e, check.Name)
	case lists && e.conn >= firstVisitor:
		r.admit(e)
	case n.cutOff():
		r.giveUp(e)
	case lists:
		n.owners.with(board.ListShard(list.Game, list.GameVersion), func(owner NodeID) { r.forward(e, owner) })
	default:
		n.claims.withCode(func() { r.admit(e) })
	}
}

func (r *router) routeJoin(e *entrant, join signal.Join) {
	if code, err := signal.ParseCode(string(join.Code)); err == nil {
		r.routeTo(e, code)
	} else {
		r.admit(e) // to be refused
	}
}

// routeTo takes a Join, or a dedicated host's Create, to the node that has a code.
func (r *router) routeTo(e *entrant, code signal.Code) {
	n := r.node
	switch c, owned := n.claims.byCode[code], n.claims.Owns(code); {
	case owned && (n.cutOff() || n.lease.current(c.era)):
		r.admit(e)
	case n.cutOff(): // a room that ended here may go on elsewhere
		r.giveUp(e)
	case c == nil:
		n.store.read(Claims, roomKey(code), func(entry Entry, err error) { r.follow(e, code, entry, err) })
	default:
		c.joining = append(slices.DeleteFunc(c.joining, func(other *entrant) bool { return r.entering[other.conn] != other }), e)
		n.claims.touch(c)
	}
}

// follow takes a Join where its code's claim leads.
func (r *router) follow(e *entrant, code signal.Code, entry Entry, err error) {
	n := r.node
	switch h, err := decode[holding](entry, err); {
	case !r.waits(e):
	case err != nil:
		r.close(e, *room.ErrCutOff)
	case n.claims.byCode[code] != nil:
		r.route(e)
	case entry.Revision == 0:
		r.unclaimed(e, code)
	case h.Ended && !e.creates():
		r.close(e, *n.hub.Refusal(e.first.(signal.Join)))
	case h.Ended || h.Node == "" || h.Node == n.config.ID:
		r.takeOver(e, code, h, entry.Revision)
	default:
		n.liveness.check(h.Node, func(v verdict) {
			switch v {
			case alive:
				r.forward(e, h.Node)
			case gone:
				r.takeOver(e, code, h, entry.Revision)
			default:
				r.giveUp(e)
			}
		})
	}
}

// unclaimed answers a Join whose code has no claim. The store may have lost that a moment
// ago, which shows in that it has lost this node's lease too.
func (r *router) unclaimed(e *entrant, code signal.Code) {
	n := r.node
	n.store.read(Leases, leaseKey(n.config.ID), func(own Entry, err error) {
		switch {
		case err != nil || own.Revision == 0 || !n.lease.settled():
			r.giveUp(e)
		case r.opens(e, code):
			r.takeOver(e, code, holding{}, 0)
		default:
			r.close(e, *n.hub.Refusal(e.first.(signal.Join)))
		}
	})
}

// opens reports whether an entrant can bring a code's room back, or open it anew.
func (r *router) opens(e *entrant, code signal.Code) bool {
	return e.creates() || r.node.hub.Restores(r.node.now, code, e.first.(signal.Join))
}

// takeOver claims a room that no node has, for one who can.
func (r *router) takeOver(e *entrant, code signal.Code, was holding, at Revision) {
	n := r.node
	if !r.waits(e) || !r.opens(e, code) {
		r.giveUp(e)
		return
	}
	if create, _ := e.first.(signal.Create); create.Waits && at != 0 && !was.Ended {
		r.close(e, *room.ErrMoving) // the guests of a lost node's room may have played on
		return
	}
	c := &claim{code: code, holding: holding{Node: n.config.ID, Term: was.Term}, era: n.lease.era}
	n.store.write(Claims, roomKey(code), encode(c.holding), at, func(entry Entry, err error) {
		if failed(err) {
			r.close(e, *room.ErrCutOff)
			return
		}
		if err != nil || n.claims.byCode[code] != nil || !n.lease.current(c.era) {
			r.route(e)
			return
		}
		c.revision, n.claims.byCode[code] = entry.Revision, c
		if l := n.links.byPeer[was.Node]; l != nil { // in case a replica that lags called it gone
			n.links.push(l, item{Kind: takenItem, Data: []byte(code)})
		}
		r.admit(e)
		if n.hub.Holds(code) {
			n.stats.RoomsTaken++
		} else if !c.Ended { // this node may be full, so the next member's gets its try
			delete(n.claims.byCode, code)
			n.store.write(Claims, roomKey(code), encode(holding{Term: c.Term}), c.revision, nil)
		}
	})
}

// checkNode tells a client whether the node that has its other connection is gone.
func (r *router) checkNode(e *entrant, name string) {
	answer := func(v verdict) {
		if v == unknown {
			r.giveUp(e)
		} else {
			r.close(e, signal.NodeCheck{Name: name, Gone: v == gone})
		}
	}
	text, _, _ := strings.Cut(name, ".")
	switch n, id := r.node, NodeID(text); {
	case !hmac.Equal([]byte(name), []byte(n.nameOf(id))):
		r.close(e, signal.Error{Cause: signal.BadMessage, Text: "no node of this cluster has had that name"})
	case id == n.config.ID:
		answer(alive)
	case n.cutOff():
		answer(unknown)
	default:
		n.liveness.check(id, answer)
	}
}

// Name returns what clients call this node in a [signal.NodeCheck].
func (n *Node) Name() string { return n.nameOf(n.config.ID) }

// nameOf signs an id, so that a client cannot have a node look for, and keep state for,
// peers that never were.
func (n *Node) nameOf(id NodeID) string {
	return string(id) + "." + hex.EncodeToString(digest(n.config.Hub.Secret, "the name of node "+string(id))[:16])
}

func digest(secret []byte, text string) []byte {
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte(text))
	return mac.Sum(nil)
}
