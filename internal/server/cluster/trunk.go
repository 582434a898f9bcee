package cluster

import (
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/server/room"
)

const (
	beatEvery = 500 * time.Millisecond
	// livelyFor is how long after its last word a peer is taken to live.
	livelyFor = 5 * beatEvery / 2
	// resendGap lets a resend arrive before the next.
	resendGap = 100 * time.Millisecond

	// These are bytes of items. mailBytes is well under the 1 MiB that NATS takes by default.
	mailBytes = 128 << 10
	// windowBytes are sent before the peer has confirmed any, which it does after confirmBytes.
	windowBytes, confirmBytes = 2 << 20, 256 << 10
	// Past shedBytes unconfirmed, relays and packets are dropped. Past maxBytes the trunk ends.
	shedBytes, maxBytes = 8 << 20, 32 << 20
)

// epoch tells a node's trunks apart, and rises with each.
type epoch uint64

// trunk carries all that passes between two nodes, in order and once, over mail that may be
// lost. It ends at both when either gives up, and so do the connections that used it.
type trunk struct {
	peer             room.NodeID
	epoch, peerEpoch epoch
	heardAt, sentAt  time.Duration
	// peerAhead is at most how far the peer's clock is ahead of this node's.
	peerAhead time.Duration
	// owes says that the peer is to hear something now.
	owes, missed, leaving bool

	// items are unconfirmed, from number first on. The first sent of them are on their way.
	items            []item
	first            uint64
	sent             int
	bytes, sentBytes int
	resentAt         time.Duration

	got         uint64
	unconfirmed int // bytes
	// visitors are by their ids at the peer.
	visitors map[room.ConnID]room.ConnID
}

func (t *trunk) lively(now time.Duration) bool { return t.peerEpoch != 0 && now-t.heardAt < livelyFor }

func (n *Node) trunkTo(peer room.NodeID) *trunk {
	t := n.trunks[peer]
	if t == nil {
		n.lastEpoch++
		t = &trunk{peer: peer, epoch: n.lastEpoch, heardAt: n.now, owes: true, visitors: map[room.ConnID]room.ConnID{}}
		n.trunks[peer], n.peers, n.hasMail = t, append(n.peers, t), true
	}
	return t
}

func (n *Node) push(t *trunk, it item) {
	switch {
	case t.bytes > maxBytes:
	case t.bytes > shedBytes && it.sheddable():
		n.stats.Shed++
	default:
		t.items, t.bytes, n.hasMail = append(t.items, it), t.bytes+it.size(), true
		if t.bytes > maxBytes {
			n.later = append(n.later, func() { n.cut(t) })
		}
	}
}

// HasMail reports whether [Node.Mail] may have any.
func (n *Node) HasMail() bool { return n.hasMail }

// Mail hands over what is to be sent. The later it is asked for, the fewer messages that takes.
func (n *Node) Mail(now time.Duration) []*Mail {
	mail := n.byes
	n.byes, n.hasMail = nil, false
	for _, t := range n.peers {
		for t.owes || t.canSend() {
			mail = append(mail, t.mail(n.config.ID, now))
		}
	}
	n.stats.Sent += uint64(len(mail))
	return mail
}

// canSend holds items back until the peer has answered. Were they taken from a trunk that it
// has ended since, it could not tell them from new ones.
func (t *trunk) canSend() bool {
	return t.peerEpoch != 0 && t.sent < len(t.items) && t.sentBytes < windowBytes
}

func (t *trunk) mail(from room.NodeID, now time.Duration) *Mail {
	m := &Mail{
		To: t.peer, From: from, Epoch: t.epoch, PeerEpoch: t.peerEpoch, Clock: now,
		First: t.first + uint64(t.sent), Got: t.got, Missed: t.missed,
	}
	start := t.sent
	for limit := t.sentBytes + mailBytes; t.canSend() && t.sentBytes < limit; t.sent++ {
		t.sentBytes += t.items[t.sent].size()
	}
	m.Items, m.Bye = slices.Clone(t.items[start:t.sent]), t.leaving && !t.canSend()
	t.owes, t.missed, t.unconfirmed, t.sentAt = false, false, 0, now
	return m
}

// Hear acts on another node's mail.
func (n *Node) Hear(now time.Duration, m *Mail, out Outbox) {
	n.begin(now, out)
	defer n.end()
	n.stats.Received++
	t := n.trunkOf(m)
	if t == nil {
		return
	}
	t.owes = t.owes || t.peerEpoch == 0 || m.PeerEpoch == 0
	t.peerEpoch, t.heardAt, t.peerAhead = m.Epoch, now, m.Clock-now
	if t.confirm(m.Got); m.Missed && now-t.resentAt >= resendGap {
		t.sent, t.sentBytes, t.resentAt = 0, 0, now
		n.stats.Resends++
	}
	if m.First > t.got {
		// An answer to an answer could go on forever.
		t.missed, t.owes = true, t.owes || !m.Missed
	}
	for m.First <= t.got && t.got-m.First < uint64(len(m.Items)) {
		it := m.Items[t.got-m.First]
		t.got, t.unconfirmed = t.got+1, t.unconfirmed+it.size()
		n.take(t, it)
	}
	t.owes = t.owes || t.unconfirmed >= confirmBytes
	if n.hasMail = n.hasMail || t.owes || t.canSend(); m.Bye {
		n.cut(t)
	} else {
		n.heardFrom(m.From)
	}
}

// trunkOf returns nil for mail of a trunk that has ended.
func (n *Node) trunkOf(m *Mail) *trunk {
	t := n.trunks[m.From]
	if n.stopped || m.From == n.config.ID || t != nil && m.Epoch < t.peerEpoch {
		return nil
	}
	if t != nil && t.peerEpoch != 0 && m.Epoch > t.peerEpoch {
		n.cut(t)
		t = nil
	}
	switch {
	case t != nil && m.PeerEpoch == t.epoch:
		return t
	case m.Bye:
		return nil
	case m.PeerEpoch == 0:
		return n.trunkTo(m.From)
	}
	n.sayBye(m.From, m.PeerEpoch, m.Epoch)
	return nil
}

func (n *Node) sayBye(to room.NodeID, own, peer epoch) {
	const maxByes = 64 // a peer that misses one speaks again
	if len(n.byes) < maxByes {
		n.byes, n.hasMail = append(n.byes, &Mail{To: to, From: n.config.ID, Epoch: own, PeerEpoch: peer, Bye: true}), true
	}
}

func (t *trunk) confirm(got uint64) {
	for ; t.first < got && len(t.items) > 0; t.first++ {
		size := t.items[0].size()
		if t.bytes -= size; t.sent > 0 {
			t.sent, t.sentBytes = t.sent-1, t.sentBytes-size
		}
		t.items[0], t.items = item{}, t.items[1:]
	}
}

func (n *Node) tendTrunks() {
	for _, t := range slices.Clone(n.peers) {
		if n.now-t.heardAt >= leaseLife {
			n.cut(t)
		} else if n.now-t.sentAt >= beatEvery || t.peerEpoch == 0 {
			t.owes, n.hasMail = true, true
		}
	}
}

// cut ends a trunk. The clients that used it find their rooms again, where their seats wait.
func (n *Node) cut(t *trunk) {
	if n.trunks[t.peer] != t {
		return
	}
	delete(n.trunks, t.peer)
	n.peers = slices.DeleteFunc(n.peers, func(other *trunk) bool { return other == t })
	if t.peerEpoch != 0 {
		n.stats.PeersLost++
	}
	n.hub.Forsake(t.peer)
	n.endTunnels(t)
}
