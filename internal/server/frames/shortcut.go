package frames

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/coopkit/coopkit/signal"
)

// Nearly every frame is a Relay or a Pong. Those that are spelt as signal.Encode
// spells them are read and written here, with no reflection and one copy.

const (
	majorUint  = 0 << 5
	majorBytes = 2 << 5
	dataKey    = 2
)

// relayStart is the kind, the head of a map of two, and the peer's key.
var relayStart = signal.Encode(signal.Relay{Data: []byte{0}})[:3]

// Decode is [signal.Decode], but a Relay's data may be a part of frame.
func Decode(frame []byte) (signal.Message, error) {
	if IsPong(frame) {
		return signal.Pong{}, nil
	}
	if rest, ok := bytes.CutPrefix(frame, relayStart); ok {
		if peer, rest := cutHead(rest, majorUint); peer != 0 && len(rest) > 0 && rest[0] == dataKey {
			if size, data := cutHead(rest[1:], majorBytes); size != 0 && size == len(data) && size <= signal.MaxRelay {
				return signal.Relay{Peer: signal.MemberID(peer), Data: data}, nil
			}
		}
	}
	return signal.Decode(frame)
}

// cutHead reads a CBOR head whose argument fits 16 bits. Anything else is zero.
func cutHead(b []byte, major byte) (argument int, rest []byte) {
	switch {
	case len(b) < 2 || b[0]&0xe0 != major:
	case b[0] < major+24:
		return int(b[0] - major), b[1:]
	case b[0] == major+24:
		return int(b[1]), b[2:]
	case b[0] == major+25 && len(b) > 2:
		return int(binary.BigEndian.Uint16(b[1:])), b[3:]
	}
	return 0, nil
}

// EncodeRelay is [signal.Encode] of a Relay that has been decoded.
func EncodeRelay(peer signal.MemberID, data []byte) []byte {
	if peer > math.MaxUint16 || len(data) == 0 {
		return signal.Encode(signal.Relay{Peer: peer, Data: data})
	}
	const longestStart = 10
	frame := append(make([]byte, 0, longestStart+len(data)), relayStart...)
	frame = appendHead(frame, majorUint, uint16(peer))
	frame = appendHead(append(frame, dataKey), majorBytes, uint16(len(data)))
	return append(frame, data...)
}

func appendHead(b []byte, major byte, argument uint16) []byte {
	switch {
	case argument < 24:
		return append(b, major+byte(argument))
	case argument <= math.MaxUint8:
		return append(b, major+24, byte(argument))
	}
	return binary.BigEndian.AppendUint16(append(b, major+25), argument)
}
