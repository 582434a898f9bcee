package state

import (
	"math/bits"
	"reflect"
	"unsafe"
)

// copier makes one copy after another in memory of its own.
//
// It does not write into the slices that it finds in dst. Step may have pointed those at
// each other, or at the content.
type copier struct {
	root  *node
	slabs slabs
	maps  map[mapClass]*mapPool
	depth depth
	// copies has the copy of each target, by its number.
	targets targets
	copies  []unsafe.Pointer
	// field is the one being copied.
	field string
	spans spans
	// given are the root's references in the last copy, by which that copy is known again.
	given []unsafe.Pointer
}

// mapClass is of maps with one type and about one size, since a cleared map keeps its memory.
type mapClass struct{ node, bits int }

type mapPool struct {
	maps []reflect.Value
	used int
}

func newCopier(l *layout) *copier {
	return &copier{root: l.nodes[0], slabs: newSlabs(l), maps: map[mapClass]*mapPool{}}
}

// detachRoot turns dst, which has been assigned src, into a deep copy.
func (c *copier) detachRoot(dst, src unsafe.Pointer) (err error) {
	defer catch(&err)
	c.reset()
	c.targets.number(objectAt(src, c.root))
	c.spans.addTarget(objectAt(src, c.root), "")
	c.copies = append(c.copies[:0], dst)
	for i := 0; i < len(c.copies); i++ { //nolint:intrange // the list grows meanwhile
		c.detach(c.targets.list[i].node, c.copies[i], 1)
	}
	c.spans.check()
	c.targets.reset() // now, so as not to keep the source alive
	c.given = c.given[:0]
	for _, ref := range c.root.refs {
		c.given = append(c.given, reference(ref, dst))
	}
	return nil
}

func (c *copier) reset() {
	c.slabs.reset()
	c.spans = c.spans[:0]
	for _, pool := range c.maps {
		clear(pool.maps[pool.used:])
		pool.maps, pool.used = pool.maps[:pool.used], 0
	}
}

// detach replaces what a row of values refers to with copies.
func (c *copier) detach(n *node, row unsafe.Pointer, count int) {
	if len(n.refs) == 0 || n.size == 0 {
		return
	}
	c.depth.enter()
	for i := range count {
		value := n.at(row, i)
		for j := range n.refs {
			ref := &n.refs[j]
			p := unsafe.Add(value, ref.offset)
			if ref.field != "" {
				c.field = ref.field
			}
			switch inner := ref.node; {
			case ref.skipped:
				setZero(inner.t, p)
			case inner.kind == kindSlice:
				// The commonest case is spelled out, since a call costs much in wasm.
				slice, elem := (*header)(p), inner.elem
				if s := &c.slabs[elem.index]; elem.isLeaf() && slice.len > 0 && s.hasRoom(slice.len) {
					copied := s.cut(slice.len)
					move(copied, slice.data, uintptr(slice.len)*elem.size)
					slice.data, slice.cap = copied, slice.len
				} else if slice.data != nil {
					c.detachSlice(elem, slice)
				}
			case inner.kind == kindPointer:
				c.detachPointer(inner.elem, (*unsafe.Pointer)(p))
			case inner.kind == kindArray:
				c.detach(inner.elem, p, inner.length)
			default:
				c.detachValue(inner, c.slabs.value(inner, p))
			}
		}
	}
	c.depth.leave()
}

func setZero(t reflect.Type, p unsafe.Pointer) {
	if t.Kind() == reflect.Pointer {
		*(*unsafe.Pointer)(p) = nil
	} else {
		reflect.NewAt(t, p).Elem().SetZero()
	}
}

func (c *copier) detachSlice(elem *node, slice *header) {
	switch {
	case slice.len > 0:
		c.spans.addSlice(elem, *slice)
		slice.data = c.slabs[elem.index].clone(slice.data, slice.len)
		slice.cap = slice.len
		if len(elem.refs) > 0 {
			c.detach(elem, slice.data, slice.len)
		}
	case slice.data != nil:
		*slice = header{data: nothing}
	}
}

func (c *copier) detachPointer(elem *node, pointer *unsafe.Pointer) {
	if *pointer == nil {
		return
	}
	original := objectAt(*pointer, elem)
	n, isNew := c.targets.number(original)
	if isNew {
		c.copies = append(c.copies, c.slabs[elem.index].clone(original.at, 1))
		c.spans.addTarget(original, c.field)
	}
	*pointer = c.copies[n]
}

// detachValue serves the kinds that only reflect can reach into.
func (c *copier) detachValue(n *node, v reflect.Value) {
	switch {
	case n.kind.marshaled():
		// A marshaler may return the value's own memory, and an unmarshaler keep what it is given.
		data := append([]byte{}, n.marshal(v)...)
		v.SetZero()
		n.unmarshal(v, data)
	case v.IsNil():
	case n.kind == kindMap:
		v.Set(c.copyMap(n, v))
	default:
		i, p := c.slabs.variant(n, v.Elem())
		if held := n.members[i].node; len(held.refs) > 0 { // what an interface holds cannot change
			c.detach(held, p, 1)
			v.Set(c.slabs.value(held, p))
		}
	}
}

func (c *copier) copyMap(n *node, original reflect.Value) reflect.Value {
	copied := c.emptyMap(n, original.Len())
	key := c.slabs.value(n.key, c.slabs[n.key.index].take(1))
	p := c.slabs[n.elem.index].take(1)
	value := c.slabs.value(n.elem, p)
	for entries := original.MapRange(); entries.Next(); {
		key.SetIterKey(entries)
		value.SetIterValue(entries)
		if len(n.elem.refs) > 0 {
			c.detach(n.elem, p, 1)
		}
		copied.SetMapIndex(key, value)
	}
	return copied
}

func (c *copier) emptyMap(n *node, size int) reflect.Value {
	class := mapClass{n.index, bits.Len(uint(size))}
	pool := c.maps[class]
	if pool == nil {
		pool = &mapPool{}
		c.maps[class] = pool
	}
	if pool.used == len(pool.maps) {
		pool.maps = append(pool.maps, reflect.MakeMapWithSize(n.t, size))
	}
	m := pool.maps[pool.used]
	pool.used++
	m.Clear()
	return m
}
