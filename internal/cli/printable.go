package cli

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable makes other people's text safe to show on one line of a terminal. Control
// characters, line separators, bidirectional overrides and invalid UTF-8 become Go escapes;
// all else, backslashes and quotes included, stays as it is.
func Printable(s string) string {
	var out strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		char := s[:size]
		if !utf8.ValidString(char) || unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			char = strings.Trim(strconv.QuoteToASCII(char), `"`)
		}
		out.WriteString(char)
		s = s[size:]
	}
	return out.String()
}
