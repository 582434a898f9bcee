//go:build !js

package serve

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// codeWith is a module of one function without locals.
func codeWith(code string) []byte {
	section := "\x01" + string(rune(1+len(code))) + "\x00" + code
	return []byte("\x00asm\x01\x00\x00\x00" + "\x0a" + string(rune(len(section))) + section + "\x00\x02\x01x")
}

// goFunction is laid out as Go's are, with code at each of three places. The second has the
// numbers 1 and 2, and the third 3.
func goFunction(first, second, third string) string {
	const (
		prologue = "\x23\x00\x21\x01" + "\x02\x40\x03\x40" + "\x02\x40\x02\x40\x02\x40" + "\x20\x00\x0e\x03\x00\x01\x01\x02\x0b"
		epilogue = "\x0b\x00\x0b\x41\x01\x0b"
	)
	return prologue + first + "\x0b" + second + "\x0b" + third + epilogue
}

func jumpTo(place, loop byte) string {
	return string([]byte{opI32Const, place, opLocalSet, 0, opBr, loop})
}

func TestJumpsForwardGoStraightAndExitsReturn(t *testing.T) {
	const call, lookalike = "\x41\x00\x10\x07", "\x44\x41\x03\x21\x00\x0c\x01\x00\x00\x1a"
	inIf := func(code string) string { return "\x20\x01\x04\x40" + code + "\x0b" }
	back := jumpTo(1, 1) + jumpTo(0, 1)
	assert.Equal(t,
		codeWith(goFunction(inIf("\x0c\x02")+"\x0c\x00", call+"\x04\x40\x41\x01\x0f\x0b"+lookalike+back, jumpTo(3, 0))),
		straightenBranches(codeWith(goFunction(inIf(jumpTo(3, 3))+jumpTo(2, 2), call+"\x0d\x02"+lookalike+back, jumpTo(3, 0)))))
}

func TestAnUnusualFunctionIsLeftAlone(t *testing.T) {
	forward := jumpTo(3, 2)
	for what, code := range map[string]string{
		"it reads the place":           goFunction(forward, "", "\x20\x00\x1a"),
		"it goes round without one":    goFunction(forward, "", "\x0c\x00"),
		"it may go round without one":  goFunction(forward, "", "\x20\x01\x0d\x00"),
		"it has a vector instruction":  goFunction(forward, "", "\xfd\x0f"),
		"its place is not in the list": goFunction(jumpTo(9, 2), "", ""),
		"its place is negative":        goFunction(jumpTo(0x7f, 2), "", ""),
		"its exit gives another value": strings.Replace(goFunction("\x20\x01\x0d\x03", "", ""), "\x41\x01\x0b", "\x41\x02\x0b", 1),
		"it is cut off":                goFunction(forward, "", "") + "\x44",
	} {
		assert.Equal(t, codeWith(code), straightenBranches(codeWith(code)), what)
	}
}

func FuzzStraighten(f *testing.F) {
	f.Add([]byte("\x00" + goFunction(jumpTo(3, 2), "\x10\x07\x0d\x02", jumpTo(0, 0))))
	f.Fuzz(func(t *testing.T, body []byte) {
		if straight, ok := straighten(body); ok {
			_, _, readable := readBody(straight)
			assert.True(t, readable)
		}
	})
}
