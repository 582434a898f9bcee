package peerlink

import (
	"encoding/binary"
	"time"
)

// Kind is a frame's first byte. Any lower byte starts an unreliable message, which goes as it is.
type Kind byte

// The kinds of frame.
const (
	KindMessage Kind = 0xf0 + iota
	KindClose
	KindStatus
	KindFragment
	KindPing
	KindPong
)

// HeadSize is the size of a frame's kind and number.
const HeadSize = 5

var le = binary.LittleEndian

// IsFrame tells a frame from an unreliable message.
func IsFrame(data []byte) bool { return len(data) > 0 && Kind(data[0]) >= KindMessage }

// Frame is a frame that has been read. Its kind says which method reads its body.
type Frame struct {
	Kind   Kind
	Number uint32
	Body   []byte
}

// leastBody is the size of each kind's fixed fields.
var leastBody = [...]int{
	KindStatus - KindMessage:   5,
	KindFragment - KindMessage: 4,
	KindPing - KindMessage:     4,
	KindPong - KindMessage:     9,
}

// Parse refuses a frame that is cut short, or of an unknown kind.
func Parse(data []byte) (f Frame, ok bool) {
	if len(data) < HeadSize || !IsFrame(data) {
		return Frame{}, false
	}
	f = Frame{Kind: Kind(data[0]), Number: le.Uint32(data[1:]), Body: data[HeadSize:]}
	return f, f.Kind <= KindPong && len(f.Body) >= leastBody[f.Kind-KindMessage]
}

func appendHead(dst []byte, kind Kind, number uint32) []byte {
	return le.AppendUint32(append(dst, byte(kind)), number)
}

// Ack says how far a [Receiver] has come.
type Ack struct {
	// Next is the number of the awaited frame, of whose body Offset bytes have come in fragments.
	Next   uint32
	Offset uint16
	// Gap says that a later frame has come.
	Gap bool
}

// Status is one end's account of the link. Only the one with the highest Serial counts.
type Status struct {
	Serial uint32
	Ack    Ack
	// Hears says that WebRTC reaches its sender, and Asks that the sender wants one back.
	Hears, Asks bool
}

const (
	flagHears = 1 << iota
	flagAsks
	flagGap
)

func flagIf(set bool, flag byte) byte {
	if set {
		return flag
	}
	return 0
}

// Append adds the status as a frame.
func (s Status) Append(dst []byte) []byte {
	dst = appendHead(dst, KindStatus, s.Serial)
	dst = le.AppendUint32(dst, s.Ack.Next)
	dst = append(dst, flagIf(s.Hears, flagHears)|flagIf(s.Asks, flagAsks)|flagIf(s.Ack.Gap, flagGap))
	if s.Ack.Offset > 0 {
		dst = le.AppendUint16(dst, s.Ack.Offset)
	}
	return dst
}

// Status reads a frame of [KindStatus].
func (f Frame) Status() Status {
	flags, offset := f.Body[4], f.Body[5:]
	s := Status{
		Serial: f.Number,
		Ack:    Ack{Next: le.Uint32(f.Body), Gap: flags&flagGap != 0},
		Hears:  flags&flagHears != 0,
		Asks:   flags&flagAsks != 0,
	}
	if len(offset) >= 2 {
		s.Ack.Offset = le.Uint16(offset)
	}
	return s
}

// stamp is a clock's reading in microseconds. It wraps around, so only differences mean anything.
type stamp uint32

func stampOf(t time.Duration) stamp { return stamp(t.Microseconds()) }

func (s stamp) since(earlier stamp) time.Duration {
	return time.Duration(int32(s-earlier)) * time.Microsecond
}

// Ping asks for a [Pong] at once.
type Ping struct {
	sentAt stamp
	// sent counts the bytes of bulk that went before it.
	sent uint32
}

// Append adds the ping as a frame.
func (p Ping) Append(dst []byte) []byte {
	return le.AppendUint32(appendHead(dst, KindPing, uint32(p.sentAt)), p.sent)
}

// AppendProbe adds a ping that is padded to fill WebRTC's largest packet.
func AppendProbe(dst []byte) []byte {
	return append(appendHead(dst, KindPing, 0), make([]byte, probeSize-HeadSize)...)
}

// AppendControl adds the small ping that follows a probe. It is a byte longer than any other.
func AppendControl(dst []byte) []byte {
	return append(appendHead(dst, KindPing, 0), make([]byte, pingSize+1-HeadSize)...)
}

const pingSize = HeadSize + 4

// Purpose is what a ping was sent for, which its size tells.
type Purpose byte

// The purposes.
const (
	ForPacing Purpose = iota
	ForProbe
	ForControl
)

// Pong gives a [Ping] back, with the time of its arrival on the other end's clock.
type Pong struct {
	Ping
	arrivedAt stamp
	Purpose   Purpose
}

// AppendPong adds the answer to a frame of [KindPing].
func (f Frame) AppendPong(dst []byte, now time.Duration) []byte {
	purpose := ForPacing
	switch size := HeadSize + len(f.Body); {
	case size >= probeSize:
		purpose = ForProbe
	case size > pingSize:
		purpose = ForControl
	}
	dst = append(appendHead(dst, KindPong, f.Number), f.Body[:4]...)
	dst = le.AppendUint32(dst, uint32(stampOf(now)))
	return append(dst, byte(purpose))
}

// Pong reads a frame of [KindPong].
func (f Frame) Pong() Pong {
	ping := Ping{sentAt: stamp(f.Number), sent: le.Uint32(f.Body)}
	return Pong{Ping: ping, arrivedAt: stamp(le.Uint32(f.Body[4:])), Purpose: Purpose(f.Body[8])}
}
