package signal

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "github.com/coopkit/coopkit/internal/seeded"
)

var typedCodes = []string{
	"ABC234", "abc234", " abc 234\r\n", "ABC-234", "a–b—c−2‑34", "ａｂｃ－２３４", "ＡＢＣー２３４",
	"\uFEFFABC\u200B234", "ABC\u00A0234", `"ABC234"`, "abc234.",
	"http://h/?join=ABC234", "https://h:8080/play/?lang=en&join=abc-234&bot=1#top", "http://h/?join=ABC%20234",
	"http://h/#ABC234", "http://h/#join=ABC234", "http://h/#/room/ABC234", "#ABC234", "/ABC234", "?join=ABC234",
	"http://h/r/ABC234/", "h.example/ABC234?from=chat", "<http://h/?join=ABC234>", "http://h/arenas?join=ABC234",
	"http://h/arenas#ABC234", "come and play: http://h/?join=ABC234",
}

func TestParseCodeReadsWhatPeopleType(t *testing.T) {
	for _, typed := range typedCodes {
		code, err := ParseCode(typed)
		assert.NoError(t, err, "%q", typed)
		assert.Equal(t, Code("ABC234"), code, "%q", typed)
	}
}

func TestParseCodeRefuses(t *testing.T) {
	for _, typed := range []string{
		"", "  ", "ABC23", "ABC2345", "ABC230", "ABC231", "ABCI34", "ABCL34", "ABCO34", "ÄBC234", "ABC\xff234", "ABC\x00234",
		"http://server", "http://server/", "http://h/?join=", "http://h/arenas?join=nope", "http://h/?rejoin=ABC234",
		strings.Repeat(" ", maxTyped) + "ABC234",
	} {
		_, err := ParseCode(typed)
		assert.Equal(t, &Error{Cause: BadCode}, err, "%q", typed)
	}
}

func TestNewCodeFavoursNoSymbol(t *testing.T) {
	const each = 1200
	random := rand.NewChaCha8([32]byte{})
	counts := map[rune]int{}
	for range each * len(codeSymbols) / codeLength {
		code, err := NewCode(random)
		require.NoError(t, err)
		for _, symbol := range code {
			counts[symbol]++
		}
	}
	require.Len(t, counts, len(codeSymbols))
	for symbol, count := range counts {
		assert.InDelta(t, each, count, each/8, "%c", symbol)
	}
}

func TestNewCodeRefusesABrokenSource(t *testing.T) {
	for _, source := range [][]byte{nil, bytes.Repeat([]byte{0xff}, 64)} {
		_, err := NewCode(bytes.NewReader(source))
		assert.Error(t, err)
	}
}

func TestAnyCodeSurvivesTyping(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.StringOfN(rapid.RuneFrom([]rune(codeSymbols)), codeLength, codeLength, -1).Draw(t, "code")
		typed := rapid.SampledFrom([]string{"", "http://h/?join=", "https://h/#", "http://h/r/"}).Draw(t, "link")
		for _, symbol := range want {
			forms := []string{string(symbol), strings.ToLower(string(symbol)), string(symbol - '!' + '！')}
			typed += rapid.SampledFrom(forms).Draw(t, "form")
			typed += rapid.SampledFrom([]string{"", " ", "-", "—", "\u3000"}).Draw(t, "gap")
		}
		code, err := ParseCode(typed)
		require.NoError(t, err)
		assert.Equal(t, Code(want), code)
	})
}

func FuzzParseCode(f *testing.F) {
	for _, typed := range typedCodes {
		f.Add(typed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		code, err := ParseCode(typed)
		if err != nil {
			assert.Equal(t, &Error{Cause: BadCode}, err)
			return
		}
		assert.Regexp(t, `^[A-HJKMNP-Z2-9]{6}$`, string(code))
	})
}
