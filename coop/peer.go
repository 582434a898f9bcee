package coop

import (
	"errors"
	"time"

	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/internal/lockstep"
	"github.com/coopkit/coopkit/signal"
)

const (
	// beatInterval and silenceLimit watch a link that is idle. WebRTC itself
	// takes half a minute to notice a dead peer.
	beatInterval = 500 * time.Millisecond
	silenceLimit = lockstep.SilenceLimit
)

// peer is the other end of a seat's link, through all attempts to make one.
type peer struct {
	id MemberID
	// link is nil between attempts.
	link *route
	// conn is the one that the attempt began on.
	conn Conn
	// attempt leads every relayed signal, so a stale one never reaches a newer
	// link.
	attempt   uint8
	attemptAt time.Duration
	// linked says that both ends have spoken. One end alone may think a link
	// open that the other never got.
	linked          bool
	heardAt, beatAt time.Duration
	path            Path

	// claim and hello are a guest's, on the host.
	claim uint32
	hello lobby.Hello
	stage stage
	// offered is the run that the guest is checking, or being given the end of.
	offered *run
	// applying is set while the guest owes the proof of its key. underReview says that
	// the app is to be asked about it again.
	applying    *application
	underReview bool
	// nextSignals are those of a guest's attempt that the host has yet to take up.
	nextAttempt uint8
	nextSignals [][]byte

	sending   *outgoing
	receiving *incoming
	// Parcels go beside transfers, and one replaces any before it.
	sendingParcel   *outgoing
	receivingParcel incoming
}

// stage is how far the host has come with a linked guest.
type stage uint8

const (
	// stageLobby has no part in a run, or waits for a new host to find its feet.
	stageLobby stage = iota
	// stageChecking has been sent the plan of a run under way.
	stageChecking
	// stageRun has been given to the session.
	stageRun
	// stageHeld needs a snapshot, which the host cannot give until it has been healed.
	stageHeld
	// stageEnding has been sent the last steps of a run, and has yet to report its ending.
	stageEnding
)

func (p *peer) send(m lobby.Message) {
	if p.link != nil {
		p.link.send(Reliable, lobby.Encode(m))
	}
}

func (p *peer) closeLink() {
	if p.link != nil {
		p.link.close()
	}
	p.link, p.linked, p.stage, p.sending, p.receiving = nil, false, stageLobby, nil, nil
	p.sendingParcel, p.receivingParcel, p.applying, p.underReview = nil, incoming{}, nil, false
	p.offered = nil
}

func (p *peer) markLinked() { p.linked, p.path = true, p.link.path() }

// needsServer reports whether the last link ran through what may be signald itself.
func (p *peer) needsServer() bool { return p.path == PathRelay || p.path == PathTURN }

var beat = lobby.Encode(lobby.Beat{})

// keepAlive sends a beat on a link that has been idle. It goes by the ticker's time, as
// the other end's patience does: the seat's own clock is slow when ticks are rare.
func (p *peer) keepAlive(wall time.Duration) {
	if p.linked && wall-p.beatAt >= beatInterval {
		p.beatAt = wall
		p.link.send(Unreliable, beat)
	}
}

func (s *seat) peer(id MemberID) *peer {
	for _, p := range s.peers {
		if p.id == id {
			return p
		}
	}
	return nil
}

func (s *seat) linkedTo(id MemberID) bool {
	p := s.peer(id)
	return p != nil && p.linked
}

func (s *seat) newLink(p *peer, attempt uint8, offer bool) {
	p.closeLink()
	p.conn, p.link, p.attempt, p.attemptAt = s.conn, newRoute(s, p.id, attempt, offer, s.needsRelay), attempt, s.now
}

// dropLink closes a link, and tells those who used it.
func (s *seat) dropLink(p *peer) {
	if p.closeLink(); s.run != nil {
		s.run.session.Disconnect(lockstep.Peer(p.id))
	}
	s.side.linkClosed(p)
}

func (s *seat) pollLinks() {
	for _, p := range s.peers {
		if s.pollLink(p); p.link != nil {
			p.link.tick()
		}
		if p.linked {
			p.path = p.link.path()
		}
		if p.linked && p.id == s.hostID {
			s.needsRelay = p.path == PathRelay
		}
		s.sendParts(p)
	}
}

func (s *seat) pollLink(p *peer) {
	for n := 0; n < pollLimit && p.link != nil; n++ {
		e, ok := p.link.poll()
		if !ok {
			break
		}
		s.onLinkEvent(p, e)
	}
}

// onAttempt returns the peer whose present link some relayed data is for, or nil.
func (s *seat) onAttempt(from MemberID, data []byte) *peer {
	if p := s.peer(from); p != nil && p.link != nil && p.attempt == data[0] {
		return p
	}
	return nil
}

// onPacket acts at once, since a roster that follows may close the link.
func (s *seat) onPacket(m signal.Packet) {
	if p := s.onAttempt(m.Peer, m.Data); p != nil {
		p.link.packet(m.Data[1:])
		s.pollLink(p)
	}
}

func (s *seat) clock() time.Duration { return s.now }

func (s *seat) wallClock() time.Duration { return s.wall }

func (s *seat) connection() Conn { return s.conn }

func (s *seat) relays(to MemberID) bool {
	m := s.member(to)
	return s.connected && s.relaying && m != nil && !m.Away
}

func (s *seat) onLinkEvent(p *peer, e LinkEvent) {
	switch e.Kind {
	case LinkSignal:
		s.tellRoom(signal.Relay{Peer: p.id, Data: append([]byte{p.attempt}, e.Data...)})
	case LinkOpened:
		s.side.linkOpened(p)
	case LinkMessage:
		p.heardAt = s.now
		s.onLinkMessage(p, e.Data)
	case LinkClosed:
		s.dropLink(p)
	}
}

func (s *seat) onLinkMessage(p *peer, data []byte) {
	if !lobby.Owns(data) {
		if s.run != nil {
			s.run.session.Receive(s.wall, lockstep.Peer(p.id), data)
		}
		return
	}
	m, err := lobby.Decode(data)
	switch part, _ := m.(lobby.Part); {
	case part.Inquiry:
		s.receiveParcel(p, part)
	case err == nil:
		s.side.linkMessage(p, m)
	case !errors.Is(err, lobby.ErrUnknownKind):
		s.side.linkUnreadable(p)
	}
}
