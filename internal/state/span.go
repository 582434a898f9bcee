package state

import "sort"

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

func (all *spans) Len() int      { return len(*all) }
func (all *spans) Swap(i, j int) { (*all)[i], (*all)[j] = (*all)[j], (*all)[i] }

func (all *spans) Less(i, j int) bool {
	switch a, b := &(*all)[i], &(*all)[j]; {
	case a.start != b.start:
		return a.start < b.start
	case a.size != b.size:
		return a.size > b.size
	default:
		return a.pointer < b.pointer
	}
}

// check refuses a pointer into another value, since a copy or a load would part the two.
func (all *spans) check() {
	sort.Sort(all)
	var end uintptr
	for _, s := range *all {
		if s.start < end && s.pointer != "" {
			fail("%s points into a slice or a struct of the state: keep an index, or hold that value by a pointer too", s.pointer)
		}
		end = max(end, s.start+s.size)
	}
}
