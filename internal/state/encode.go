package state

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"reflect"
	"slices"
	"unsafe"
)

// encoder writes the saved form. It keeps its memory from one state to the next.
type encoder struct {
	layout *layout
	out    []byte
	slabs  slabs
	depth  depth
	// queue has the targets in the order in which they are met, and ids numbers them from 1.
	queue []object
	ids   map[object]uint64
	// field is the one being written.
	field string
	spans spans
	// keys and entries are stacks, with a stretch for each map that is being written.
	keys    []byte
	entries []entry
}

func newEncoder(l *layout) *encoder {
	return &encoder{layout: l, slabs: newSlabs(l), ids: map[object]uint64{}}
}

func (e *encoder) encode(root unsafe.Pointer) (err error) {
	defer catch(&err)
	e.reset()
	e.out = append(e.out[:0], e.layout.head...)
	e.number(objectAt(root, e.layout.nodes[0]))
	for i := 0; i < len(e.queue); i++ { //nolint:intrange // the list grows meanwhile
		e.row(e.queue[i].node, e.queue[i].at, 1)
	}
	e.spans.check()
	return nil
}

func (e *encoder) reset() {
	e.slabs.reset()
	clear(e.ids)
	e.depth, e.field = 0, ""
	e.queue, e.spans = e.queue[:0], e.spans[:0]
	e.keys, e.entries = e.keys[:0], e.entries[:0]
}

// number returns a target's id. A new one joins the queue.
func (e *encoder) number(o object) uint64 {
	id := e.ids[o]
	if id == 0 {
		e.queue = append(e.queue, o)
		id = uint64(len(e.queue))
		e.ids[o] = id
		e.spans.addTarget(o, e.field)
	}
	return id
}

func (e *encoder) count(n uint64) { e.out = binary.AppendUvarint(e.out, n) }

func (e *encoder) row(n *node, row unsafe.Pointer, count int) {
	if len(n.parts) == 0 || n.size == 0 {
		return
	}
	if n.dense {
		e.out = append(e.out, bytesAt(row, uintptr(count)*n.size)...)
		return
	}
	if n.packed > 0 && count > 1 {
		e.out = gather(e.out, n, row, count)
		return
	}
	e.depth.enter()
	for i := range count {
		value := n.at(row, i)
		for j := range n.parts {
			part := &n.parts[j]
			p := unsafe.Add(value, part.offset)
			if part.node == nil {
				e.out = append(e.out, bytesAt(p, part.size)...)
				continue
			}
			if part.field != "" {
				e.field = part.field
			}
			e.part(part.node, p)
		}
	}
	e.depth.leave()
}

// These stand for every NaN.
const (
	nan32 = 0x7fc00000
	nan64 = 0x7ff8000000000000
)

func (e *encoder) part(n *node, p unsafe.Pointer) {
	switch n.kind {
	case kindFloat32:
		bits := *(*uint32)(p)
		if math.IsNaN(float64(*(*float32)(p))) {
			bits = nan32
		}
		e.out = binary.LittleEndian.AppendUint32(e.out, bits)
	case kindFloat64:
		bits := *(*uint64)(p)
		if math.IsNaN(*(*float64)(p)) {
			bits = nan64
		}
		e.out = binary.LittleEndian.AppendUint64(e.out, bits)
	case kindString:
		e.count(uint64(len(*(*string)(p))))
		e.out = append(e.out, *(*string)(p)...)
	case kindArray:
		e.row(n.elem, p, n.length)
	case kindSlice:
		e.slice(n.elem, *(*header)(p))
	case kindPointer:
		e.pointer(n.elem, *(*unsafe.Pointer)(p))
	default:
		e.value(n, e.slabs.value(n, p))
	}
}

func (e *encoder) slice(elem *node, slice header) {
	if slice.data == nil {
		e.count(0)
		return
	}
	e.count(uint64(slice.len) + 1)
	e.spans.addSlice(elem, slice)
	e.row(elem, slice.data, slice.len)
}

func (e *encoder) pointer(elem *node, target unsafe.Pointer) {
	if target == nil {
		e.count(0)
		return
	}
	e.count(e.number(objectAt(target, elem)))
}

// value serves what only reflect can reach into, and the integers that this machine holds in another form.
func (e *encoder) value(n *node, v reflect.Value) {
	switch {
	case n.kind.width() > 0:
		e.integer(v, n.kind.width())
	case n.kind.marshaled():
		data := n.marshal(v)
		e.count(uint64(len(data)))
		e.out = append(e.out, data...)
	case v.IsNil():
		e.count(0)
	case n.kind == kindMap:
		e.count(uint64(v.Len()) + 1)
		e.mapEntries(n, v)
	default:
		i, p := e.slabs.variant(n, v.Elem())
		e.count(uint64(i) + 1)
		e.row(n.members[i].node, p, 1)
	}
}

func (e *encoder) integer(v reflect.Value, width int) {
	var bits uint64
	switch {
	case v.CanInt():
		bits = uint64(v.Int())
	case v.CanUint():
		bits = v.Uint()
	case v.Bool():
		bits = 1
	}
	e.out = binary.LittleEndian.AppendUint64(e.out, bits)[:len(e.out)+width]
}

// entry is one of a map's. Its key is saved in a stretch of the encoder's keys.
type entry struct {
	// prefix is the start of the key, which settles most comparisons.
	prefix     uint64
	start, end int
	value      unsafe.Pointer
}

// mapEntries writes them in the order of their saved keys, which also decides the ids of their targets.
func (e *encoder) mapEntries(n *node, m reflect.Value) {
	field, firstKey, first := e.field, len(e.keys), len(e.entries)
	e.collect(n, m)
	keys, entries := e.keys, e.entries[first:]
	compare := func(a, b entry) int {
		if a.prefix != b.prefix {
			return cmp.Compare(a.prefix, b.prefix)
		}
		return bytes.Compare(keys[a.start:a.end], keys[b.start:b.end])
	}
	slices.SortFunc(entries, compare)
	for i, entry := range entries {
		if i > 0 && compare(entries[i-1], entry) == 0 {
			fail("%s has two keys that are saved alike, as NaNs are", field)
		}
		e.field = field
		e.out = append(e.out, keys[entry.start:entry.end]...)
		e.row(n.elem, entry.value, 1)
	}
	e.keys, e.entries = e.keys[:firstKey], e.entries[:first]
}

func (e *encoder) collect(n *node, m reflect.Value) {
	key := e.slabs[n.key.index].take(1)
	values := e.slabs[n.elem.index].take(m.Len())
	e.out, e.keys = e.keys, e.out
	for i, entries := 0, m.MapRange(); entries.Next(); i++ {
		start, value := len(e.out), n.elem.at(values, i)
		e.slabs.value(n.key, key).SetIterKey(entries)
		e.slabs.value(n.elem, value).SetIterValue(entries)
		e.row(n.key, key, 1)
		var prefix [8]byte
		copy(prefix[:], e.out[start:])
		e.entries = append(e.entries, entry{binary.BigEndian.Uint64(prefix[:]), start, len(e.out), value})
	}
	e.out, e.keys = e.keys, e.out
}
