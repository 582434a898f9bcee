package content

import "bytes"

// blankExtensions overwrites comments and trailing commas with spaces, so that offsets stay
// as they were. It leaves what is malformed for the JSON parser to find.
//
// A parser of commented JSON would build a tree many times the size of the text, and recurse
// before the depth had been checked.
func blankExtensions(text []byte) {
	afterValue := false
	comma := -1 // where the last token is, if it is a comma that follows a value
	for at := 0; at < len(text); at++ {
		switch text[at] {
		case ' ', '\t', '\r', '\n':
			continue
		case '/':
			size := commentSize(text[at:])
			if size == 0 {
				return
			}
			for i := range size {
				text[at+i] = ' '
			}
			at += size - 1
			continue
		case ',':
			comma = -1
			if afterValue {
				comma = at
			}
			afterValue = false
			continue
		case ']', '}':
			if comma >= 0 {
				text[comma] = ' '
			}
			afterValue = true
		case '[', '{', ':':
			afterValue = false
		case '"':
			at = closingQuote(text, at)
			afterValue = true
		default:
			afterValue = true
		}
		comma = -1
	}
}

// commentSize measures the comment that starts text. It is 0 if there is none, or it is never closed.
func commentSize(text []byte) int {
	switch {
	case bytes.HasPrefix(text, []byte("//")):
		if end := bytes.IndexAny(text, "\r\n"); end >= 0 {
			return end
		}
		return len(text)
	case bytes.HasPrefix(text, []byte("/*")):
		if end := bytes.Index(text[2:], []byte("*/")); end >= 0 {
			return end + len("/**/")
		}
	}
	return 0
}

// closingQuote finds the end of the string that opens at the given offset, or else of the text.
func closingQuote(text []byte, opening int) int {
	for at := opening + 1; at < len(text); at++ {
		switch text[at] {
		case '"':
			return at
		case '\\':
			at++
		}
	}
	return len(text)
}
