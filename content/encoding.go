package content

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const byteOrderMark, replacement = "\uFEFF", "\uFFFD"

var errBadUTF16 = errors.New("invalid UTF-16 (half of a character or of a surrogate pair): save the file as UTF-8")

// toUTF8 returns a copy of data as UTF-8 with no byte-order mark. Only a mark makes data UTF-16.
// With an error it still returns all of the text, and the offset of the first fault in it.
func toUTF8(data []byte) (text []byte, offset int, err error) {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	text = bytes.TrimLeft(decoded, byteOrderMark) // a second tool may have added a second mark
	valid, err := checkDecoded(data, decoded)
	return text, valid - (len(decoded) - len(text)), err
}

// checkDecoded measures the valid start of the decoded text. The library reports no fault: it
// lets bad UTF-8 through, and turns bad UTF-16 into U+FFFD, which a sound file may hold too.
func checkDecoded(data, text []byte) (valid int, err error) {
	if utf8.Valid(text) && !bytes.Contains(text, []byte(replacement)) {
		return len(text), nil
	}
	wasUTF16 := !bytes.HasSuffix(data, text)
	source := 2 // where r is in UTF-16 data, after the mark
	for at, r := range string(text) {
		switch {
		case r != utf8.RuneError:
		case !bytes.HasPrefix(text[at:], []byte(replacement)):
			return at, fmt.Errorf("invalid UTF-8 (byte 0x%02X): save the file as UTF-8", text[at])
		case wasUTF16 && !startsWithReplacement(data[source:]):
			return at, errBadUTF16
		}
		source += 2 * utf16.RuneLen(r)
	}
	return len(text), nil
}

func startsWithReplacement(units []byte) bool {
	return bytes.HasPrefix(units, []byte("\xFD\xFF")) || bytes.HasPrefix(units, []byte("\xFF\xFD"))
}
