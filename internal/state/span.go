package state

import (
	"cmp"
	"slices"
)

// span is the memory of a slice or a target, of a type that a pointer could lead into.
type span struct {
	start, size uintptr
	// pointer is the field that led to a target. It is empty for a slice and for the root.
	pointer string
}

// checkSpans refuses a pointer into another value, since loading would part the two.
func checkSpans(spans []span) {
	slices.SortFunc(spans, func(a, b span) int {
		if a.start != b.start {
			return cmp.Compare(a.start, b.start)
		}
		return cmp.Or(cmp.Compare(b.size, a.size), cmp.Compare(a.pointer, b.pointer))
	})
	var end uintptr
	for _, s := range spans {
		if s.start < end && s.pointer != "" {
			fail("%s points into a slice or a struct of the state: keep an index, or hold that value by a pointer too", s.pointer)
		}
		end = max(end, s.start+s.size)
	}
}
