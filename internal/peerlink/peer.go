package peerlink

import (
	"time"

	"github.com/coopkit/coopkit/internal/wire"
	"github.com/coopkit/coopkit/signal"
)

// HeartbeatInterval keeps an idle link heard. WebRTC itself takes half a minute to notice a dead peer.
const HeartbeatInterval = 500 * time.Millisecond

// Peer is the other end of a link, through all attempts to make one.
type Peer struct {
	ID signal.MemberID
	// Transfer is nil unless one is expected. All four end with the link.
	Transfer              *Download
	Desync, Bulk, Content Download

	endpoint *Endpoint
	// offers says that this end makes the offers.
	offers bool
	// link is nil between attempts.
	link *link
	// attempt leads every relayed signal, so that a stale one never reaches a newer link.
	// It began at attemptAt, on conn.
	attempt   uint8
	attemptAt time.Duration
	conn      Conn
	dialing   dialing
	nextOffer offer

	// linked says that both ends have spoken. One end alone may think a link open that the
	// other never got.
	linked bool
	// heardAt is by the seat's clock, and sentAt by the wall's.
	heardAt, sentAt time.Duration
	// path is the last that a link took.
	path Path

	transfer, desync, content *upload
	bulk                      []*upload
}

// Linked reports whether both ends have spoken on the present link.
func (p *Peer) Linked() bool { return p.linked }

// MarkLinked follows the other end's greeting.
func (p *Peer) MarkLinked() {
	p.linked = true
	p.path = p.link.path()
}

// HeardAt returns when the peer last sent a message, on any link.
func (p *Peer) HeardAt() time.Duration { return p.heardAt }

// Silence returns the time since then.
func (p *Peer) Silence() time.Duration { return p.endpoint.clock.Since(p.heardAt) }

// Heard reports whether the peer is linked, and has spoken within a time.
func (p *Peer) Heard(within time.Duration) bool { return p.linked && p.Silence() < within }

// Excuse forgives the peer its silence so far.
func (p *Peer) Excuse() { p.heardAt = p.endpoint.clock.Now }

// Path returns the last that a link took, or "" if the peer was never linked.
func (p *Peer) Path() Path { return p.path }

// NeedsServer reports whether the last link ran through what may be the server itself.
func (p *Peer) NeedsServer() bool { return p.path == PathRelay || p.path == PathTURN }

// Send sends a message, if there is an open link.
func (p *Peer) Send(ch Channel, data []byte) {
	if p.link != nil {
		p.link.send(ch, data)
	}
}

// SendSteady is Send for the messages of a run, which come often enough to stand for heartbeats.
func (p *Peer) SendSteady(ch Channel, data []byte) {
	if p.link != nil {
		p.link.send(ch, data)
		p.sentAt = p.endpoint.clock.Wall
	}
}

var heartbeat = wire.Encode(wire.Heartbeat{})

// KeepAlive sends a heartbeat on a link that has been idle. It goes by the wall clock, as
// the other end's patience does: the seat's own clock is slow when ticks are rare.
func (p *Peer) KeepAlive() {
	if p.linked && p.endpoint.clock.Wall-p.sentAt >= HeartbeatInterval {
		p.SendSteady(Unreliable, heartbeat)
	}
}

// Close ends the present link, after its reliable messages.
func (p *Peer) Close() {
	if p.link != nil {
		p.link.close()
	}
	p.link, p.linked = nil, false
	p.CancelTransfers()
	p.desync, p.content = nil, nil
	p.Desync, p.Bulk = Download{}, Download{}
	p.Content = Download{}
}

// Poll returns the link's next event, or zero if none waits. A message's data is valid until the
// next call. Signals go to the server, and are not among the events.
func (p *Peer) Poll() (EventKind, []byte) {
	for n := 0; p.link != nil && n < PollLimit; n++ {
		e := p.link.poll()
		switch e.kind {
		case Signalled:
			p.endpoint.server.Send(signal.Relay{Peer: p.ID, Data: append([]byte{p.attempt}, e.data...)})
			continue
		case Opened:
			p.dialing.unanswered = 0
		case Received:
			p.heardAt = p.endpoint.clock.Now
		}
		return e.kind, e.data
	}
	return 0, nil
}

// Packet takes a packet that the server has carried for the present link. Poll must follow
// before the data changes.
func (p *Peer) Packet(data []byte) { p.link.packet(data[1:]) }

// Tick follows the tick's polls. It reports whether the link has stalled, and should be closed.
func (p *Peer) Tick() (stalled bool) {
	if p.link == nil {
		return false
	}
	p.link.tick()
	if p.linked {
		p.path = p.link.path()
	}
	if p.linked && p.offers {
		p.endpoint.needsRelay = p.path == PathRelay
	}
	return p.sendChunks()
}
