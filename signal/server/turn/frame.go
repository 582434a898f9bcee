package turn

import (
	"encoding/binary"
	"errors"
	"io"
)

const (
	// framePrefix is a STUN message's type or a channel's number, and then a length.
	framePrefix = 4
	stunHeader  = 20
)

var errBadFrame = errors.New("the stream holds no STUN or ChannelData message that fits a packet")

// The first two bits of a message tell its kind (RFC 8656, section 12).
func startsSTUN(first byte) bool        { return first>>6 == 0 }
func startsChannelData(first byte) bool { return first>>6 == 1 }

// readFrame reads one message of a stream into packet. pion's own reader would gather
// 64 KiB from a stranger, and recurse once for each segment of it.
func readFrame(stream io.Reader, packet []byte) (int, error) {
	if _, err := io.ReadFull(stream, packet[:framePrefix]); err != nil {
		return 0, err
	}
	size := int(binary.BigEndian.Uint16(packet[2:]))
	switch {
	case startsSTUN(packet[0]):
		size += stunHeader
	case startsChannelData(packet[0]):
		size = framePrefix + (size+3)&^3 // a stream pads it to four bytes
	default:
		return 0, errBadFrame
	}
	if size > len(packet) {
		return 0, errBadFrame
	}
	if _, err := io.ReadFull(stream, packet[framePrefix:size]); err != nil {
		return 0, err
	}
	return size, nil
}
