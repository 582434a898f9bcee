package cluster

import (
	"maps"
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/server/room"
)

// verdict is what became of a node.
type verdict uint8

const (
	unknown verdict = iota // after holdLimit
	alive
	gone
)

// doubt is the wait for a node that has not been heard lately, to speak or to lose
// its lease. All who wait share one read of it.
type doubt struct {
	waiting []doubter
	asking  bool
	askAt   time.Duration
}

type doubter struct {
	until time.Duration
	then  func(verdict)
}

// vouch finds out whether a node lives. A verdict of gone rests on a read that began after
// the call. So if the node comes back, and writes its claims anew, a write at a revision
// from before the call fails.
func (n *Node) vouch(node room.NodeID, then func(verdict)) {
	if n.trunkTo(node).lively(n.now) {
		then(alive)
		return
	}
	d := n.doubts[node]
	if d == nil {
		d = &doubt{}
		n.doubts[node] = d
	}
	d.waiting = append(d.waiting, doubter{n.now + holdLimit, then})
	n.lookInto(node, d)
}

func (n *Node) lookInto(node room.NodeID, d *doubt) {
	if d.asking || n.now < d.askAt || len(d.waiting) == 0 {
		return
	}
	d.asking = true
	covered := len(d.waiting)
	n.read(Leases, leaseKey(node), func(e Entry, err error) {
		v, err := decode[leaseValue](e, err)
		if d.asking = false; n.doubts[node] != d {
			return
		}
		if lapsed := e.Revision == 0 && n.trouble == nil && n.now >= n.settledAt; err != nil || !v.Gone && !lapsed {
			d.askAt = n.now + roundEvery
			return
		}
		d.tell(covered, gone)
		n.lookInto(node, d)
	})
}

func (d *doubt) tell(first int, v verdict) {
	told := d.waiting[:first]
	d.waiting = d.waiting[first:]
	for _, w := range told {
		w.then(v)
	}
}

// heardFrom ends any doubt of a node.
func (n *Node) heardFrom(node room.NodeID) {
	if d := n.doubts[node]; d != nil {
		delete(n.doubts, node)
		d.tell(len(d.waiting), alive)
	}
}

func (n *Node) tendDoubts() {
	for _, node := range slices.Sorted(maps.Keys(n.doubts)) {
		d := n.doubts[node]
		if d.asking {
			continue
		}
		late := 0
		for late < len(d.waiting) && n.now >= d.waiting[late].until {
			late++
		}
		if d.tell(late, unknown); len(d.waiting) == 0 {
			delete(n.doubts, node)
		}
		n.lookInto(node, d)
	}
}
