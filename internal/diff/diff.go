// Package diff says where two saved states differ, without the game's code.
//
// The states may come from anyone. Comparing them takes time and memory in
// proportion to their size, and all that it returns is short and safe to print.
package diff

import (
	"bytes"
	"encoding/hex"
	"strconv"

	"github.com/coopkit/coopkit/internal/state"
)

// Field is one place where two states differ, and what each has there.
type Field struct{ Path, A, B string }

// Saved returns at most limit places where two saved states differ, and whether
// there are more. Unequal states always give one, even if limit is less.
//
// The default Save and CBOR give paths such as Enemies[3].HP, and anything else
// gives byte offsets.
func Saved(a, b []byte, limit int) (fields []Field, more bool) {
	return SavedStart(a, b, len(b), limit)
}

// ReadsStart reports whether the start of a state in this form is enough to name fields.
func ReadsStart(saved []byte) bool { return state.IsSaved(saved) }

// SavedStart is [Saved] for a b that is known only in its first bytes.
func SavedStart(a, b []byte, known, limit int) (fields []Field, more bool) {
	if bytes.Equal(a, b) {
		return nil, false
	}
	c := comparer{differences: differences{limit: max(limit, 1)}}
	if isState(a) && isState(b) {
		c.items(a, b)
	} else {
		_ = state.Compare(a, b, known, c.saved) // what it has found by then still holds
	}
	// One state can be spelled in two ways, which only the bytes show.
	if len(c.fields) == 0 {
		c.offsets(a, b, known)
	}
	return c.fields, c.more || known < len(b)
}

// saved takes a difference in the default Save's form, and reports whether it wants more.
func (c *comparer) saved(d state.Difference) bool {
	c.path = d.Path
	switch {
	case d.Lengths:
		lengthA, _ := open(d.A)
		lengthB, _ := open(d.B)
		c.lengths(lengthA.n, lengthB.n)
	case d.A == nil || d.B == nil:
		c.lone(d.A, d.B)
	case isItem(d.A) && isItem(d.B):
		c.items(d.A, d.B)
	}
	return !c.more
}

// differences collects those found so far, up to a limit.
type differences struct {
	limit  int
	fields []Field
	more   bool
}

// admit is told of a difference, and reports whether there is room for it.
func (f *differences) admit() bool {
	f.more = len(f.fields) >= f.limit
	return !f.more
}

func (f *differences) add(path, a, b string) { f.fields = append(f.fields, Field{path, a, b}) }

// maxRun is the most bytes that one field shows.
const maxRun = 16

// offsets finds the runs of bytes that differ.
func (f *differences) offsets(a, b []byte, known int) {
	if len(a) != len(b) && f.admit() {
		f.add("length", strconv.Itoa(len(a)), strconv.Itoa(len(b)))
	}
	common := min(len(a), known)
	for start := sharedPrefix(a, b); start < common && f.admit(); {
		end := start + 1
		for end < min(common, start+maxRun) && a[end] != b[end] {
			end++
		}
		path := "byte " + strconv.Itoa(start)
		if end-start > 1 {
			path = "bytes " + strconv.Itoa(start) + "-" + strconv.Itoa(end-1)
		}
		f.add(path, hex.EncodeToString(a[start:end]), hex.EncodeToString(b[start:end]))
		start = end + sharedPrefix(a[end:], b[end:])
	}
}

func sharedPrefix(a, b []byte) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
