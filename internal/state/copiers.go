package state

import (
	"slices"
	"sync"
	"unsafe"
)

// maxCopiers is more than the copies that a client takes turns with. Each keeps one state alive.
const maxCopiers = 8

// copiers are those of the latest copies, oldest first.
type copiers struct {
	mu   sync.Mutex
	idle []*copier
}

// take returns the copier whose memory dst holds, or a new one. The address of dst would not
// tell, since a game may swap two states by value.
func (all *copiers) take(l *layout, dst, src unsafe.Pointer) *copier {
	all.mu.Lock()
	defer all.mu.Unlock()
	for i, c := range all.idle {
		if c.made(dst) && !c.made(src) {
			all.idle = slices.Delete(all.idle, i, i+1)
			return c
		}
	}
	return newCopier(l)
}

func (all *copiers) put(c *copier) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if len(all.idle) == maxCopiers {
		all.idle = slices.Delete(all.idle, 0, 1)
	}
	all.idle = append(all.idle, c)
}

// made reports whether a state still has a reference that this copier gave it.
func (c *copier) made(state unsafe.Pointer) bool {
	for i, ref := range c.root.refs {
		if c.given[i] != nil && c.given[i] == reference(ref, state) {
			return true
		}
	}
	return false
}

// reference returns the memory that a place in a state refers to, or nil if that tells nothing.
func reference(ref part, state unsafe.Pointer) unsafe.Pointer {
	p, n := unsafe.Add(state, ref.offset), ref.node
	switch {
	case ref.skipped:
	case n.kind == kindArray:
		return reference(n.elem.refs[0], p)
	case n.kind == kindSlice && (*header)(p).cap == 0:
	case n.kind == kindMap, n.elem != nil && n.elem.size > 0:
		return *(*unsafe.Pointer)(p)
	}
	return nil
}
