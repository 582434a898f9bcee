//go:build !js

package serve

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// moduleWith puts a data section between two others.
func moduleWith(data string) []byte {
	return []byte("\x00asm\x01\x00\x00\x00" + "\x05\x03\x01\x00\x01" + "\x0b" + string(rune(len(data))) + data + "\x00\x02\x01x")
}

func TestNearSegmentsAreJoinedInOrderOfAddress(t *testing.T) {
	const (
		at64   = "\x00\x41\xc0\x00\x0b"
		at68   = "\x00\x41\xc4\x00\x0b"
		at8192 = "\x00\x41\x80\xc0\x00\x0b"
	)
	assert.Equal(t,
		moduleWith("\x02"+at64+"\x05ab\x00\x00c"+at8192+"\x01d"),
		joinSegments(moduleWith("\x03"+at68+"\x01c"+at8192+"\x01d"+at64+"\x02ab")))
}

func TestAnUnusualModuleIsLeftAlone(t *testing.T) {
	const two = "\x02\x00\x41\x01\x0b\x02ab\x00\x41"
	usual := moduleWith(two + "\x05\x0b\x01c")
	for what, wasm := range map[string][]byte{
		"overlapping": moduleWith(two + "\x02\x0b\x01c"),
		"negative":    moduleWith(two + "\x7f\x0b\x01c"),
		"passive":     moduleWith("\x01\x01\x01a"),
		"counted":     append([]byte("\x00asm\x01\x00\x00\x00\x0c\x01\x02"), usual[preambleSize:]...),
		"cut off":     usual[:20],
	} {
		assert.Equal(t, wasm, joinSegments(wasm), what)
	}
	assert.NotEqual(t, usual, joinSegments(usual))
}
