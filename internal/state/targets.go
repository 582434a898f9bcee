package state

import (
	"math/bits"
	"unsafe"
)

// object is a pointer's target.
type object struct {
	at   unsafe.Pointer
	node *node
}

// objectAt gives all targets of no size one address, since Go may or may not.
func objectAt(p unsafe.Pointer, n *node) object {
	if n.size == 0 {
		p = nothing
	}
	return object{p, n}
}

// targets numbers those that a walk meets, from 0. A Go map would take most of the time of a
// state that is made of pointers.
type targets struct {
	list []object
	// table has the numbers plus one, by the hash of an address. It is at most a quarter full.
	table []uint32
	shift int
}

// reset keeps a table that suited the last walk.
func (t *targets) reset() {
	if len(t.table) > 32*len(t.list) {
		t.table = nil
	}
	clear(t.table)
	clear(t.list)
	t.list = t.list[:0]
}

// number reports whether the target is new.
func (t *targets) number(o object) (n int, isNew bool) {
	if 4*len(t.list) >= len(t.table) {
		t.grow()
	}
	slot := t.find(o)
	if isNew = *slot == 0; isNew {
		t.list = append(t.list, o)
		*slot = uint32(len(t.list))
	}
	return int(*slot) - 1, isNew
}

// find first tries a slot that keeps the neighbours of a page together, for the cache's sake.
func (t *targets) find(o object) *uint32 {
	const golden = 0x9e3779b97f4a7c15
	address := uint64(uintptr(o.at))
	i, stride := address>>13*golden>>t.shift+address>>5&255, address*golden>>t.shift|1
	for ; ; i += stride {
		if slot := &t.table[i&uint64(len(t.table)-1)]; *slot == 0 || t.list[*slot-1] == o {
			return slot
		}
	}
}

//go:noinline
func (t *targets) grow() {
	t.table = make([]uint32, max(8, 2*len(t.table)))
	t.shift = 64 - bits.Len(uint(len(t.table)-1))
	for i, o := range t.list {
		*t.find(o) = uint32(i + 1)
	}
}
