package state

import (
	"bytes"
	"math"
	"reflect"
	"unsafe"
)

// A state may take minBudget bytes of memory, and for each saved byte slack times what a
// byte of this build's own saves can stand for. The slack is for fields that have been added.
const (
	minBudget = 16 << 20
	slack     = 4
)

// decoder fills this build's types from a saved state.
type decoder struct {
	reader
	binder binder
	slabs  slabs
	// made has the memory of each target, once a pointer or its own turn has asked for it.
	made   []unsafe.Pointer
	budget uint64
}

func decode(l *layout, saved []byte, root unsafe.Pointer) (err error) {
	defer catch(&err)
	d := decoder{slabs: newSlabs(l), made: []unsafe.Pointer{root}}
	d.data, d.budget = saved, minBudget+slack*l.growth*uint64(len(saved))
	d.depth = -maxNesting // it enters rows of bools, which Save writes in one piece
	d.binder = binder{bound: map[shapeAndNode]*binding{}, targets: map[*shape]*binding{}}
	state, name := &d.head()[0], nameOf(l.nodes[0].t)
	d.binder.addTarget(d.binder.bind(state, l.nodes[0], name), name)
	d.targets = []*shape{state}
	for i := 0; i < len(d.targets); i++ { //nolint:intrange // the list grows meanwhile
		s := d.targets[i]
		if b := d.binder.targets[s]; b != nil {
			d.row(b, d.target(i, b.node), 1)
		} else {
			d.skip(s)
		}
	}
	d.end()
	return nil
}

func (d *decoder) charge(n *node, count int) {
	size := uint64(count) * uint64(n.size)
	if size > d.budget {
		fail("the saved state asks for more memory than its size can account for")
	}
	d.budget -= size
}

// allocate returns zero values. Those without references are cut from shared chunks, which is
// quicker. The others are not, or one that lives would keep alive all that its neighbours lead to.
func (d *decoder) allocate(n *node, count int) unsafe.Pointer {
	d.charge(n, count)
	s := &d.slabs[n.index]
	switch {
	case count == 0 || n.size == 0:
		return nothing
	case len(n.refs) == 0:
		return s.take(count)
	case count == 1:
		return reflect.New(n.t).UnsafePointer()
	}
	return reflect.MakeSlice(s.to.slice.Type(), count, count).UnsafePointer()
}

func (d *decoder) target(i int, n *node) unsafe.Pointer {
	for len(d.made) <= i {
		d.made = append(d.made, nil)
	}
	if d.made[i] == nil {
		d.made[i] = d.allocate(n, 1)
	}
	return d.made[i]
}

func (d *decoder) row(b *binding, row unsafe.Pointer, count int) {
	switch {
	case b.shape.least == 0:
	case b.verbatim:
		size := uintptr(count) * b.node.size
		copy(bytesAt(row, size), d.take(int(size)))
	case b.exact && b.node.packed > 0 && count > 1:
		scatter(d.exactRow(b, count), b.node, row, count)
	default:
		d.depth.enter()
		for i := range count {
			d.value(b, b.node.at(row, i))
		}
		d.depth.leave()
	}
}

func (d *decoder) exactRow(b *binding, count int) []byte {
	size := int(b.node.packed)
	saved := d.take(count * size)
	for _, offset := range b.bools {
		for i := offset; i < len(saved); i += size {
			if saved[i] > 1 {
				damaged()
			}
		}
	}
	return saved
}

func (d *decoder) value(b *binding, p unsafe.Pointer) {
	if b.verbatim {
		copy(bytesAt(p, b.node.size), d.take(int(b.node.size)))
		return
	}
	switch n := b.node; n.kind {
	case kindStruct:
		d.fields(b, p)
	case kindArray:
		d.row(b.elem, p, n.length)
	case kindSlice:
		if length := d.length(b.elem.shape.least); length >= 0 {
			row := d.allocate(n.elem, length)
			*(*header)(p) = header{row, length, length}
			d.row(b.elem, row, length)
		}
	case kindPointer:
		if i := d.pointer(b.shape); i >= 0 {
			*(*unsafe.Pointer)(p) = d.target(i, n.elem)
		}
	case kindString:
		*(*string)(p) = string(d.sized())
	case kindMap:
		d.entries(b, d.slabs.value(n, p))
	case kindInterface:
		d.held(b, d.slabs.value(n, p))
	case kindCBOR, kindBinary, kindText:
		v := d.slabs.value(n, p)
		v.SetZero()
		n.unmarshal(v, bytes.Clone(d.sized()))
	default:
		store(n, p, d.number(n.kind))
	}
}

func (d *decoder) fields(b *binding, p unsafe.Pointer) {
	for _, m := range b.members {
		if m.node == nil {
			d.skip(m.shape)
		} else {
			d.value(m.binding, unsafe.Add(p, m.offset))
		}
	}
}

func store(n *node, p unsafe.Pointer, bits uint64) {
	switch n.size {
	case 1:
		*(*uint8)(p) = uint8(bits)
	case 2:
		*(*uint16)(p) = uint16(bits)
	case 4:
		fits := bits <= math.MaxUint32
		if n.kind.signed() {
			fits = int64(bits) == int64(int32(bits))
		}
		if !fits {
			fail("a saved %v does not fit in this machine's 32 bits", n.t)
		}
		*(*uint32)(p) = uint32(bits)
	default:
		*(*uint64)(p) = bits
	}
}

func (d *decoder) entries(b *binding, v reflect.Value) {
	n, length := b.node, d.mapLength(b.shape)
	if length < 0 {
		return
	}
	d.charge(n.key, length)
	d.charge(n.elem, length)
	v.Set(reflect.MakeMapWithSize(n.t, length))
	if length == 0 {
		return
	}
	key, value := reflect.New(n.key.t), reflect.New(n.elem.t)
	for range length {
		key.Elem().SetZero()
		value.Elem().SetZero()
		d.row(b.key, key.UnsafePointer(), 1)
		d.row(b.elem, value.UnsafePointer(), 1)
		v.SetMapIndex(key.Elem(), value.Elem())
	}
	if v.Len() != length {
		fail("a saved %v has two keys that are equal", n.t)
	}
}

func (d *decoder) held(b *binding, v reflect.Value) {
	i := d.variant(b.shape)
	if i < 0 {
		return
	}
	held := b.members[i].binding
	if held.node == nil {
		fail("an interface %v was saved with a %.64q, which State.Types does not list", b.node.t, b.shape.members[i].name)
	}
	p := d.allocate(held.node, 1)
	d.row(held, p, 1)
	v.Set(d.slabs.value(held.node, p))
}
