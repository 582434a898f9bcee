package coop

import (
	"errors"
	"time"

	"github.com/coopkit/coopkit/internal/peerlink"
	"github.com/coopkit/coopkit/signal"
)

// route is a link as a seat uses it. It runs over WebRTC where it can and through the
// signalling server where it must, and moves between them with its reliable messages
// whole and in order.
type route struct {
	seat router
	// to and attempt name the link at the server, and at its other end.
	to      MemberID
	attempt uint8
	offers  bool

	direct
	relay
	stream
	receiver peerlink.Receiver
	// onRelay says where messages go. Each end chooses for itself.
	onRelay bool

	opened, closed bool
	// events wait for poll, and frame backs what is being sent.
	events []LinkEvent
	frame  []byte

	// statuses counts those sent, and newestStatus is the serial of the last believed.
	statuses, newestStatus uint32
	statusAt               time.Duration
	// asked says that the other end awaits a status.
	asked          bool
	pongsPaidUntil time.Duration
}

// router is what a route needs of its seat.
type router interface {
	clock() time.Duration
	// wallClock also counts the time for which the process stood still.
	wallClock() time.Duration
	// connection returns the one to make new links on, or nil.
	connection() Conn
	// relays reports whether the server can carry packets to a member just now.
	relays(to MemberID) bool
	tellRoom(m signal.Message)
}

var (
	errNoPath         = errors.New("the link's other end cannot be reached")
	errUnacknowledged = errors.New("too many reliable messages are unacknowledged")
	errShrunk         = errors.New("large packets no longer get through")
)

// newRoute tries the relay at once if eager, and else gives WebRTC a head start.
func newRoute(seat router, to MemberID, attempt uint8, offers, eager bool) *route {
	r := &route{seat: seat, to: to, attempt: attempt, offers: offers}
	if r.wantedFrom = seat.clock(); !eager {
		r.wantedFrom += relayAfter
	}
	if offers {
		r.dial(1)
	}
	return r
}

func (r *route) path() Path {
	switch {
	case r.onRelay:
		return PathRelay
	case r.link == nil:
		return PathDirect
	}
	return r.link.Path()
}

// send is as that of a [Link], for a frame's head less.
func (r *route) send(ch Channel, data []byte) {
	switch {
	case !r.opened || r.closed:
	case ch == Reliable:
		r.sendReliably(data)
	case len(data) > r.mtu.Safe() && !r.onRelay:
		r.sendLarge(data)
	default:
		r.transmit(r.onRelay, Unreliable, data)
	}
}

// sendLarge finds a way for an unreliable message that a narrow path would drop.
func (r *route) sendLarge(data []byte) {
	switch {
	case !r.mtu.Limited():
		r.mtu.Doubt() // nothing else would tell that these have begun to vanish
		r.transmit(false, Unreliable, data)
	case r.seat.relays(r.to):
		r.transmit(true, Unreliable, data)
	case r.sender.Unacknowledged() == 0:
		r.sendReliably(data)
	}
}

func (r *route) transmit(byRelay bool, ch Channel, frame []byte) {
	switch {
	case byRelay && r.seat.relays(r.to):
		r.seat.tellRoom(signal.Packet{Peer: r.to, Data: append([]byte{r.attempt}, frame...), Lasting: ch == Reliable})
	case !byRelay && r.isOpen:
		r.link.Send(ch, frame)
		r.sentAt = r.seat.clock()
	}
}

// close sends all that is left, and then says that the link has ended on purpose.
func (r *route) close() {
	if r.opened && !r.closed {
		r.closed = true
		r.sender.Add(peerlink.KindClose, nil)
		r.flush()
	}
	r.closed, r.events = true, nil
	r.hangUp()
}

func (r *route) end(err error) {
	if !r.closed {
		r.closed, r.events = true, append(r.events, LinkEvent{Kind: LinkClosed, Err: err})
	}
}

func (r *route) open() {
	if !r.opened {
		r.opened, r.events = true, append(r.events, LinkEvent{Kind: LinkOpened})
	}
}

// poll is as that of a [Link].
func (r *route) poll() (LinkEvent, bool) {
	for n := 0; len(r.events) == 0 && r.link != nil && !r.closed && n < pollLimit; n++ {
		e, ok := r.link.Poll()
		if !ok {
			break
		}
		r.onDirectEvent(e)
	}
	if len(r.events) == 0 {
		return LinkEvent{}, false
	}
	e := r.events[0]
	r.events = r.events[:copy(r.events, r.events[1:])]
	return e, true
}

// receive takes a frame from either path. Poll must follow before the data changes.
func (r *route) receive(data []byte, byRelay bool) {
	if !peerlink.IsFrame(data) {
		r.events = append(r.events, LinkEvent{Kind: LinkMessage, Data: data})
		return
	}
	switch f, ok := peerlink.Parse(data); {
	case !ok:
	case f.Kind == peerlink.KindStatus:
		r.hearStatus(f.Status())
	case f.Kind == peerlink.KindPing:
		r.answerPing(f, byRelay)
	case f.Kind == peerlink.KindPong:
		r.hearPong(f.Pong())
	default:
		r.receiveReliable(f, byRelay)
	}
}

func (r *route) receiveReliable(f peerlink.Frame, byRelay bool) {
	switch whole, ok := r.receiver.Accept(f, byRelay); {
	case !ok:
	case whole.Kind == peerlink.KindClose:
		r.end(nil)
	default:
		r.events = append(r.events, LinkEvent{Kind: LinkMessage, Data: whole.Body})
	}
}

func (r *route) answerPing(ping peerlink.Frame, byRelay bool) {
	now := r.seat.wallClock()
	if r.pongsPaidUntil-now > time.Second {
		return
	}
	r.pongsPaidUntil = max(r.pongsPaidUntil, now) + pongCost
	r.frame = ping.AppendPong(r.frame[:0], now)
	r.transmit(byRelay, Unreliable, r.frame)
}

func (r *route) hearPong(pong peerlink.Pong) {
	switch pong.Purpose {
	case peerlink.ForProbe:
		r.mtu.Prove()
	case peerlink.ForControl:
		r.mtu.NoteControl()
	case peerlink.ForPacing:
		r.pacer.Pong(pong, r.seat.wallClock())
	}
}

func (r *route) hearStatus(s peerlink.Status) {
	if s.Serial > r.newestStatus {
		r.newestStatus, r.unheard, r.asked = s.Serial, !s.Hears, s.Asks
		r.sender.Acknowledge(s.Ack, r.seat.clock())
	}
}

// wantsStatus allows for the other end's wait before it acknowledges.
func (r *route) wantsStatus(now time.Duration) bool {
	return !r.works(now) || r.sender.Stalled(now) >= 2*statusInterval
}

func (r *route) statusDue(now time.Duration) bool {
	if r.receiver.Urgent() {
		return now-r.statusAt >= ackSpacing
	}
	idle := now-r.sentAt >= statusInterval
	hasNews := r.asked || r.receiver.Owes() || r.wantsStatus(now)
	return now-r.statusAt >= statusInterval && (idle || hasNews)
}

func (r *route) sendStatus(now time.Duration, alsoByRelay bool) {
	r.statuses++
	r.statusAt, r.asked = now, false
	status := peerlink.Status{Serial: r.statuses, Ack: r.receiver.Ack(), Hears: r.hears(now), Asks: r.wantsStatus(now)}
	r.frame = status.Append(r.frame[:0])
	r.transmit(false, Unreliable, r.frame)
	if alsoByRelay {
		r.transmit(true, Unreliable, r.frame)
	}
}

// tick chooses the path, and keeps both ends told of it.
func (r *route) tick() {
	if r.closed {
		return
	}
	now := r.seat.clock()
	r.probe(now)
	works := r.works(now)
	switch {
	case works:
		r.onRelay, r.workedAt, r.retryWait = false, now, 0
	case r.answers(now):
		r.onRelay = true
	case r.lost != nil && !r.onRelay && (!r.seat.relays(r.to) || now-r.lostAt >= relayAfter):
		r.end(r.lost)
		return
	}
	seeking := !works && r.seekRelay(now)
	if r.statusDue(now) {
		r.sendStatus(now, seeking)
	}
	if r.onRelay {
		r.redial(now)
	}
	r.tickStream(now)
}
