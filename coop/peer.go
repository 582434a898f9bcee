package coop

import (
	"errors"
	"time"

	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

const (
	// maxAttempts is the most links that a guest tries in one seat.
	maxAttempts = 16
	// beatInterval and silenceLimit watch a link in the lobby. WebRTC itself
	// takes half a minute to notice a dead peer.
	beatInterval = 500 * time.Millisecond
	silenceLimit = 10 * time.Second
)

// peer is the other end of a seat's link, through all attempts to make one.
type peer struct {
	id signal.MemberID
	// link is nil between attempts.
	link Link
	// attempt leads every relayed signal, so a stale one never reaches a newer
	// link.
	attempt   uint8
	attemptAt time.Duration
	// linked says that both ends have spoken. One end alone may think a link
	// open that the other never got.
	linked          bool
	heardAt, beatAt time.Duration
	path            Path

	seated bool
	slot   rules.Slot
}

func (p *peer) send(m lobby.Message) {
	if p.link != nil {
		p.link.Send(Reliable, lobby.Encode(m))
	}
}

func (p *peer) closeLink() {
	if p.link != nil {
		p.link.Close()
	}
	p.link, p.linked = nil, false
}

func (p *peer) markLinked() { p.linked, p.path = true, p.link.Path() }

var beat = lobby.Encode(lobby.Beat{})

// keepAlive sends a linked peer its beats, and reports whether it has fallen
// silent.
func (p *peer) keepAlive(now time.Duration) (silent bool) {
	if now-p.beatAt >= beatInterval {
		p.beatAt = now
		p.link.Send(Unreliable, beat)
	}
	return now-p.heardAt >= silenceLimit
}

func (s *seat[G]) newLink(p *peer, attempt uint8, offer bool) {
	p.closeLink()
	p.link, p.attempt, p.attemptAt = s.conn.NewLink(offer), attempt, s.now
}

func (s *seat[G]) pollLinks() {
	for _, p := range s.peers {
		for n := 0; n < pollLimit && p.link != nil; n++ {
			e, ok := p.link.Poll()
			if !ok {
				break
			}
			s.onLinkEvent(p, e)
		}
	}
}

func (s *seat[G]) onLinkEvent(p *peer, e LinkEvent) {
	switch e.Kind {
	case LinkSignal:
		s.tellRoom(signal.Relay{Peer: p.id, Data: append([]byte{p.attempt}, e.Data...)})
	case LinkOpened:
		s.side.linkOpened(p)
	case LinkMessage:
		p.heardAt = s.now
		s.onLinkMessage(p, e.Data)
	case LinkClosed:
		p.closeLink()
		if p.seated {
			s.run.session.Disconnect(p.slot)
		}
		s.side.linkClosed(p)
	}
}

func (s *seat[G]) onLinkMessage(p *peer, data []byte) {
	if !lobby.Owns(data) {
		if p.seated {
			s.run.session.Receive(s.wall, p.slot, data)
		}
		return
	}
	switch m, err := lobby.Decode(data); {
	case err == nil:
		s.side.linkMessage(p, m)
	case !errors.Is(err, lobby.ErrUnknownKind):
		s.side.linkUnreadable(p)
	}
}
