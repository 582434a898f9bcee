package peerlink

import "time"

// relayAfter is how long WebRTC has to link before the relay is tried, and how
// long the relay has to answer once WebRTC's link has closed.
const relayAfter = 3 * time.Second

// relay is a link's path through the signalling server.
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
func (l *link) seekRelay(now time.Duration) bool {
	opening := l.state == linkOpening
	headStart := opening && !l.direct.lost && now < l.relay.wantedFrom
	if headStart || !l.relays() {
		return false
	}
	if opening {
		l.knock()
	}
	return true
}

// knock has the host make its end, since WebRTC may be slow to make an offer, or fail to.
func (l *link) knock() {
	if l.offers && !l.relay.knocked {
		l.relay.knocked = true
		l.emit(Signalled, []byte{l.direct.try})
	}
}

// packet takes a frame that the server has carried.
func (l *link) packet(frame []byte) {
	if l.state == linkClosed {
		return
	}
	now := l.clock.Now
	if l.onRelay && !l.relay.answers(now) {
		l.stream.restart() // the server has been away, and what it had is lost
	}
	l.relay.answered, l.relay.answeredAt = true, now
	if l.state == linkOpening {
		l.onRelay = true
		l.stream.move(true)
		l.open()
	}
	l.receive(frame, true)
}
