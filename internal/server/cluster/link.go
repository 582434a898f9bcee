package cluster

import (
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/server/room"
)

const (
	heartbeatEvery = 500 * time.Millisecond
	// livelyFor is how long after its last mail a peer is taken to live.
	livelyFor = 5 * heartbeatEvery / 2
	// resendGap lets a resend arrive before the next.
	resendGap = 100 * time.Millisecond
	// maxByes may be small, since a peer that misses one speaks again.
	maxByes = 64

	// These are bytes of items. mailBytes is well under the 1 MiB that NATS takes by default.
	mailBytes = 128 << 10
	// windowBytes are sent before the peer has acked any, which it does after ackBytes.
	windowBytes, ackBytes = 2 << 20, 256 << 10
	// Past shedBytes with no ack, relays and packets are dropped. Past maxBytes the link ends.
	shedBytes, maxBytes = 8 << 20, 32 << 20
)

// epoch tells a node's links apart, and rises with each.
type epoch uint64

// link carries all that passes between two nodes, in order and once, over mail that may be
// lost. It ends at both when either gives up, and so do the connections that used it.
type link struct {
	peer             NodeID
	epoch, peerEpoch epoch
	heardAt, sentAt  time.Duration
	// peerAhead is at most how far the peer's clock is ahead of this node's.
	peerAhead time.Duration
	// owes says that the peer is to get mail now, even with no item in it.
	owes, missed, leaving bool

	// items have had no ack, and are numbered from first on. The first sent of them are on their way.
	items            []item
	first            uint64
	sent             int
	bytes, sentBytes int
	resentAt         time.Duration

	got     uint64
	unacked int // the bytes received since the last mail
	// visitors are by their ids at the peer.
	visitors map[room.ConnID]room.ConnID
}

// established reports whether the peer has answered.
func (l *link) established() bool { return l.peerEpoch != 0 }

func (l *link) lively(now time.Duration) bool { return l.established() && now-l.heardAt < livelyFor }

// canSend holds items back until the peer has answered. Were they taken from a link that it
// has ended since, it could not tell them from new ones.
func (l *link) canSend() bool {
	return l.established() && l.sent < len(l.items) && l.sentBytes < windowBytes
}

func (l *link) hasMail() bool { return l.owes || l.canSend() }

func (l *link) mail(from NodeID, now time.Duration) *Mail {
	m := &Mail{
		To: l.peer, From: from, Epoch: l.epoch, PeerEpoch: l.peerEpoch, Clock: now,
		First: l.first + uint64(l.sent), Got: l.got, Missed: l.missed,
	}
	start := l.sent
	for limit := l.sentBytes + mailBytes; l.canSend() && l.sentBytes < limit; l.sent++ {
		l.sentBytes += l.items[l.sent].size()
	}
	m.Items, m.Bye = slices.Clone(l.items[start:l.sent]), l.leaving && !l.canSend()
	l.owes, l.missed = false, false
	l.unacked, l.sentAt = 0, now
	return m
}

// hear takes all of a mail but its items, and reports whether that starts a resend.
func (l *link) hear(now time.Duration, m *Mail) (resends bool) {
	l.owes = l.owes || !l.established() || m.PeerEpoch == 0
	l.peerEpoch = m.Epoch
	l.heardAt, l.peerAhead = now, m.Clock-now
	for ; l.first < m.Got && len(l.items) > 0; l.first++ {
		size := shift(&l.items).size()
		l.bytes -= size
		if l.sent > 0 {
			l.sent, l.sentBytes = l.sent-1, l.sentBytes-size
		}
	}
	if m.First > l.got {
		// An answer to an answer could go on forever.
		l.missed, l.owes = true, l.owes || !m.Missed
	}
	resends = m.Missed && now-l.resentAt >= resendGap
	if resends {
		l.sent, l.sentBytes = 0, 0
		l.resentAt = now
	}
	return resends
}

// links are a node's links, one to each peer that it has business with.
type links struct {
	node      *Node
	byPeer    map[NodeID]*link
	all       []*link // the same, the oldest first
	byes      []*Mail
	lastEpoch epoch
	hasMail   bool
}

// to returns the link to a peer, and opens one if there is none.
func (ls *links) to(peer NodeID) *link {
	l := ls.byPeer[peer]
	if l == nil {
		ls.lastEpoch++
		l = &link{peer: peer, epoch: ls.lastEpoch, heardAt: ls.node.now, owes: true, visitors: map[room.ConnID]room.ConnID{}}
		ls.byPeer[peer], ls.all = l, append(ls.all, l)
		ls.hasMail = true
	}
	return l
}

func (ls *links) push(l *link, it item) {
	switch n := ls.node; {
	case l.bytes > maxBytes:
	case l.bytes > shedBytes && it.sheddable():
		n.stats.Shed++
	default:
		l.items, l.bytes = append(l.items, it), l.bytes+it.size()
		ls.hasMail = true
		if l.bytes > maxBytes {
			n.later = append(n.later, func() { ls.cut(l) })
		}
	}
}

// HasMail reports whether [Node.Mail] may have any.
func (n *Node) HasMail() bool { return n.links.hasMail }

// Mail hands over what is to be sent. The later it is asked for, the fewer messages that takes.
func (n *Node) Mail(now time.Duration) []*Mail {
	mail := n.links.byes
	n.links.byes, n.links.hasMail = nil, false
	for _, l := range n.links.all {
		for l.hasMail() {
			mail = append(mail, l.mail(n.config.ID, now))
		}
	}
	n.stats.Sent += uint64(len(mail))
	return mail
}

// Hear acts on another node's mail.
func (n *Node) Hear(now time.Duration, m *Mail, out room.Outbox) {
	n.begin(now, out)
	defer n.end()
	n.stats.Received++
	if n.stopped || m.From == n.config.ID {
		return
	}
	l := n.links.of(m)
	if l == nil {
		return
	}
	if resends := l.hear(now, m); resends {
		n.stats.Resends++
	}
	for m.First <= l.got && l.got-m.First < uint64(len(m.Items)) {
		it := m.Items[l.got-m.First]
		l.got, l.unacked = l.got+1, l.unacked+it.size()
		n.tunnels.take(l, it)
	}
	l.owes = l.owes || l.unacked >= ackBytes
	n.links.hasMail = n.links.hasMail || l.hasMail()
	if m.Bye {
		n.links.cut(l)
	} else {
		n.liveness.heardFrom(m.From)
	}
}

// of returns a mail's link, or nil if that has ended.
func (ls *links) of(m *Mail) *link {
	switch l := ls.byPeer[m.From]; {
	case l == nil:
	case m.Epoch < l.peerEpoch:
		return nil
	case l.established() && m.Epoch > l.peerEpoch: // the peer has started afresh
		ls.cut(l)
	case m.PeerEpoch == l.epoch:
		return l
	}
	switch {
	case m.Bye:
	case m.PeerEpoch == 0:
		return ls.to(m.From)
	case len(ls.byes) < maxByes:
		ls.byes = append(ls.byes, &Mail{To: m.From, From: ls.node.config.ID, Epoch: m.PeerEpoch, PeerEpoch: m.Epoch, Bye: true})
		ls.hasMail = true
	}
	return nil
}

func (ls *links) tend() {
	now := ls.node.now
	for _, l := range slices.Clone(ls.all) {
		if now-l.heardAt >= leaseLife {
			ls.cut(l)
		} else if now-l.sentAt >= heartbeatEvery || !l.established() {
			l.owes, ls.hasMail = true, true
		}
	}
}

// leave has each link say goodbye after its last item.
func (ls *links) leave() {
	for _, l := range ls.all {
		l.leaving, l.owes = true, true
		ls.hasMail = true
	}
}

// cut ends a link. The clients that used it find their rooms again, where their seats wait.
func (ls *links) cut(l *link) {
	if ls.byPeer[l.peer] != l {
		return
	}
	delete(ls.byPeer, l.peer)
	ls.all = slices.DeleteFunc(ls.all, func(other *link) bool { return other == l })
	if l.established() {
		ls.node.stats.PeersLost++
	}
	ls.node.hub.Forsake(l.peer)
	ls.node.tunnels.end(l)
}
