package content

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Error says where content is wrong and why. Every error of this package is an *Error.
type Error struct {
	File string // as it was given; empty when the fault lies with the whole set

	// Line and Column count from 1, and a column counts characters.
	// Both are 0 when the fault has no place in a file's text.
	Line, Column int

	Err error
}

// Error returns "file:line:column: cause", without the parts that are unknown.
func (e *Error) Error() string {
	place := e.File
	if !utf8.ValidString(place) || strings.ContainsFunc(place, func(r rune) bool { return !strconv.IsGraphic(r) }) {
		place = strconv.Quote(place)
	}
	if e.Line > 0 {
		place = strings.TrimPrefix(fmt.Sprintf("%s:%d:%d", place, e.Line, e.Column), ":")
	}
	if place == "" {
		return fmt.Sprint(e.Err)
	}
	return fmt.Sprintf("%s: %v", place, e.Err)
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// errorAfter places a fault just past the given start of a file's text. LF, CRLF and CR each end a line.
func errorAfter(file string, before []byte, cause error) *Error {
	count := func(s string) int { return bytes.Count(before, []byte(s)) }
	lastLine := before[bytes.LastIndexAny(before, "\r\n")+1:]
	return &Error{
		File:   file,
		Line:   1 + count("\n") + count("\r") - count("\r\n"),
		Column: 1 + utf8.RuneCount(lastLine),
		Err:    cause,
	}
}

// excerpt shortens a piece of the input, which may be megabytes long, to fit a message.
func excerpt[Text ~string | ~[]byte](text Text) string {
	const most = 80
	if len(text) <= most {
		return string(text)
	}
	return strings.ToValidUTF8(string(text[:most]), "") + "..."
}
