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

// spans are those that a walk has met.
type spans []span

func (all *spans) addSlice(elem *node, slice header) {
	if elem.target || elem.host {
		*all = append(*all, span{start: uintptr(slice.data), size: uintptr(slice.len) * elem.size})
	}
}

func (all *spans) addTarget(o object, pointer string) {
	if o.node.inline || o.node.host {
		*all = append(*all, span{uintptr(o.at), o.node.size, pointer})
	}
}

// check refuses a pointer into another value, since a copy or a load would part the two.
func (all *spans) check() {
	slices.SortFunc(*all, func(a, b span) int {
		if a.start != b.start {
			return cmp.Compare(a.start, b.start)
		}
		return cmp.Or(cmp.Compare(b.size, a.size), cmp.Compare(a.pointer, b.pointer))
	})
	var end uintptr
	for _, s := range *all {
		if s.start < end && s.pointer != "" {
			fail("%s points into a slice or a struct of the state: keep an index, or hold that value by a pointer too", s.pointer)
		}
		end = max(end, s.start+s.size)
	}
}
