package peerlink

import (
	"slices"
	"sort"

	"github.com/coopkit/coopkit/internal/clock"
	"github.com/coopkit/coopkit/signal"
)

// Endpoint is this member's end of all its links.
type Endpoint struct {
	clock  *clock.Clock
	server Server
	// background runs work that is too slow for a tick.
	background func(work func())
	// peers are in the order of their ids.
	peers []*Peer

	self signal.MemberID
	// attempts numbers the links that this end has offered.
	attempts uint8
	// needsRelay says that the last link to a host ran through the server.
	needsRelay bool
}

// NewEndpoint returns one with no peers.
func NewEndpoint(c *clock.Clock, server Server, background func(work func())) *Endpoint {
	return &Endpoint{clock: c, server: server, background: background}
}

// SetSeat says which member this is. The claim numbers the attempts apart from those of the
// seat's last program, whose packets may still be on their way.
func (e *Endpoint) SetSeat(self signal.MemberID, claim uint32) {
	e.self, e.attempts = self, uint8(claim*67)
}

// nextAttempt numbers an offer: odd to a member with a higher id, and else even. Two members may
// swap roles in a migration, and the packets of their last link must not pass for the new one's.
func (e *Endpoint) nextAttempt(to signal.MemberID) uint8 {
	e.attempts++
	if odd := e.attempts%2 == 1; odd != (to > e.self) {
		e.attempts++
	}
	return e.attempts
}

// AddHost returns a peer that this end makes offers to, by [Peer.Dial].
func (e *Endpoint) AddHost(id signal.MemberID) *Peer {
	now := e.clock.Now
	return e.add(&Peer{ID: id, endpoint: e, offers: true, heardAt: now, attemptAt: now - attemptGap})
}

// AddGuest returns a peer whose offers this end answers. The first is of this attempt.
func (e *Endpoint) AddGuest(id signal.MemberID, attempt uint8) *Peer {
	return e.add(&Peer{ID: id, endpoint: e, attempt: attempt - 1, attemptAt: e.clock.Now - attemptSpacing})
}

func (e *Endpoint) add(p *Peer) *Peer {
	e.peers = append(e.peers, p)
	sort.SliceStable(e.peers, func(i, j int) bool { return e.peers[i].ID < e.peers[j].ID })
	return p
}

// Remove forgets a peer whose link is closed.
func (e *Endpoint) Remove(p *Peer) {
	e.peers = slices.DeleteFunc(e.peers, func(other *Peer) bool { return other == p })
}

// Peers returns them all, in a slice that is the endpoint's.
func (e *Endpoint) Peers() []*Peer { return e.peers }

// Peer returns nil for a member that is none.
func (e *Endpoint) Peer(id signal.MemberID) *Peer {
	for _, p := range e.peers {
		if p.ID == id {
			return p
		}
	}
	return nil
}

// Linked reports whether a member is a peer, and [Peer.Linked].
func (e *Endpoint) Linked(id signal.MemberID) bool {
	p := e.Peer(id)
	return p != nil && p.linked
}

// Close closes every link.
func (e *Endpoint) Close() {
	for _, p := range e.peers {
		p.Close()
	}
}

// Reset closes every link and forgets its peer, so that none of its messages is heard again.
func (e *Endpoint) Reset() {
	e.Close()
	e.peers = nil
}

// Uses reports whether a link still stands on a connection.
func (e *Endpoint) Uses(conn Conn) bool {
	return slices.ContainsFunc(e.peers, func(p *Peer) bool { return p.link != nil && p.link.direct.conn == conn })
}

// NeedsServer reports whether any link ran through what may be the server itself.
func (e *Endpoint) NeedsServer() bool { return slices.ContainsFunc(e.peers, (*Peer).NeedsServer) }

// HearsAll reports whether every peer is heard without the server.
func (e *Endpoint) HearsAll() bool {
	return !slices.ContainsFunc(e.peers, func(p *Peer) bool { return !p.Heard(clock.DeafAfter) || p.NeedsServer() })
}

// OnAttempt returns the peer whose present link some relayed data is for, or nil.
func (e *Endpoint) OnAttempt(from signal.MemberID, data []byte) *Peer {
	if p := e.Peer(from); p != nil && p.link != nil && p.attempt == data[0] {
		return p
	}
	return nil
}

// bulkShares counts the links that have chunks to send.
func (e *Endpoint) bulkShares() int {
	shares := 0
	for _, p := range e.peers {
		if p.hasChunks() {
			shares++
		}
	}
	return max(1, shares)
}
