package state

import (
	"reflect"
	"unsafe"
)

// header is a slice of any type.
type header struct {
	data     unsafe.Pointer
	len, cap int
}

// nothing is where an empty slice that is not nil points.
var nothing = unsafe.Pointer(new(int64))

func bytesAt(p unsafe.Pointer, size uintptr) []byte { return unsafe.Slice((*byte)(p), size) }

// window shows reflect a row of values at any address. It allocates nothing, as reflect.SliceAt would.
type window struct {
	slice  reflect.Value
	header *header
}

func newWindow(t reflect.Type) window {
	p := reflect.New(reflect.SliceOf(t))
	return window{p.Elem(), (*header)(p.UnsafePointer())}
}

// row is valid until the window's next use.
func (w window) row(p unsafe.Pointer, count int) reflect.Value {
	*w.header = header{p, count, count}
	return w.slice
}

// slab hands out memory for values of one type, and takes it all back at once.
type slab struct {
	node     *node
	to, from window
	// chunk has room for size values, of which some are used.
	chunk      unsafe.Pointer
	size, used int
	// taken counts the values since the reset, in earlier chunks too.
	taken int
}

// slabs has one for each node of a layout.
type slabs []slab

func newSlabs(l *layout) slabs {
	all := make(slabs, len(l.nodes))
	for i, n := range l.nodes {
		all[i] = slab{node: n, to: newWindow(n.t), from: newWindow(n.t)}
	}
	return all
}

// value returns the value of a type at an address.
func (all slabs) value(n *node, p unsafe.Pointer) reflect.Value {
	return all[n.index].to.row(p, 1).Index(0)
}

// reset sizes each slab by its last use, so that the same use again allocates nothing.
func (all slabs) reset() {
	for i := range all {
		s := &all[i]
		if s.taken > s.size || s.taken < s.size/4 {
			s.allocate(s.taken + s.taken/4)
		}
		s.used, s.taken = 0, 0
	}
}

//go:noinline
func (s *slab) allocate(size int) {
	s.chunk = reflect.MakeSlice(s.to.slice.Type(), size, size).UnsafePointer()
	s.size, s.used = size, 0
}

// take returns a row of values, which may hold anything.
func (s *slab) take(count int) unsafe.Pointer {
	if count == 0 {
		return nothing // and not the end of a full chunk, which the collector takes for the next object
	}
	if !s.hasRoom(count) {
		s.allocate(max(count, s.taken/2))
	}
	return s.cut(count)
}

func (s *slab) hasRoom(count int) bool { return count <= s.size-s.used }

func (s *slab) cut(count int) unsafe.Pointer {
	p := s.node.at(s.chunk, s.used)
	s.used += count
	s.taken += count
	return p
}

// clone returns a shallow copy of a row.
func (s *slab) clone(row unsafe.Pointer, count int) unsafe.Pointer {
	p := s.take(count)
	if s.node.plain {
		move(p, row, uintptr(count)*s.node.size)
	} else {
		reflect.Copy(s.to.row(p, count), s.from.row(row, count)) // the collector must see pointers move
	}
	return p
}

// variant returns the number of the type in an interface that is not nil, and its value in new memory.
func (all slabs) variant(n *node, held reflect.Value) (int, unsafe.Pointer) {
	for i, m := range n.members {
		if m.node.t == held.Type() {
			p := all[m.node.index].take(1)
			all.value(m.node, p).Set(held)
			return i, p
		}
	}
	fail("an interface %v holds a %v, which State.Types does not list", n.t, held.Type())
	return 0, nil
}
