package peerlink

import (
	"slices"
	"time"
)

const (
	// maxUnacknowledged bounds what a sender keeps for a repeat, counting frameCost more a frame.
	maxUnacknowledged = 4 << 20
	frameCost         = 64
	// These bound the wait before the relay's frames go again.
	firstRepeat, longestRepeat = time.Second, 4 * time.Second

	fragmentHead = HeadSize + 4
)

// Sender numbers a link's reliable frames. The relay may drop one, and a path may die with
// some on their way, so it keeps each until it is acknowledged, and starts again from the oldest.
type Sender struct {
	// frames are numbered from first. The first so many are in flight.
	frames   []sentFrame
	first    uint32
	inFlight int
	// kept and flying are the sizes of all frames, and of those in flight.
	kept, flying int
	// Of the first frame's body, fragments have carried so much, and so much has been acknowledged.
	fragmented, fragmentsAcked int

	// movedAt is the last time that an ack became due, or that one came.
	movedAt, patience time.Duration
	rewoundAt         time.Duration
}

type sentFrame struct {
	data   []byte
	sentAt time.Duration
}

// Add queues a frame of [KindMessage] or [KindClose], and reports whether there was room.
func (s *Sender) Add(kind Kind, body []byte) bool {
	data := appendHead(make([]byte, 0, HeadSize+len(body)), kind, s.Added())
	data = append(data, body...)
	s.frames = append(s.frames, sentFrame{data: data})
	s.kept += len(data)
	return s.kept+len(s.frames)*frameCost <= maxUnacknowledged
}

// Added returns the number that the next frame will have.
func (s *Sender) Added() uint32 { return s.first + uint32(len(s.frames)) }

// Awaited returns the number of the first frame that has not been acknowledged.
func (s *Sender) Awaited() uint32 { return s.first }

// Unacknowledged returns the size of the frames that it keeps.
func (s *Sender) Unacknowledged() int { return s.kept }

// Waiting reports whether a frame has yet to be sent.
func (s *Sender) Waiting() bool { return s.inFlight < len(s.frames) }

// Load is what a [Pacer] needs to know of a sender.
type Load struct {
	unacknowledged int
	waiting        bool
	// lag is how long the oldest frame in flight has been so.
	lag time.Duration
}

// Load returns how far the sender is behind.
func (s *Sender) Load(now time.Duration) Load {
	load := Load{unacknowledged: s.kept, waiting: s.Waiting()}
	if s.inFlight > 0 {
		load.lag = now - s.frames[0].sentAt
	}
	return load
}

// Stalled returns how long an ack has been due with none coming.
func (s *Sender) Stalled(now time.Duration) time.Duration {
	if s.idle() {
		return 0
	}
	return now - s.movedAt
}

func (s *Sender) idle() bool { return s.inFlight == 0 && s.fragmented == s.fragmentsAcked }

// Next returns the next frame to send, or nil.
func (s *Sender) Next(now time.Duration) []byte {
	if !s.Waiting() {
		return nil
	}
	if s.idle() {
		s.movedAt = now
	}
	f := &s.frames[s.inFlight]
	f.sentAt = now
	s.inFlight++
	s.flying += len(f.data)
	return f.data
}

// NextSmall is Next for a path that may not take large packets. It keeps all that is
// in flight within one small packet, since WebRTC joins what it repeats.
func (s *Sender) NextSmall(now time.Duration) []byte {
	if !s.Waiting() {
		return nil
	}
	data := s.frames[s.inFlight].data
	if s.flying+s.inFlight*chunkHead+len(data) <= SmallPacket {
		return s.Next(now)
	}
	body := data[HeadSize:]
	if !s.idle() || s.fragmented == len(body) {
		return nil
	}
	from := s.fragmented
	s.fragmented = min(len(body), from+SmallPacket-fragmentHead)
	s.movedAt = now
	fragment := appendHead(make([]byte, 0, SmallPacket), KindFragment, s.first)
	fragment = le.AppendUint16(fragment, uint16(from))
	fragment = le.AppendUint16(fragment, uint16(len(body)))
	return append(fragment, body[from:s.fragmented]...)
}

// Rewind starts again from the oldest frame.
func (s *Sender) Rewind() {
	s.inFlight, s.flying = 0, 0
	s.fragmented = s.fragmentsAcked
}

// RewindIfOverdue is for a path that may lose frames. It waits longer each time.
func (s *Sender) RewindIfOverdue(now time.Duration) {
	if s.Stalled(now) >= firstRepeat+s.patience {
		s.patience = min(longestRepeat-firstRepeat, 2*s.patience+firstRepeat)
		s.Rewind()
	}
}

// Acknowledge takes the other end's word, and ignores what cannot be true.
func (s *Sender) Acknowledge(ack Ack, now time.Duration) {
	done := ack.Next - s.first
	if done > 0 && uint64(done) <= uint64(len(s.frames)) {
		s.release(int(done))
		s.movedAt, s.patience = now, 0
	}
	if offset := int(ack.Offset); s.holdsMoreThan(offset) && ack.Next == s.first && offset > s.fragmentsAcked {
		s.fragmentsAcked, s.fragmented = offset, max(s.fragmented, offset)
		s.movedAt = now
	}
	// The frames that were on their way behind a lost one each tell of the same gap.
	if ack.Gap && now-s.rewoundAt >= firstRepeat {
		s.rewoundAt = now
		s.Rewind()
	}
}

// holdsMoreThan reports whether the first frame has a body of over so many bytes.
func (s *Sender) holdsMoreThan(size int) bool {
	return len(s.frames) > 0 && len(s.frames[0].data)-HeadSize > size
}

func (s *Sender) release(count int) {
	for i, f := range s.frames[:count] {
		s.kept -= len(f.data)
		if i < s.inFlight {
			s.flying -= len(f.data)
		}
	}
	s.frames = slices.Delete(s.frames, 0, count)
	s.first += uint32(count)
	s.inFlight = max(0, s.inFlight-count)
	s.fragmented, s.fragmentsAcked = 0, 0
}
