package peerlink

import "time"

const (
	// These bound reliable bytes, a second, within the default limits of the server's relay
	// and of its TURN. Both drop what is more.
	relayRate, turnRate = 192 << 10, 416 << 10
	// rateBurst is how far ahead of such a rate they may get.
	rateBurst = time.Second / 3
)

// stream is the sending half of a link's reliable channel.
type stream struct {
	sender Sender
	pacer  Pacer
	// relayed says where its frames go. They may take the relay while the unreliable
	// messages do not.
	relayed bool
	// budget is for a path with a limit.
	budget budget
}

// budget is a token bucket that counts in time.
type budget struct{ paidUntil time.Duration }

func (b *budget) allows(now, burst time.Duration) bool { return b.paidUntil-now <= burst }

func (b *budget) spend(now, cost time.Duration) { b.paidUntil = max(b.paidUntil, now) + cost }

func (s *stream) move(toRelay bool) {
	if s.relayed != toRelay {
		s.relayed = toRelay
		s.restart()
	}
}

// restart is for a new path, which has none of the frames and another bandwidth.
func (s *stream) restart() {
	s.sender.Rewind()
	s.pacer = Pacer{}
}

func (s *stream) nextWithin(rate int, now time.Duration) []byte {
	if !s.budget.allows(now, rateBurst) {
		return nil
	}
	frame := s.sender.Next(now)
	s.budget.spend(now, time.Duration(len(frame))*time.Second/time.Duration(rate))
	return frame
}

func (l *link) sendReliably(data []byte) {
	if l.stream.sender.Add(KindMessage, data) {
		l.flush()
	} else {
		l.end()
	}
}

func (l *link) tickStream(now time.Duration) {
	l.stream.move(l.onRelay || l.needsDetour())
	if l.stream.relayed {
		l.stream.sender.RewindIfOverdue(now)
	}
	l.flush()
}

// needsDetour reports whether the stream has more to carry than a narrow path does
// in a round trip, which is one packet.
func (l *link) needsDetour() bool {
	s, mtu := &l.stream, &l.direct.mtu
	if !mtu.Limited() || !l.relays() {
		return false
	}
	if mtu.Width() == Tiny {
		return true
	}
	busy := s.sender.Unacknowledged() > 0 || s.pacer.Active(l.clock.Wall)
	return s.sender.Waiting() || s.relayed && busy
}

func (l *link) smallOnly() bool { return !l.stream.relayed && l.direct.mtu.Width() != Wide }

// flush sends the reliable frames that the path has room for.
func (l *link) flush() {
	for frame := l.nextFrame(); frame != nil; frame = l.nextFrame() {
		l.transmit(l.stream.relayed, Reliable, frame)
	}
}

func (l *link) nextFrame() []byte {
	s, now := &l.stream, l.clock.Now
	switch {
	case !s.sender.Waiting():
		return nil
	case l.state == linkClosed:
		return s.sender.Next(now) // this is its last chance
	case l.smallOnly():
		return s.sender.NextSmall(now)
	case s.relayed:
		return s.nextWithin(relayRate, now)
	case l.path() == PathTURN:
		return s.nextWithin(turnRate, now)
	}
	return s.sender.Next(now)
}

// bulkRoom returns the size of the largest frame of bulk that may go now, while so many
// links share this machine's uplink. The caller must go on asking while it has bulk.
func (l *link) bulkRoom(shares int) int {
	s := &l.stream
	if l.smallOnly() {
		if s.sender.Waiting() {
			return 0
		}
		return SmallPacket
	}
	room := s.pacer.Room(l.clock.Wall, s.sender.Load(l.clock.Now), shares)
	if ping, due := s.pacer.Ping(l.clock.Wall); due {
		l.frame = ping.Append(l.frame[:0])
		l.transmit(s.relayed, Unreliable, l.frame)
	}
	return room
}

func (l *link) sendBulk(data []byte) {
	l.stream.pacer.Sent(HeadSize + len(data))
	l.send(Reliable, data)
}
