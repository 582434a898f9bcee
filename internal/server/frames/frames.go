// Package frames is what a server knows of a signalling frame without decoding it, and its
// quick way with the commonest ones. Package signal alone defines the format.
package frames

import (
	"bytes"

	"github.com/coopkit/coopkit/signal"
)

// Kind is a frame's first byte. That tells apart the kinds below 24, and no later kind
// starts with one of them.
type Kind byte

// The kinds that a server treats specially.
var (
	Join    = kindOf(signal.Join{})
	Welcome = kindOf(signal.Welcome{})
	Error   = kindOf(signal.Error{})
	Relay   = kindOf(signal.Relay{})
	Packet  = kindOf(signal.Packet{})
	Probe   = kindOf(signal.Probe{})
	pong    = kindOf(signal.Pong{})
)

func kindOf(m signal.Message) Kind { return KindOf(signal.Encode(m)) }

// KindOf returns zero, which is no kind, for an empty frame.
func KindOf(frame []byte) Kind {
	if len(frame) == 0 {
		return 0
	}
	return Kind(frame[0])
}

// Sheddable says that a full queue may drop the frame, since its sender repeats it.
func (k Kind) Sheddable() bool { return k == Relay || k == Packet }

// Routine says that the frame is of the bulk of traffic, which a room does not answer with rosters.
func (k Kind) Routine() bool { return k.Sheddable() || k == pong }

var (
	pongFrame = signal.Encode(signal.Pong{})
	// inputStart is the kind, and the head of a map that lacks Lasting.
	inputStart  = signal.Encode(signal.Packet{})[:2]
	signInStart = signal.Encode(signal.SignIn{})[:2]
	// superseded are the kinds, as they open a frame, of which a reader needs only the latest.
	superseded = [][]byte{
		signal.Encode(signal.Roster{})[:1], signal.Encode(signal.Ping{})[:1], signal.Encode(signal.Probe{})[:1],
		signal.Encode(signal.Progress{})[:2], signal.Encode(signal.Found{})[:2],
		signal.Encode(signal.SignedIn{})[:2], signal.Encode(signal.Notice{})[:2],
	}
)

// Reached is no message. A server hands it to the rooms when a client's WebSocket has answered
// the ping that went with a Probe, which a browser does even for a page that is busy.
var Reached = []byte{0}

// IsPong reports whether a frame is a Pong as [signal.Encode] spells it.
func IsPong(frame []byte) bool { return bytes.Equal(frame, pongFrame) }

// IsSignIn reports whether a frame is of that kind, as [signal.Encode] spells it.
func IsSignIn(frame []byte) bool { return bytes.HasPrefix(frame, signInStart) }

// IsInput reports whether a frame of [signal.Encode]'s is a Packet that is not Lasting.
func IsInput(frame []byte) bool { return bytes.HasPrefix(frame, inputStart) }

// Supersedes returns how the frames start that this one makes needless, or nil if it makes none so.
func Supersedes(frame []byte) (start []byte) {
	for _, kind := range superseded {
		if bytes.HasPrefix(frame, kind) {
			return kind
		}
	}
	return nil
}

// Sound reports whether a message is within the protocol's limits. It asks [signal.Decode], so
// that those stand in one place.
func Sound(m signal.Message) bool {
	_, err := signal.Decode(signal.Encode(m))
	return err == nil
}
