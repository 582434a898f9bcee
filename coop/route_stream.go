package coop

import (
	"encoding/binary"
	"errors"
	"slices"
	"time"
)

const (
	// maxUnacknowledged bounds what a route keeps for a repeat, counting frameCost
	// more a frame.
	maxUnacknowledged = 4 << 20
	frameCost         = 64
	// worthAcknowledging spares a direct path, which needs no repeats, most statuses.
	worthAcknowledging = 1 << 10
	// These bound the wait before the relay's frames go again.
	firstRepeat, longestRepeat = time.Second, 4 * time.Second
)

var errUnacknowledged = errors.New("too many reliable messages are unacknowledged")

// stream numbers a route's reliable frames. The relay may drop one, and a path may
// die with some on their way, so the sender keeps each until it is acknowledged and
// then starts again from the oldest. The receiver takes only the next.
type stream struct {
	// frames are numbered from first. The first so many are on their way.
	frames   [][]byte
	first    uint32
	underway int
	cost     int
	// movedAt is the last time that an answer became due, or that one came.
	movedAt, patience time.Duration
	rewoundAt         time.Duration

	next uint32
	// unreported is the cost of what has come since the last status.
	unreported int
	// urgent asks for a status at once, and gap for one that asks for a repeat.
	urgent, gap bool
}

// add reports whether there was room.
func (s *stream) add(kind byte, data []byte) bool {
	frame := append(make([]byte, 0, frameHead+len(data)), kind)
	frame = append(binary.LittleEndian.AppendUint32(frame, s.first+uint32(len(s.frames))), data...)
	s.frames, s.cost = append(s.frames, frame), s.cost+len(frame)+frameCost
	return s.cost <= maxUnacknowledged
}

// peek returns the next frame to send, or nil.
func (s *stream) peek() []byte {
	if s.underway == len(s.frames) {
		return nil
	}
	return s.frames[s.underway]
}

func (s *stream) sent(now time.Duration) {
	if s.underway == 0 {
		s.movedAt = now
	}
	s.underway++
}

func (s *stream) rewind() { s.underway = 0 }

func (s *stream) repeatIfOverdue(now time.Duration) {
	if s.underway > 0 && now-s.movedAt >= firstRepeat+s.patience {
		s.patience = min(longestRepeat-firstRepeat, 2*s.patience+firstRepeat)
		s.rewind()
	}
}

func (s *stream) acknowledge(next uint32, gap bool, now time.Duration) {
	if done := next - s.first; done > 0 && uint64(done) <= uint64(len(s.frames)) {
		for _, frame := range s.frames[:done] {
			s.cost -= len(frame) + frameCost
		}
		s.frames, s.first, s.underway = slices.Delete(s.frames, 0, int(done)), next, max(0, s.underway-int(done))
		s.movedAt, s.patience = now, 0
	}
	// The frames that were on their way behind a lost one each tell of the same gap.
	if gap && now-s.rewoundAt >= firstRepeat {
		s.rewoundAt = now
		s.rewind()
	}
}

// accept reports whether a frame is the next.
func (s *stream) accept(number uint32, size int, byRelay bool) bool {
	s.unreported += size + frameCost
	s.urgent = s.urgent || byRelay || s.unreported >= worthAcknowledging
	if number != s.next {
		s.gap = s.gap || number > s.next
		return false
	}
	s.next, s.gap = s.next+1, false
	return true
}

// report returns what a status says.
func (s *stream) report() (next uint32, gap bool) {
	next, gap = s.next, s.gap
	s.unreported, s.urgent, s.gap = 0, false, false
	return next, gap
}
