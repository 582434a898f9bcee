package desync

import (
	"time"

	"github.com/coopkit/coopkit/internal/delta"
	"github.com/coopkit/coopkit/lockstep"
)

const (
	// wholeLimit is the size of the largest state that is sent whole, to save a round trip.
	wholeLimit = 16 << 10
	// A transfer is given time for leastRate bytes a second, up to the most that a late joiner has.
	leastRate    = 4 << 10
	longestFetch = 5 * time.Minute
)

func transferTime(size int) time.Duration {
	return min(longestFetch, time.Duration(size/leastRate)*time.Second)
}

// purpose tells apart the two states that a peer may offer.
type purpose uint8

const (
	toCompare purpose = iota
	toResync
)

// offer is a saved state, or for a large one the index of its blocks.
type offer struct {
	Whole []byte      `cbor:"1,keyasint"`
	Index delta.Index `cbor:"2,keyasint,omitempty"`
}

// want asks for some blocks of an offer.
type want struct {
	Purpose purpose      `cbor:"1,keyasint,omitempty"`
	Blocks  delta.Wanted `cbor:"2,keyasint"`
}

// offered is a state whose blocks may be asked for, once by each peer.
type offered struct {
	state  []byte
	index  delta.Index
	served map[lockstep.Peer]bool
}

// offer returns nil for a state that is missing, or too large to join.
func (c *Check) offer(p purpose, state []byte) *offer {
	switch {
	case state == nil || len(state) > maxState:
		return nil
	case len(state) <= wholeLimit:
		return &offer{Whole: state}
	}
	c.offered[p] = offered{state, delta.IndexOf(state), map[lockstep.Peer]bool{}}
	return &offer{Index: c.offered[p].index}
}

func (c *Check) serve(to lockstep.Peer, w *want) {
	if o := &c.offered[min(w.Purpose, toResync)]; o.state != nil && !o.served[to] {
		o.served[to] = true
		c.send(to, message{Blocks: o.index.Select(o.state, w.Blocks)})
	}
}

// fetch is another peer's state on its way here. A check has one at a time.
type fetch struct {
	from lockstep.Peer
	// patch is nil once no blocks are awaited.
	patch *delta.Patch
	dueAt time.Duration
	// state is nil unless it has come. It is right in its first known bytes.
	state []byte
	known int
}

// beginFetch asks for the blocks of an offer that own lacks, until they come to enough bytes.
func (c *Check) beginFetch(from lockstep.Peer, p purpose, o *offer, own []byte, enough int) {
	c.fetch = fetch{from: from}
	if o == nil {
		return
	}
	if o.Index == nil {
		c.fetch.state, c.fetch.known = o.Whole, len(o.Whole)
		return
	}
	patch, err := delta.NewPatch(o.Index, own, maxState, enough)
	if err != nil {
		return
	}
	c.fetch.patch, c.fetch.dueAt = patch, c.run.Clock.Now+replyLimit+transferTime(patch.Size)
	if patch.Size == 0 {
		c.fetch.fill(nil)
	} else {
		c.send(from, message{Want: &want{p, patch.Wanted}})
	}
}

func (f *fetch) awaits(peer lockstep.Peer) bool { return f.patch != nil && f.from == peer }

func (f *fetch) fill(blocks []byte) {
	if f.patch.Fill(blocks) == nil {
		f.state, f.known = f.patch.Data, f.patch.Known
	}
	f.patch = nil
}

// fetching reports whether the blocks are still worth waiting for.
func (c *Check) fetching() bool {
	f := &c.fetch
	if f.patch != nil && (!c.linked(f.from) || c.run.Clock.Now >= f.dueAt) {
		f.patch = nil
	}
	return f.patch != nil
}
