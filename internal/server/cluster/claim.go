package cluster

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/server/room"
	"github.com/coopkit/coopkit/signal"
)

const (
	refreshEvery = claimLife / 4
	// spareCodes are claimed ahead, so that opening a room waits for nothing.
	spareCodes = 32
	// maxOpeners is the most rooms that wait for a code.
	maxOpeners = 1 << 12
)

// holding is what the store has under a room's code, or under a desk.
type holding struct {
	// Node is empty for a room that its last owner could not restore.
	Node room.NodeID `cbor:"1,keyasint"`
	// Term is the highest that any node may have named a host for.
	Term uint32 `cbor:"2,keyasint,omitempty"`
	// Ended keeps the members' records from bringing the room back.
	Ended bool `cbor:"3,keyasint,omitempty"`
}

// roomKey needs a code that has been parsed.
func roomKey(code signal.Code) string { return "room." + string(code) }

// claim is this node's hold on a code.
type claim struct {
	code signal.Code
	// holding is what the store is to have, and revision that of its last write.
	holding
	revision Revision
	// era is that of its last write, or zero after word that it was taken.
	era uint32
	// asked is a term that the hub waits for, or zero.
	asked uint32
	// dirty says that it is in the list of those to write.
	dirty, writing bool
	// joining wait until it is known to be still this node's.
	joining []*entrant
}

// register is a node's claims.
type register struct {
	claims map[signal.Code]*claim
	// unwritten are the dirty claims, but for those that somebody waits for.
	unwritten []*claim
	refreshAt time.Duration

	spare   []*claim
	minting int
	// starved is why there is no spare code, if that is the store's doing.
	starved error
	// openers wait for a spare code.
	openers []func()
	// resting says that a request has failed in this round.
	resting bool
}

// tendClaims ends each call.
func (n *Node) tendClaims() {
	if n.trouble != nil || n.resting {
		return
	}
	if n.now >= n.refreshAt {
		n.refreshClaims()
	}
	for !n.stopped && !n.resting && n.minting < maxChores && len(n.spare)+n.minting < spareCodes+len(n.openers) {
		n.mint()
	}
	for n.asked < maxChores+n.minting && len(n.unwritten) > 0 {
		c := n.unwritten[0]
		if n.unwritten[0], n.unwritten = nil, n.unwritten[1:]; c.Ended || !n.stopped {
			n.sync(c)
		}
	}
}

// refreshClaims has every claim written again. That keeps it from expiring, and shows
// whether another node has it.
func (n *Node) refreshClaims() {
	n.refreshAt, n.spare, n.unwritten = n.now+refreshEvery, nil, nil
	for _, code := range slices.Sorted(maps.Keys(n.claims)) {
		c := n.claims[code]
		c.dirty = false
		n.touch(c)
	}
	n.keepDesks()
}

func (n *Node) mint() {
	code, err := signal.NewCode(n.config.Hub.Rand)
	if err != nil {
		n.resting = true
		return
	}
	c := &claim{code: code, holding: holding{Node: n.config.ID}, era: n.era}
	n.minting++
	n.write(Claims, roomKey(code), encode(c.holding), 0, func(e Entry, err error) {
		n.minting--
		failed := err != nil && !errors.Is(err, ErrConflict)
		if n.resting = n.resting || failed; failed && len(n.spare) == 0 {
			n.starved = err
		}
		if err != nil || c.era != n.era {
			return
		}
		c.revision, n.spare, n.starved = e.Revision, append(n.spare, c), nil
		for len(n.spare) > 0 && len(n.openers) > 0 {
			open := n.openers[0]
			n.openers[0], n.openers = nil, n.openers[1:]
			open()
		}
	})
}

// withCode calls open once there is a spare code, unless too many wait.
func (n *Node) withCode(open func()) {
	if len(n.spare) > 0 {
		open()
	} else if len(n.openers) < maxOpeners {
		n.openers = append(n.openers, open)
	}
}

func (n *Node) takeSpare() signal.Code {
	for n.trouble == nil && len(n.spare) > 0 {
		c := n.spare[0]
		if n.spare = n.spare[1:]; n.claims[c.code] == nil {
			n.claims[c.code] = c
			return c.code
		}
	}
	return ""
}

// touch has a claim written: at once if anybody waits for that, and else in its turn.
func (n *Node) touch(c *claim) {
	listed := c.dirty
	c.dirty = true
	switch {
	case c.writing:
	case (c.asked != 0 || len(c.joining) > 0) && n.trouble == nil && !n.resting:
		n.sync(c)
	case !listed:
		n.unwritten = append(n.unwritten, c)
	}
}

// sync writes a claim if the store still has it as this node's, or has lost it.
func (n *Node) sync(c *claim) {
	if !c.dirty || c.writing || n.claims[c.code] != c {
		return
	}
	if c.writing = true; c.era == n.era {
		n.commit(c)
		return
	}
	n.read(Claims, roomKey(c.code), func(e Entry, err error) {
		switch h, err := decode[holding](e, err); {
		case err != nil:
			n.retry(c, err)
		case e.Revision != 0 && h.Node != n.config.ID:
			n.surrender(c)
		default:
			c.revision = e.Revision
			n.commit(c)
		}
	})
}

func (n *Node) commit(c *claim) {
	c.dirty = false
	written, term, era := c.holding, c.asked, n.era
	n.write(Claims, roomKey(c.code), encode(written), c.revision, func(e Entry, err error) {
		if err != nil {
			n.retry(c, err)
			return
		}
		c.writing, c.revision, c.era = false, e.Revision, era
		if written.Ended {
			delete(n.claims, c.code)
			n.reroute(c)
			return
		}
		stale := c.dirty || n.trouble != nil || era != n.era
		if c.dirty = false; stale {
			n.touch(c)
			return
		}
		if term != 0 {
			c.asked = 0
			n.stats.Terms++
			n.hub.Committed(n.now, c.code, term, hubSide{n})
		}
		n.reroute(c)
	})
}

// retry reads first, since even a write that failed may have taken effect.
func (n *Node) retry(c *claim, err error) {
	c.writing, c.dirty, c.era = false, false, 0
	n.resting = n.resting || !errors.Is(err, ErrConflict)
	n.touch(c)
}

func (n *Node) surrender(c *claim) {
	delete(n.claims, c.code)
	if n.hub.Holds(c.code) {
		n.stats.RoomsSurrendered++
		n.hub.Surrender(n.now, c.code, hubSide{n})
	}
	n.reroute(c)
}

func (n *Node) reroute(c *claim) {
	joining := c.joining
	c.joining = nil
	for _, e := range joining {
		n.route(e)
	}
}

// distrust has a claim read again, on another node's word that it took it.
func (n *Node) distrust(code signal.Code) {
	if c := n.claims[code]; c != nil {
		c.era = 0
		n.touch(c)
	}
}
