package content

import "github.com/go-json-experiment/json/jsontext"

// Canonical returns the canonical form of one JSON document: that of RFC 8785, except that an
// integer written without a fraction or an exponent stays exact beyond 2^53. The text may be
// UTF-8 or UTF-16, and may hold comments and trailing commas.
//
// The name is used only in errors, and data is not changed.
func Canonical(name string, data []byte) ([]byte, error) {
	if len(data) > MaxBytes {
		return nil, &Error{File: name, Err: errTooLarge}
	}
	text, err := toUTF8(data)
	if err != nil {
		return nil, errorAfter(name, text, err)
	}
	value := jsontext.Value(blankExtensions(text))
	if offset, err := validate(value); err != nil {
		return nil, errorAfter(name, text[:offset], err)
	}
	// Duplicates have been refused already, and looking for them is the costly check.
	if err := value.Canonicalize(jsontext.CanonicalizeRawInts(false), jsontext.AllowDuplicateNames(true)); err != nil {
		return nil, &Error{File: name, Err: err}
	}
	return value, nil
}
