package member

import (
	"github.com/coopkit/coopkit/internal/messaging"
	"github.com/coopkit/coopkit/internal/peerlink"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

func sendMessages(to *peerlink.Peer, p messaging.Packet) {
	if p.Lossy != nil {
		to.Send(peerlink.Unreliable, p.Encode())
	} else {
		to.Send(peerlink.Reliable, p.Encode())
	}
}

func (m *Member) takeMessages(p messaging.Packet) {
	if !m.released {
		m.Messages.Receive(m.clock.Now, p, m.Player.Self, m.Server.Seat.Claim)
	}
}

func (g *guest) hearMessages(_ *peerlink.Peer, p messaging.Packet) {
	g.markLinked()
	g.m.takeMessages(p)
}

func (h *Host) hearMessages(from *peerlink.Peer, p messaging.Packet) {
	if from.Linked() {
		h.relay.Receive(from.ID, p)
	}
}

// openRelay links the host's own end to it.
func (h *Host) openRelay() {
	m := h.m
	h.relay = messaging.Relay{Room: relayRoom{m}, Keep: m.env.Spec.Grace}
	h.relay.Connect(m.Player.Self)
	m.Messages.Connect(m.clock.Now, func(p messaging.Packet) { h.relay.Receive(m.Player.Self, p) })
}

// relayRoom is a host as a [messaging.Room].
type relayRoom struct{ m *Member }

func (r relayRoom) Members() []signal.Member           { return r.m.Server.Room.Members }
func (r relayRoom) KeyOf(id signal.MemberID) rules.Key { return r.m.Player.KeyOf(id) }

func (r relayRoom) Send(to signal.MemberID, p messaging.Packet) {
	if to == r.m.Player.Self {
		r.m.takeMessages(p)
	} else if peer := r.m.links.Peer(to); peer != nil {
		sendMessages(peer, p)
	}
}
