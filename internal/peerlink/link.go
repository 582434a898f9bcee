package peerlink

import (
	"time"

	"github.com/coopkit/coopkit/internal/clock"
	"github.com/coopkit/coopkit/signal"
)

const (
	// statusInterval is the longest silence of a path that works, and pathSilence
	// that after which it no longer counts as working.
	statusInterval = 200 * time.Millisecond
	pathSilence    = time.Second
	// ackSpacing keeps the acks of bulk from filling its receiver's own uplink.
	ackSpacing = 16 * time.Millisecond
	// pongCost is the least mean time between pongs, so that no peer's pings fill the uplink.
	pongCost = 4 * time.Millisecond
)

// link is one attempt to reach a peer. It has two paths, WebRTC and the server's relay.
type link struct {
	clock  *clock.Clock
	server Server
	to     address
	offers bool
	state  linkState

	direct direct
	relay  relay
	// onRelay says where messages go. Each end chooses for itself.
	onRelay bool

	stream   stream
	receiver Receiver
	statuses statuses
	pongs    budget

	// events wait for poll, and frame backs what is being sent.
	events []event
	frame  []byte
}

// address names a link at the server, and at its other end.
type address struct {
	peer    signal.MemberID
	attempt uint8
}

// event is an [Event] as the link's owner needs it, which acts the same on any cause of a close.
type event struct {
	kind EventKind
	data []byte
}

type linkState uint8

const (
	linkOpening linkState = iota
	linkOpen
	linkClosed
)

// statuses are the heartbeats of a link's paths, which also carry its acks.
type statuses struct {
	// sent counts them, and newest is the serial of the last that was believed.
	sent, newest uint32
	sentAt       time.Duration
	// asked says that the other end awaits one.
	asked bool
}

// newLink tries the relay at once if eager, and else gives WebRTC a head start.
func newLink(c *clock.Clock, server Server, to address, offers, eager bool) *link {
	l := &link{clock: c, server: server, to: to, offers: offers}
	l.relay.wantedFrom = c.Now
	if !eager {
		l.relay.wantedFrom += relayAfter
	}
	if offers {
		l.dial(1)
	}
	if eager && l.relays() {
		l.knock() // before the first status, which would else find no link
	}
	return l
}

func (l *link) path() Path {
	switch {
	case l.onRelay:
		return PathRelay
	case l.direct.transport == nil:
		return PathDirect
	}
	return l.direct.transport.Path()
}

func (l *link) relays() bool { return l.server.Relays(l.to.peer) }

// open tells the owner, the first time that either path can carry messages.
func (l *link) open() {
	if l.state == linkOpening {
		l.state = linkOpen
		l.emit(Opened, nil)
	}
}

func (l *link) emit(kind EventKind, data []byte) { l.events = append(l.events, event{kind, data}) }

// end closes the link by the other end's doing, or the network's.
func (l *link) end() {
	if l.state != linkClosed {
		l.state = linkClosed
		l.emit(Closed, nil)
	}
}

// close sends all that is left, and then says that the link has ended on purpose.
func (l *link) close() {
	wasOpen := l.state == linkOpen
	l.state, l.events = linkClosed, nil
	if wasOpen {
		l.stream.sender.Add(KindClose, nil)
		l.flush()
	}
	l.direct.hangUp()
}

func (l *link) send(ch Channel, data []byte) {
	switch {
	case l.state != linkOpen:
	case ch == Reliable:
		l.sendReliably(data)
	case len(data) > l.direct.mtu.Safe() && !l.onRelay:
		l.sendLarge(data)
	default:
		l.transmit(l.onRelay, Unreliable, data)
	}
}

// sendLarge finds a way for an unreliable message that a narrow path would drop.
func (l *link) sendLarge(data []byte) {
	switch {
	case !l.direct.mtu.Limited():
		l.direct.mtu.Doubt() // nothing else would tell that these have begun to vanish
		l.transmit(false, Unreliable, data)
	case l.relays():
		l.transmit(true, Unreliable, data)
	case l.stream.sender.Unacknowledged() == 0:
		l.sendReliably(data)
	}
}

func (l *link) transmit(byRelay bool, ch Channel, frame []byte) {
	switch {
	case byRelay && l.relays():
		l.server.Send(signal.Packet{Peer: l.to.peer, Data: append([]byte{l.to.attempt}, frame...), Lasting: ch == Reliable})
	case !byRelay && l.direct.isOpen:
		l.direct.transport.Send(ch, frame)
		l.direct.sentAt = l.clock.Now
	}
}

// poll returns the zero value if no event waits.
func (l *link) poll() event {
	for range PollLimit {
		if len(l.events) > 0 || l.direct.transport == nil || l.state == linkClosed {
			break
		}
		e, ok := l.direct.transport.Poll()
		if !ok {
			break
		}
		l.onDirectEvent(e.Kind, e.Data)
	}
	if len(l.events) == 0 {
		return event{}
	}
	e := l.events[0]
	l.events = l.events[:copy(l.events, l.events[1:])]
	return e
}

// receive takes a frame from either path.
func (l *link) receive(data []byte, byRelay bool) {
	if !IsFrame(data) {
		l.emit(Received, data)
		return
	}
	switch f, ok := Parse(data); {
	case !ok:
	case f.Kind == KindStatus:
		l.hearStatus(f.Status())
	case f.Kind == KindPing:
		l.answerPing(f, byRelay)
	case f.Kind == KindPong:
		l.hearPong(f.Pong())
	default:
		l.receiveReliable(f, byRelay)
	}
}

func (l *link) receiveReliable(f Frame, byRelay bool) {
	switch whole, ok := l.receiver.Accept(f, byRelay); {
	case !ok:
	case whole.Kind == KindClose:
		l.end()
	default:
		l.emit(Received, whole.Body)
	}
}

func (l *link) answerPing(ping Frame, byRelay bool) {
	now := l.clock.Wall
	if l.pongs.allows(now, time.Second) {
		l.pongs.spend(now, pongCost)
		l.frame = ping.AppendPong(l.frame[:0], now)
		l.transmit(byRelay, Unreliable, l.frame)
	}
}

func (l *link) hearPong(pong Pong) {
	switch pong.Purpose {
	case ForProbe:
		l.direct.mtu.Prove()
	case ForControl:
		l.direct.mtu.NoteControl()
	case ForPacing:
		l.stream.pacer.Pong(pong, l.clock.Wall)
	}
}

func (l *link) hearStatus(s Status) {
	if s.Serial > l.statuses.newest {
		l.statuses.newest, l.statuses.asked = s.Serial, s.Asks
		l.direct.unheard = !s.Hears
		l.stream.sender.Acknowledge(s.Ack, l.clock.Now)
	}
}

// wantsStatus allows for the other end's wait before it acknowledges.
func (l *link) wantsStatus(now time.Duration) bool {
	return !l.direct.works(now) || l.stream.sender.Stalled(now) >= 2*statusInterval
}

func (l *link) statusDue(now time.Duration) bool {
	since := now - l.statuses.sentAt
	if l.receiver.Urgent() {
		return since >= ackSpacing
	}
	idle := now-l.direct.sentAt >= statusInterval
	hasNews := l.statuses.asked || l.receiver.Owes() || l.wantsStatus(now)
	return since >= statusInterval && (idle || hasNews)
}

func (l *link) sendStatus(now time.Duration, alsoByRelay bool) {
	l.statuses.sent++
	l.statuses.sentAt, l.statuses.asked = now, false
	status := Status{Serial: l.statuses.sent, Ack: l.receiver.Ack(), Hears: l.direct.hears(now), Asks: l.wantsStatus(now)}
	l.frame = status.Append(l.frame[:0])
	l.transmit(false, Unreliable, l.frame)
	if alsoByRelay {
		l.transmit(true, Unreliable, l.frame)
	}
}

// tick chooses the path, and keeps both ends told of it.
func (l *link) tick() {
	if l.state == linkClosed {
		return
	}
	now, d := l.clock.Now, &l.direct
	l.probe(now)
	works := d.works(now)
	switch {
	case works:
		l.onRelay = false
		d.workedAt, d.retryWait = now, 0
	case l.relay.answers(now):
		l.onRelay = true
	case l.hasNoPath(now):
		l.end()
		return
	}
	seeking := !works && l.seekRelay(now)
	if l.statusDue(now) {
		l.sendStatus(now, seeking)
	}
	if l.onRelay {
		l.redial(now)
	}
	l.tickStream(now)
}

// hasNoPath reports whether WebRTC's link has closed, and the relay has had its chance.
func (l *link) hasNoPath(now time.Duration) bool {
	if !l.direct.lost || l.onRelay {
		return false
	}
	return !l.relays() || now-l.direct.lostAt >= relayAfter
}
