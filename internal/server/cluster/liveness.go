package cluster

import (
	"maps"
	"slices"
	"time"
)

// verdict is what became of a node.
type verdict uint8

const (
	unknown verdict = iota // after holdLimit
	alive
	gone
)

// liveness finds out whether other nodes live.
type liveness struct {
	node     *Node
	suspects map[NodeID]*suspect
}

// suspect is a node that has not been heard lately. Queries wait for it to speak or to
// lose its lease, and share one read of that.
type suspect struct {
	queries []query
	reading bool
	readAt  time.Duration
}

type query struct {
	until time.Duration
	then  func(verdict)
}

// check calls then with a verdict on a peer. One of gone rests on a read that began after
// the call. So if the peer comes back, and writes its claims anew, a write at a revision
// from before the call fails.
func (lv *liveness) check(peer NodeID, then func(verdict)) {
	n := lv.node
	if n.links.to(peer).lively(n.now) {
		then(alive)
		return
	}
	s := lv.suspects[peer]
	if s == nil {
		s = &suspect{}
		lv.suspects[peer] = s
	}
	s.queries = append(s.queries, query{n.now + holdLimit, then})
	lv.readLease(peer, s)
}

func (lv *liveness) readLease(peer NodeID, s *suspect) {
	n := lv.node
	if s.reading || n.now < s.readAt || len(s.queries) == 0 {
		return
	}
	s.reading = true
	covered := len(s.queries)
	n.store.read(Leases, leaseKey(peer), func(e Entry, err error) {
		s.reading = false
		v, err := decode[leaseValue](e, err)
		lapsed := e.Revision == 0 && n.lease.settled()
		switch {
		case lv.suspects[peer] != s:
		case err == nil && (v.Gone || lapsed):
			s.answer(covered, gone)
			lv.readLease(peer, s)
		default:
			s.readAt = n.now + roundEvery
		}
	})
}

// answer ends so many of the oldest queries.
func (s *suspect) answer(count int, v verdict) {
	answered := s.queries[:count]
	s.queries = s.queries[count:] // first, since an answer may lead to another query
	for _, q := range answered {
		q.then(v)
	}
}

func (lv *liveness) heardFrom(peer NodeID) {
	if s := lv.suspects[peer]; s != nil {
		delete(lv.suspects, peer)
		s.answer(len(s.queries), alive)
	}
}

func (lv *liveness) tend() {
	for _, peer := range slices.Sorted(maps.Keys(lv.suspects)) {
		s := lv.suspects[peer]
		if s.reading {
			continue
		}
		for len(s.queries) > 0 && lv.node.now >= s.queries[0].until {
			s.answer(1, unknown)
		}
		if len(s.queries) == 0 {
			delete(lv.suspects, peer)
		}
		lv.readLease(peer, s)
	}
}
