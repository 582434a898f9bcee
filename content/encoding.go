package content

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"
)

const byteOrderMark = "\uFEFF"

var (
	errUTF32         = errors.New("the text is UTF-32 or binary: save the file as UTF-8")
	errUTF16Cut      = errors.New("invalid UTF-16: the file ends in the middle of a character")
	errUTF16Unpaired = errors.New("invalid UTF-16: half of a surrogate pair")
)

// toUTF8 returns data as UTF-8 with no byte-order mark, sharing its memory if it can.
// With an error it returns the text that precedes the fault.
func toUTF8(data []byte) (text []byte, err error) {
	startsWith := func(prefix string) bool { return bytes.HasPrefix(data, []byte(prefix)) }
	zeroAt := func(i int) bool { return i < len(data) && data[i] == 0 }

	// JSON starts with an ASCII character, so zero bytes give away an encoding that has no mark.
	switch {
	case zeroAt(0) && zeroAt(1), zeroAt(2) && zeroAt(3) && (zeroAt(1) || startsWith("\xFF\xFE")):
		return nil, errUTF32
	case startsWith("\xFE\xFF"), zeroAt(0):
		text, err = fromUTF16(data, binary.BigEndian)
	case startsWith("\xFF\xFE"), zeroAt(1):
		text, err = fromUTF16(data, binary.LittleEndian)
	default:
		text, err = validUTF8(data)
	}
	return bytes.TrimLeft(text, byteOrderMark), err // a second tool may have added a second mark
}

func validUTF8(data []byte) ([]byte, error) {
	if utf8.Valid(data) {
		return data, nil
	}
	for at := 0; ; {
		r, size := utf8.DecodeRune(data[at:])
		if r == utf8.RuneError && size == 1 {
			return data[:at], fmt.Errorf("invalid UTF-8 (byte 0x%02X): save the file as UTF-8", data[at])
		}
		at += size
	}
}

// fromUTF16 is strict. The usual decoders replace what is broken with U+FFFD, which would
// hide the damage.
func fromUTF16(data []byte, order binary.ByteOrder) ([]byte, error) {
	text := make([]byte, 0, len(data)/2+len(byteOrderMark))
	for ; len(data) >= 2; data = data[2:] {
		r := rune(order.Uint16(data))
		if utf16.IsSurrogate(r) {
			if data = data[2:]; len(data) < 2 {
				return text, errUTF16Cut
			}
			if r = utf16.DecodeRune(r, rune(order.Uint16(data))); r == utf8.RuneError {
				return text, errUTF16Unpaired
			}
		}
		text = utf8.AppendRune(text, r)
	}
	if len(data) > 0 {
		return text, errUTF16Cut
	}
	return text, nil
}
