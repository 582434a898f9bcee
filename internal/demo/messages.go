package demo

import "github.com/coopkit/coopkit/rules"

// MaxChat is the most bytes in a line of chat.
const MaxChat = 400

// Chat is a line of it.
type Chat struct {
	Text string
	// Step is the speaker's, or -1 outside a run.
	Step int64
}

// Pointer is where in the arena a player points, in pixels.
type Pointer struct{ X, Y int16 }

// The codecs of the messages, which never reach Step.
var (
	ChatCodec    = rules.CBOR[Chat](MaxChat + 32) // with room for the rest
	PointerCodec = rules.Packed[Pointer]()
)
