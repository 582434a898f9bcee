package peerlink

import "time"

// longestRetry bounds the wait between tries of WebRTC from the relay.
const longestRetry = time.Minute

// direct is a link's path by WebRTC, through all tries.
type direct struct {
	transport Transport
	// conn owns the transport.
	conn Conn
	// try leads each of the transport's signals. Zero is none.
	try       uint8
	triedAt   time.Duration
	retryWait time.Duration

	mtu                       MTU
	isOpen                    bool
	heardAt, sentAt, workedAt time.Duration
	// unheard is the other end's word that nothing reaches it this way.
	unheard bool
	// lost says that the last transport has closed, at lostAt, until there is another.
	lost   bool
	lostAt time.Duration
}

func (d *direct) hears(now time.Duration) bool { return d.isOpen && now-d.heardAt < pathSilence }

func (d *direct) works(now time.Duration) bool { return d.hears(now) && !d.unheard }

func (d *direct) hangUp() {
	if d.transport != nil {
		d.transport.Close()
	}
	d.transport, d.conn = nil, nil
	d.isOpen, d.mtu = false, MTU{}
}

func (d *direct) lose(now time.Duration) {
	d.hangUp()
	d.lost, d.lostAt = true, now
}

// probe finds out whether WebRTC's path takes full packets, and gives up one that has ceased to.
func (l *link) probe(now time.Duration) {
	d := &l.direct
	if !l.stream.relayed && d.works(now) && l.stream.sender.Stalled(now) >= pathSilence {
		d.mtu.Stall()
	}
	if d.mtu.Tick(now, d.works(now)) {
		l.frame = AppendProbe(l.frame[:0])
		l.transmit(false, Unreliable, l.frame)
		l.frame = AppendControl(l.frame[:0])
		l.transmit(false, Unreliable, l.frame)
	}
	if d.mtu.Width() == Shrunk {
		d.lose(now)
	}
}

func (l *link) dial(try uint8) {
	conn := l.server.Conn()
	if conn == nil {
		return
	}
	d := &l.direct
	d.hangUp()
	d.conn, d.transport = conn, conn.NewTransport(l.offers)
	d.try, d.triedAt = try, l.clock.Now
	d.lost = false
}

// redial has a guest on the relay try WebRTC again, less and less often.
func (l *link) redial(now time.Duration) {
	d := &l.direct
	wait := d.retryWait + attemptLimit
	if d.transport == nil {
		wait = d.retryWait + attemptGap
	}
	if l.offers && now-max(d.triedAt, d.workedAt) >= wait && l.relays() {
		l.dial(max(1, d.try+1))
		d.retryWait = min(longestRetry-attemptLimit, 2*d.retryWait+attemptGap)
	}
}

// signal takes a try's number and its data, from the other end.
func (l *link) signal(data []byte) {
	if len(data) < 2 || l.state == linkClosed {
		return // it only had the host make this link
	}
	d, try := &l.direct, data[0]
	mayAnswer := !l.offers && (d.try == 0 || l.clock.Since(d.triedAt) >= attemptSpacing)
	if try != d.try && mayAnswer {
		l.dial(try)
	}
	if try == d.try && d.transport != nil {
		d.transport.Signal(data[1:])
	}
}

func (l *link) onDirectEvent(kind EventKind, data []byte) {
	d, now := &l.direct, l.clock.Now
	switch kind {
	case Signalled:
		l.emit(Signalled, append([]byte{d.try}, data...))
	case Opened:
		d.isOpen, d.heardAt = true, now
		d.unheard = l.state == linkOpen // one that replaces another must prove itself
		if !l.stream.relayed {
			l.stream.restart()
		}
		l.open()
	case Received:
		d.heardAt = now
		l.receive(data, false)
	case Closed:
		d.lose(now)
	}
}
