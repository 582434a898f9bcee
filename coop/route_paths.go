package coop

import (
	"cmp"
	"time"

	"github.com/coopkit/coopkit/internal/peerlink"
)

const (
	// relayAfter is how long WebRTC has to link before the relay is tried, and how
	// long the relay has to answer once WebRTC's link has closed.
	relayAfter = 3 * time.Second
	// statusInterval is the longest silence of a path that works, and pathSilence
	// that after which it no longer counts as working.
	statusInterval = 200 * time.Millisecond
	pathSilence    = time.Second
	// ackSpacing keeps the acks of bulk from filling its receiver's own uplink.
	ackSpacing = 16 * time.Millisecond
	// longestRetry bounds the wait between tries of WebRTC from the relay.
	longestRetry = time.Minute

	// These bound reliable bytes, a second, within the default limits of the server's relay
	// and of its TURN. Both drop what is more.
	relayRate, turnRate = 192 << 10, 416 << 10
	// rateBurst is how far ahead of such a rate they may get.
	rateBurst = time.Second / 3
	// pongCost is the least mean time between pongs, so that no peer's pings fill the uplink.
	pongCost = 4 * time.Millisecond
)

// direct is a route's way by WebRTC, through all tries.
type direct struct {
	link Link
	// conn owns the link, and must outlive it.
	conn Conn
	// try leads each of the link's signals. Zero is none.
	try       uint8
	triedAt   time.Duration
	retryWait time.Duration

	mtu                       peerlink.MTU
	isOpen                    bool
	heardAt, sentAt, workedAt time.Duration
	// unheard is the other end's word that nothing reaches it this way.
	unheard bool
	// lost is why the last link closed, at lostAt, until there is another.
	lost   error
	lostAt time.Duration
}

func (d *direct) hears(now time.Duration) bool { return d.isOpen && now-d.heardAt < pathSilence }

func (d *direct) works(now time.Duration) bool { return d.hears(now) && !d.unheard }

func (d *direct) hangUp() {
	if d.link != nil {
		d.link.Close()
	}
	d.link, d.conn, d.isOpen, d.mtu = nil, nil, false, peerlink.MTU{}
}

func (d *direct) lose(err error, now time.Duration) {
	d.hangUp()
	d.lost, d.lostAt = err, now
}

// probe finds out whether WebRTC's path takes full packets, and gives up one that has ceased to.
func (r *route) probe(now time.Duration) {
	if !r.relayed && r.works(now) && r.sender.Stalled(now) >= pathSilence {
		r.mtu.Stall()
	}
	if r.mtu.Tick(now, r.works(now)) {
		r.frame = peerlink.AppendProbe(r.frame[:0])
		r.transmit(false, Unreliable, r.frame)
		r.frame = peerlink.AppendControl(r.frame[:0])
		r.transmit(false, Unreliable, r.frame)
	}
	if r.mtu.Width() == peerlink.Shrunk {
		r.lose(errShrunk, now)
	}
}

func (r *route) dial(try uint8) {
	if conn := r.seat.connection(); conn != nil {
		r.hangUp()
		r.conn, r.link, r.try, r.triedAt, r.lost = conn, conn.NewLink(r.offers), try, r.seat.clock(), nil
	}
}

// redial has a guest on the relay try WebRTC again, less and less often.
func (r *route) redial(now time.Duration) {
	wait := r.retryWait + attemptLimit
	if r.link == nil {
		wait = r.retryWait + attemptGap
	}
	if r.offers && now-max(r.triedAt, r.workedAt) >= wait && r.seat.relays(r.to) {
		r.dial(max(1, r.try+1))
		r.retryWait = min(longestRetry-attemptLimit, 2*r.retryWait+attemptGap)
	}
}

// signal takes a try's number and its data, from the other end.
func (r *route) signal(data []byte) {
	if len(data) < 2 || r.closed {
		return // it only had the host make this route
	}
	if try := data[0]; try != r.try && !r.offers && (r.try == 0 || r.seat.clock()-r.triedAt >= attemptSpacing) {
		r.dial(try)
	}
	if data[0] == r.try && r.link != nil {
		r.link.Signal(data[1:])
	}
}

func (r *route) onDirectEvent(e LinkEvent) {
	now := r.seat.clock()
	switch e.Kind {
	case LinkSignal:
		r.events = append(r.events, LinkEvent{Kind: LinkSignal, Data: append([]byte{r.try}, e.Data...)})
	case LinkOpened:
		// A link that replaces one that was in use must prove itself.
		r.isOpen, r.heardAt, r.unheard = true, now, r.opened
		if !r.relayed {
			r.restartStream()
		}
		r.open()
	case LinkMessage:
		r.heardAt = now
		r.receive(e.Data, false)
	case LinkClosed:
		r.lose(cmp.Or(e.Err, errNoPath), now)
	}
}

// relay is a route's way through the signalling server.
type relay struct {
	wantedFrom time.Duration
	// knocked says that a guest has had the host make its end.
	knocked, answered bool
	answeredAt        time.Duration
}

// answers allows for the stalls of a TCP connection that loses packets.
func (r *relay) answers(now time.Duration) bool {
	return r.answered && now-r.answeredAt < 2*pathSilence
}

// seekRelay reports whether statuses should go by the relay, while WebRTC does not work.
func (r *route) seekRelay(now time.Duration) bool {
	if !r.opened && r.lost == nil && now < r.wantedFrom || !r.seat.relays(r.to) {
		return false
	}
	if r.offers && !r.opened && !r.knocked {
		// WebRTC may have failed before it made an offer.
		r.knocked, r.events = true, append(r.events, LinkEvent{Kind: LinkSignal, Data: []byte{r.try}})
	}
	return true
}

// packet takes a frame that the server has carried.
func (r *route) packet(frame []byte) {
	if r.closed {
		return
	}
	now := r.seat.clock()
	if r.onRelay && !r.answers(now) {
		r.restartStream() // the server has been away, and what it had is lost
	}
	r.answered, r.answeredAt = true, now
	if !r.opened {
		r.onRelay = true
		r.moveStream(true)
		r.open()
	}
	r.receive(frame, true)
}
