package content

import (
	"bytes"
	"errors"

	"github.com/go-json-experiment/json/jsontext"
)

var errZeroByte = errors.New("the text is UTF-16 with no byte-order mark, UTF-32 or binary: save the file as UTF-8")

// Canonical returns the canonical form of one JSON document: that of RFC 8785, except that an
// integer written without a fraction or an exponent stays exact beyond 2^53. The text may be
// UTF-8, or UTF-16 with a byte-order mark, and may hold comments and trailing commas.
//
// The name is used only in errors, and data is not changed.
func Canonical(name string, data []byte) ([]byte, error) {
	if len(data) > MaxBytes {
		return nil, &Error{File: name, Err: errTooLarge}
	}
	text, offset, err := toUTF8(data)
	if bytes.IndexByte(text[:min(2, len(text))], 0) >= 0 { // the parser's own error would not name the cause
		return nil, errorAfter(name, nil, errZeroByte)
	}
	if err != nil {
		return nil, errorAfter(name, text[:offset], err)
	}
	blankExtensions(text)
	if offset, err := validate(text); err != nil {
		text, _, _ = toUTF8(data) // with its comments again, whose lines count
		return nil, errorAfter(name, text[:offset], err)
	}
	value := jsontext.Value(text)
	// Duplicates have been refused already, and looking for them is the costly check.
	if err := value.Canonicalize(jsontext.CanonicalizeRawInts(false), jsontext.AllowDuplicateNames(true)); err != nil {
		return nil, &Error{File: name, Err: err}
	}
	return value, nil
}
