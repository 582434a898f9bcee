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

// take returns the copier whose memory dst holds, or else one whose memory nobody holds. The address
// of dst would not tell, since a game may swap two states by value.
func (all *copiers) take(l *layout, dst, src unsafe.Pointer) *copier {
	all.mu.Lock()
	defer all.mu.Unlock()
	i := slices.IndexFunc(all.idle, func(c *copier) bool { return c.made(dst) && !c.made(src) })
	if i < 0 {
		i = slices.IndexFunc(all.idle, (*copier).lentNothing)
	}
	if i < 0 {
		return newCopier(l)
	}
	c := all.idle[i]
	all.idle = slices.Delete(all.idle, i, i+1)
	return c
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

// lentNothing holds after the copy of a state that refers to nothing, which made cannot know again.
func (c *copier) lentNothing() bool {
	for i := range c.slabs {
		if c.slabs[i].taken > 0 {
			return false
		}
	}
	return true // a map takes its key from a slab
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
