package cluster

import (
	"maps"
	"slices"
	"time"

	"github.com/coopkit/coopkit/signal"
)

const (
	refreshEvery = claimLife / 4
	// spareCodes are claimed ahead, so that opening a room waits for nothing.
	spareCodes = 32
	// maxOpeners is the most rooms that wait for a code.
	maxOpeners = 1 << 12
)

// holding is what the store has under a room's code, or under a shard.
type holding struct {
	// Node is empty for a room that its last owner could not restore.
	Node NodeID `cbor:"1,keyasint"`
	// Term is the highest that any node may have named a host for.
	Term uint32 `cbor:"2,keyasint,omitempty"`
	// Ended is the room's tombstone. It keeps the members' records from bringing the room back.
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

// claims keeps a node's claims in the store. Its exported methods are those of [room.Cluster].
type claims struct {
	node   *Node
	byCode map[signal.Code]*claim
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

func (cs *claims) Code() signal.Code {
	for !cs.node.cutOff() && len(cs.spare) > 0 {
		if c := shift(&cs.spare); cs.byCode[c.code] == nil {
			cs.byCode[c.code] = c
			return c.code
		}
	}
	return ""
}

func (cs *claims) Owns(code signal.Code) bool {
	return cs.byCode[code] != nil && !cs.byCode[code].Ended
}

func (cs *claims) Term(code signal.Code) uint32 { return cs.byCode[code].Term }

func (cs *claims) Commit(code signal.Code, term uint32) {
	c := cs.byCode[code]
	c.asked, c.Term = term, max(c.Term, term)
	cs.touch(c)
}

func (cs *claims) Ended(code signal.Code) {
	c := cs.byCode[code]
	c.asked, c.Ended = 0, true
	cs.touch(c)
}

func (cs *claims) mayWrite() bool { return !cs.node.cutOff() && !cs.resting }

// tend ends each call of the node.
func (cs *claims) tend() {
	n := cs.node
	if !cs.mayWrite() {
		return
	}
	if n.now >= cs.refreshAt {
		cs.refresh()
	}
	for !n.stopped && !cs.resting && cs.minting < min(maxUpkeep, spareCodes+len(cs.openers)-len(cs.spare)) {
		cs.mint()
	}
	for n.store.inFlight < maxUpkeep+cs.minting && len(cs.unwritten) > 0 {
		if c := shift(&cs.unwritten); c.Ended || !n.stopped {
			cs.sync(c)
		}
	}
}

// refresh has every claim written again. That keeps it from expiring, and shows
// whether another node has it.
func (cs *claims) refresh() {
	cs.refreshAt = cs.node.now + refreshEvery
	cs.spare, cs.unwritten = nil, nil
	for _, code := range slices.Sorted(maps.Keys(cs.byCode)) {
		c := cs.byCode[code]
		c.dirty = false
		cs.touch(c)
	}
	cs.node.owners.refresh()
}

// mint claims a spare code.
func (cs *claims) mint() {
	n := cs.node
	code, err := signal.NewCode(n.config.Hub.Rand)
	if err != nil {
		cs.resting = true
		return
	}
	c := &claim{code: code, holding: holding{Node: n.config.ID}, era: n.lease.era}
	cs.minting++
	n.store.write(Claims, roomKey(code), encode(c.holding), 0, func(e Entry, err error) {
		cs.minting--
		cs.resting = cs.resting || failed(err)
		if failed(err) && len(cs.spare) == 0 {
			cs.starved = err
		}
		if err != nil || c.era != n.lease.era {
			return
		}
		c.revision = e.Revision
		cs.spare, cs.starved = append(cs.spare, c), nil
		for len(cs.spare) > 0 && len(cs.openers) > 0 {
			open := shift(&cs.openers)
			open()
		}
	})
}

// withCode calls open once there is a spare code, unless too many wait.
func (cs *claims) withCode(open func()) {
	if len(cs.spare) > 0 {
		open()
	} else if len(cs.openers) < maxOpeners {
		cs.openers = append(cs.openers, open)
	}
}

// touch has a claim written: at once if anybody waits for that, and else in its turn.
func (cs *claims) touch(c *claim) {
	listed, awaited := c.dirty, c.asked != 0 || len(c.joining) > 0
	c.dirty = true
	switch {
	case c.writing:
	case awaited && cs.mayWrite():
		cs.sync(c)
	case !listed:
		cs.unwritten = append(cs.unwritten, c)
	}
}

// sync writes a claim if the store still has it as this node's, or has lost it.
func (cs *claims) sync(c *claim) {
	n := cs.node
	if !c.dirty || c.writing || cs.byCode[c.code] != c {
		return
	}
	c.writing = true
	if c.era == n.lease.era {
		cs.write(c)
		return
	}
	n.store.read(Claims, roomKey(c.code), func(e Entry, err error) {
		switch h, err := decode[holding](e, err); {
		case err != nil:
			cs.retry(c, err)
		case e.Revision != 0 && h.Node != n.config.ID:
			cs.surrender(c)
		default:
			c.revision = e.Revision
			cs.write(c)
		}
	})
}

func (cs *claims) write(c *claim) {
	n := cs.node
	c.dirty = false
	written, term, era := c.holding, c.asked, n.lease.era
	n.store.write(Claims, roomKey(c.code), encode(written), c.revision, func(e Entry, err error) {
		if err != nil {
			cs.retry(c, err)
			return
		}
		stale := c.dirty || !n.lease.current(era)
		c.writing, c.dirty = false, false
		c.revision, c.era = e.Revision, era
		switch {
		case written.Ended:
			delete(cs.byCode, c.code)
		case stale:
			cs.touch(c)
			return
		case term != 0:
			c.asked = 0
			n.stats.Terms++
			n.hub.Committed(n.now, c.code, term, &n.tunnels)
		}
		cs.reroute(c)
	})
}

// retry reads first, since even a write that failed may have taken effect.
func (cs *claims) retry(c *claim, err error) {
	c.writing, c.dirty = false, false
	cs.resting = cs.resting || failed(err)
	cs.distrust(c)
}

// distrust has a claim read before it is written or believed again.
func (cs *claims) distrust(c *claim) {
	c.era = 0
	cs.touch(c)
}

func (cs *claims) surrender(c *claim) {
	n := cs.node
	delete(cs.byCode, c.code)
	if n.hub.Holds(c.code) {
		n.stats.RoomsSurrendered++
		n.hub.Surrender(n.now, c.code, &n.tunnels)
	}
	cs.reroute(c)
}

func (cs *claims) reroute(c *claim) {
	joining := c.joining
	c.joining = nil
	for _, e := range joining {
		cs.node.router.route(e)
	}
}
