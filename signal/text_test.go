package signal

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"
)

func TestCleanName(t *testing.T) {
	for name, want := range map[string]string{
		"  Ann  ":                      "Ann",
		"Ann\nLee":                     "Ann Lee",
		"A\x00n\x1b\u009bn":            "Ann",
		"\u202Ennа\u2066":              "nnа",
		"A\xffnn":                      "Ann",
		"<b>Zoë</b>":                   "<b>Zoë</b>",
		"👩\u200D🚀":                     "👩\u200D🚀",
		"\u200B \u3164":                "",
		strings.Repeat("界", 30):        strings.Repeat("界", 21),
		strings.Repeat("a", 63) + " b": strings.Repeat("a", 63),
	} {
		assert.Equal(t, want, CleanName(name), "%q", name)
	}
}

func TestAnyNameComesOutClean(t *testing.T) {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"\xff", "\xe2\x80", " ", "\u202E", "\u200B", "\n"}))
	rapid.Check(t, func(t *rapid.T) {
		name := CleanName(strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), ""))
		assert.LessOrEqual(t, len(name), MaxName)
		assert.True(t, utf8.ValidString(name))
		assert.False(t, strings.ContainsFunc(name, func(r rune) bool {
			return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
		}))
		assert.Equal(t, strings.TrimSpace(name), name)
		assert.Equal(t, name, CleanName(name))
	})
}

func TestErrorText(t *testing.T) {
	assert.EqualError(t, &Error{Cause: Full}, "the room is full")
	assert.EqualError(t, &Error{Cause: Removed, Text: "too slow"}, "too slow")
	assert.EqualError(t, &Error{Cause: "new\n"}, `the server closed the connection: "new\n"`)
}
