package coop

import (
	"encoding/binary"
	"errors"
	"time"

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
	stream stream
	// onRelay says where messages go. Each end chooses for itself.
	onRelay bool

	opened, closed bool
	// events wait for poll, and frame backs what is being sent.
	events []LinkEvent
	frame  []byte

	// statuses counts those sent, and newestStatus is the serial of the last believed.
	statuses, newestStatus uint32
	statusAt               time.Duration
	// asked says that the other end is unsure of the direct path, and awaits a status.
	asked bool
}

// router is what a route needs of its seat.
type router interface {
	clock() time.Duration
	// connection returns the one to make new links on, or nil.
	connection() Conn
	// relays reports whether the server can carry packets to a member just now.
	relays(to MemberID) bool
	tellRoom(m signal.Message)
}

// A frame is an unreliable message as it is, or starts with one of these.
const (
	frameMessage = 0xf0 + iota
	frameClose
	frameStatus

	// frameHead is the size of a kind and a number.
	frameHead = 5
)

// The flags of a status.
const (
	statusHears = 1 << iota
	statusUnsure
	statusGap
)

var errNoPath = errors.New("the link's other end cannot be reached")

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

// send is as that of a [Link], for frameHead bytes less.
func (r *route) send(ch Channel, data []byte) {
	switch {
	case !r.opened || r.closed:
	case ch == Unreliable:
		r.transmit(r.onRelay, Unreliable, data)
	case r.stream.add(frameMessage, data):
		r.flush()
	default:
		r.end(errUnacknowledged)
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

// flush sends the reliable frames that the path has room for.
func (r *route) flush() {
	now := r.seat.clock()
	for frame := r.stream.peek(); frame != nil && (r.closed || !r.onRelay || r.spend(len(frame), now)); frame = r.stream.peek() {
		r.stream.sent(now)
		r.transmit(r.onRelay, Reliable, frame)
	}
}

// close sends all that is left, and then says that the link has ended on purpose.
func (r *route) close() {
	if r.opened && !r.closed {
		r.closed = true
		r.stream.add(frameClose, nil)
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
func (r *route) receive(frame []byte, byRelay bool) {
	if len(frame) == 0 || frame[0] < frameMessage {
		r.events = append(r.events, LinkEvent{Kind: LinkMessage, Data: frame})
		return
	}
	if len(frame) < frameHead {
		return
	}
	number, body := binary.LittleEndian.Uint32(frame[1:]), frame[frameHead:]
	switch kind := frame[0]; {
	case kind == frameStatus:
		r.hearStatus(number, body)
	case kind > frameStatus || !r.stream.accept(number, len(frame), byRelay):
	case kind == frameClose:
		r.end(nil)
	default:
		r.events = append(r.events, LinkEvent{Kind: LinkMessage, Data: body})
	}
}

func (r *route) hearStatus(serial uint32, body []byte) {
	if len(body) < 5 || serial <= r.newestStatus {
		return
	}
	flags := body[4]
	r.newestStatus, r.unheard, r.asked = serial, flags&statusHears == 0, flags&statusUnsure != 0
	r.stream.acknowledge(binary.LittleEndian.Uint32(body), flags&statusGap != 0, r.seat.clock())
}

func (r *route) sendStatus(now time.Duration, alsoByRelay bool) {
	var flags byte
	if r.hears(now) {
		flags |= statusHears
	}
	if !r.works(now) {
		flags |= statusUnsure
	}
	next, gap := r.stream.report()
	if gap {
		flags |= statusGap
	}
	r.statuses++
	r.statusAt, r.asked = now, false
	r.frame = binary.LittleEndian.AppendUint32(append(r.frame[:0], frameStatus), r.statuses)
	r.frame = append(binary.LittleEndian.AppendUint32(r.frame, next), flags)
	if r.transmit(false, Unreliable, r.frame); alsoByRelay {
		r.transmit(true, Unreliable, r.frame)
	}
}

// tick chooses the path, and keeps both ends told of it.
func (r *route) tick() {
	if r.closed {
		return
	}
	now := r.seat.clock()
	works := r.works(now)
	switch {
	case works:
		r.move(false)
		r.workedAt, r.retryWait = now, 0
	case r.answers(now):
		r.move(true)
	case r.lost != nil && !r.onRelay && (!r.seat.relays(r.to) || now-r.lostAt >= relayAfter):
		r.end(r.lost)
		return
	}
	seeking := !works && r.seekRelay(now)
	if r.stream.urgent || now-r.statusAt >= statusInterval && (!works || r.asked || r.stream.gap || now-r.sentAt >= statusInterval) {
		r.sendStatus(now, seeking)
	}
	if r.onRelay {
		r.stream.repeatIfOverdue(now)
		r.redial(now)
	}
	r.flush()
}

func (r *route) move(toRelay bool) {
	if r.onRelay != toRelay {
		r.onRelay = toRelay
		r.stream.rewind()
	}
}
