//go:build !js

package serve

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// moduleOf holds one function, which has no locals but its parameter.
func moduleOf(code string) []byte {
	section := appendSized([]byte{1}, []byte("\x00"+code))
	return appendSized([]byte("\x00asm\x01\x00\x00\x00\x0a"), section)
}

// resumable lays out three pieces of code as Go does. They are at pc 0 and 1, 2, and 3 and up.
func resumable(first, second, third string) string {
	const (
		head  = "\x02\x40\x03\x40\x02\x40\x02\x40\x02\x40"
		table = "\x20\x00\x0e\x03\x00\x00\x01\x02"
		tail  = "\x0b\x00\x0b\x41\x01\x0b"
	)
	return head + table + "\x0b" + first + "\x0b" + second + "\x0b" + third + tail
}

func jump(pc, distance byte) string {
	return string([]byte{opI32Const, pc, opLocalSet, 0, opBr, distance})
}

func TestBranchesAreShortened(t *testing.T) {
	const (
		call     = "\x10\x07"
		indirect = "\x21\x00\x41\x00\x20\x00\x11\x00\x00"
		returns  = "\x04\x40\x41\x01\x0f\x0b"
	)
	// A constant whose bytes look like a jump.
	float := "\x44" + jump(2, 2) + "\x00\x00"
	for what, c := range map[string]struct{ from, to string }{
		"to the next piece": {resumable(jump(2, 2), "", ""), resumable("\x0c\x00", "", "")},
		"to the default":    {resumable(jump(9, 2), jump(3, 1), ""), resumable("\x0c\x01", "\x0c\x00", "")},
		"out of an if":      {resumable("\x04\x40"+jump(3, 3)+"\x0b", "", ""), resumable("\x04\x40\x0c\x02\x0b", "", "")},
		"after a call":      {resumable(call+"\x0d\x03", "", call+"\x0d\x01"), resumable(call+returns, "", call+returns)},
		"after an indirect": {resumable(indirect+jump(2, 2), "", ""), resumable(indirect+"\x0c\x00", "", "")},
		"after a float":     {resumable(float+jump(2, 2), "", ""), resumable(float+"\x0c\x00", "", "")},
	} {
		assert.Equal(t, moduleOf(c.to), shortenBranches(moduleOf(c.from)), what)
	}
}

func TestOtherBranchesAreLeftAlone(t *testing.T) {
	forward := jump(2, 2)
	for what, code := range map[string]string{
		"backward":               resumable("", jump(2, 1), jump(0, 0)),
		"a computed pc":          resumable("\x20\x01\x21\x00\x0c\x02", "", ""),
		"a negative pc":          resumable(jump(0x7f, 2), "", ""),
		"the pc is read":         resumable(forward, "\x20\x00\x1a", ""),
		"the pc is reused":       resumable(forward, "\x0c\x01", ""),
		"a br_if to the loop":    resumable(forward, "\x21\x00\x0d\x01", ""),
		"a second table":         resumable(forward, "\x0e\x00\x01", ""),
		"a table that leaves":    strings.Replace(resumable(forward, "", ""), "\x00\x01\x02", "\x00\x01\x04", 1),
		"an unknown opcode":      resumable(forward, "\xfd\x00", ""),
		"a block with a result":  resumable(forward, "\x02\x7f\x00\x0b", ""),
		"a br_if to inner block": resumable("\x0d\x01", "", ""),
		"another result":         strings.Replace(resumable("\x0d\x03", "", ""), "\x41\x01", "\x41\x02", 1),
		"cut off":                resumable(forward, "", "")[:28],
		"empty":                  "\x0b",
	} {
		assert.Equal(t, moduleOf(code), shortenBranches(moduleOf(code)), what)
	}
}
