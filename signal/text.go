package signal

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// CleanName makes a name safe to show among others: valid UTF-8 on one line,
// with no control or direction-changing characters, trimmed, and cut between
// characters to [MaxName] bytes. A name with nothing to see becomes empty.
func CleanName(name string) string {
	return clean(name, MaxName)
}

func clean(s string, limit int) string {
	s = strings.TrimSpace(strings.Map(cleanRune, s))
	if len(s) > limit {
		for !utf8.RuneStart(s[limit]) {
			limit--
		}
		s = strings.TrimSpace(s[:limit])
	}
	if !strings.ContainsFunc(s, visible) {
		return ""
	}
	return s
}

// cleanRune keeps the zero-width joiners, which emoji and some scripts need.
func cleanRune(r rune) rune {
	switch {
	case unicode.IsSpace(r) && !unicode.Is(unicode.Zs, r):
		return ' '
	case r == utf8.RuneError, r == '\uFEFF', unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
		return -1
	}
	return r
}

func visible(r rune) bool {
	return !unicode.In(r, unicode.Z, unicode.Cf, unicode.M, unicode.Other_Default_Ignorable_Code_Point)
}
