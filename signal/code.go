package signal

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"unicode"
)

// Code names a room within a game: 6 capitals and digits, without the
// look-alikes I, L, O, 0 and 1.
type Code string

const (
	codeSymbols = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
	codeLength  = 6
	maxTyped    = 2 << 10
)

// NewCode draws a code from random, each as likely as any other.
func NewCode(random io.Reader) (Code, error) {
	// Five bits that name no symbol are skipped, since wrapping would bias.
	var pool [32]byte
	if _, err := io.ReadFull(random, pool[:]); err != nil {
		return "", fmt.Errorf("drawing a room code: %w", err)
	}
	code := make([]byte, 0, codeLength)
	for _, b := range pool {
		if i := int(b & 31); i < len(codeSymbols) {
			code = append(code, codeSymbols[i])
		}
		if len(code) == codeLength {
			return Code(code), nil
		}
	}
	return "", errors.New("drawing a room code: the source is not random")
}

// ParseCode reads a code as people type it: in any case, with spaces or dashes,
// in full-width forms, or within an invite link as "?join=CODE", "#CODE" or
// "/CODE". Its error is an [*Error] with [BadCode].
func ParseCode(typed string) (Code, error) {
	if len(typed) <= maxTyped {
		// Chat programs wrap links in brackets, and sentences end in a stop.
		text := strings.Trim(strings.Map(foldTyped, typed), `"'<>()[].,;!“”‘’«»「」。`)
		for _, part := range codePlaces(text) {
			if unescaped, err := url.QueryUnescape(part); err == nil {
				part = strings.Map(foldTyped, unescaped)
			}
			if code := Code(part); code.valid() {
				return code, nil
			}
		}
	}
	return "", &Error{Cause: BadCode}
}

func (c Code) valid() bool {
	return len(c) == codeLength && strings.Trim(string(c), codeSymbols) == ""
}

// foldTyped gives ASCII capitals and drops separators.
func foldTyped(r rune) rune {
	if '！' <= r && r <= '～' {
		r -= '！' - '!'
	}
	switch {
	case 'a' <= r && r <= 'z':
		return r - 'a' + 'A'
	case unicode.In(r, unicode.White_Space, unicode.Dash, unicode.Cf):
		return -1
	case r == 'ー', r == 'ｰ': // what a Japanese keyboard's dash key types
		return -1
	}
	return r
}

// codePlaces returns the parts of folded text that may be its code, the
// likeliest first. Text that is no link is its own last path segment.
func codePlaces(text string) []string {
	for _, key := range []string{"?JOIN=", "&JOIN=", "#JOIN="} {
		if _, value, ok := strings.Cut(text, key); ok {
			value, _, _ = strings.Cut(value, "&")
			value, _, _ = strings.Cut(value, "#")
			return []string{value}
		}
	}
	path, fragment, _ := strings.Cut(text, "#")
	path, _, _ = strings.Cut(path, "?")
	if _, rest, ok := strings.Cut(path, "://"); ok {
		_, path, _ = strings.Cut(rest, "/") // a host named "server" is no code
	}
	return []string{lastSegment(fragment), lastSegment(path)}
}

func lastSegment(path string) string {
	path = strings.TrimRight(path, "/")
	return path[strings.LastIndexByte(path, '/')+1:]
}
