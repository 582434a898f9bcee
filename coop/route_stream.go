package coop

import (
	"time"

	"github.com/coopkit/coopkit/internal/peerlink"
)

// stream is the sending half of a route's reliable channel.
type stream struct {
	sender peerlink.Sender
	pacer  peerlink.Pacer
	// relayed says where its frames go. They may take the relay while the unreliable
	// messages do not.
	relayed bool
	// paidUntil is when the bytes so far will have been earned, on a path with a limit.
	paidUntil time.Duration
}

func (r *route) sendReliably(data []byte) {
	if r.sender.Add(peerlink.KindMessage, data) {
		r.flush()
	} else {
		r.end(errUnacknowledged)
	}
}

func (r *route) tickStream(now time.Duration) {
	r.moveStream(r.onRelay || r.needsDetour())
	if r.relayed {
		r.sender.RewindIfOverdue(now)
	}
	r.flush()
}

// needsDetour reports whether the stream has more to carry than a narrow path does
// in a round trip, which is one packet.
func (r *route) needsDetour() bool {
	if !r.mtu.Limited() || !r.seat.relays(r.to) {
		return false
	}
	if r.mtu.Width() == peerlink.Tiny {
		return true
	}
	busy := r.sender.Unacknowledged() > 0 || r.pacer.Active(r.seat.wallClock())
	return r.sender.Waiting() || r.relayed && busy
}

func (r *route) moveStream(toRelay bool) {
	if r.relayed != toRelay {
		r.relayed = toRelay
		r.restartStream()
	}
}

// restartStream is for a new path, which has none of the frames and another bandwidth.
func (r *route) restartStream() {
	r.sender.Rewind()
	r.pacer = peerlink.Pacer{}
}

func (r *route) smallOnly() bool { return !r.relayed && r.mtu.Width() != peerlink.Wide }

// flush sends the reliable frames that the path has room for.
func (r *route) flush() {
	for frame := r.nextFrame(); frame != nil; frame = r.nextFrame() {
		r.transmit(r.relayed, Reliable, frame)
	}
}

func (r *route) nextFrame() []byte {
	now := r.seat.clock()
	switch {
	case r.closed:
		return r.sender.Next(now) // this is its last chance
	case r.smallOnly():
		return r.sender.NextSmall(now)
	case r.relayed:
		return r.nextWithin(relayRate, now)
	case r.sender.Waiting() && r.path() == PathTURN:
		return r.nextWithin(turnRate, now)
	}
	return r.sender.Next(now)
}

func (s *stream) nextWithin(rate int, now time.Duration) []byte {
	if s.paidUntil-now > rateBurst {
		return nil
	}
	frame := s.sender.Next(now)
	s.paidUntil = max(s.paidUntil, now) + time.Duration(len(frame))*time.Second/time.Duration(rate)
	return frame
}

// bulkRoom returns the size of the largest frame of bulk that may go now, while so many
// links share this machine's uplink. The caller must go on asking while it has bulk.
func (r *route) bulkRoom(shares int) int {
	if r.smallOnly() {
		if r.sender.Waiting() {
			return 0
		}
		return peerlink.SmallPacket
	}
	wall := r.seat.wallClock()
	room := r.pacer.Room(wall, r.sender.Load(r.seat.clock()), shares)
	if ping, due := r.pacer.Ping(wall); due {
		r.frame = ping.Append(r.frame[:0])
		r.transmit(r.relayed, Unreliable, r.frame)
	}
	return room
}

func (r *route) sendBulk(data []byte) {
	r.pacer.Sent(peerlink.HeadSize + len(data))
	r.send(Reliable, data)
}
