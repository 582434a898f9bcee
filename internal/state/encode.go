package state

import (
	"encoding/binary"
	"math"
	"reflect"
	"unsafe"
)

// encoder writes the saved form. It keeps its memory from one state to the next.
type encoder struct {
	layout  *layout
	out     []byte
	slabs   slabs
	depth   depth
	targets targets
	// field is the one being written.
	field string
	spans spans
	// keys and entries are stacks, with a stretch for each map that is being written.
	keys     []byte
	entries  []entry
	unsorted []entry
	order    order

	// These are set only by Inspect.
	inside func(reflect.Value) []byte
	loose  bool
}

func newEncoder(l *layout) *encoder {
	return &encoder{layout: l, slabs: newSlabs(l)}
}

func (e *encoder) encode(root unsafe.Pointer) (err error) {
	defer catch(&err)
	e.reset()
	e.out = append(e.out[:0], e.layout.head...)
	e.number(objectAt(root, e.layout.nodes[0]))
	for i := 0; i < len(e.targets.list); i++ { //nolint:intrange // the list grows meanwhile
		e.row(e.targets.list[i].node, e.targets.list[i].at, 1)
	}
	e.spans.check()
	return nil
}

func (e *encoder) reset() {
	e.slabs.reset()
	e.targets.reset()
	e.depth, e.field = 0, ""
	e.spans = e.spans[:0]
	e.keys, e.entries = e.keys[:0], e.entries[:0]
}

// number returns a target's id. A new one waits its turn to be written.
func (e *encoder) number(o object) uint64 {
	n, isNew := e.targets.number(o)
	if isNew {
		e.spans.addTarget(o, e.field)
	}
	return uint64(n) + 1
}

func (e *encoder) count(n uint64) { e.out = binary.AppendUvarint(e.out, n) }

// run writes memory as it is.
func (e *encoder) run(p unsafe.Pointer, size uintptr) {
	start := len(e.out)
	if uintptr(cap(e.out)-start) <= size {
		e.out = append(e.out, bytesAt(p, size)...)
		return
	}
	e.out = e.out[:start+int(size)]
	move(unsafe.Add(unsafe.Pointer(unsafe.SliceData(e.out)), start), p, size)
}

func (e *encoder) row(n *node, row unsafe.Pointer, count int) {
	if len(n.parts) == 0 || n.size == 0 {
		return
	}
	if n.dense {
		e.run(row, uintptr(count)*n.size)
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
				e.run(p, part.size)
				continue
			}
			if part.field != "" {
				e.field = part.field
			}
			if part.node.kind == kindSlice { // the commonest, and a call costs much in wasm
				e.slice(part.node.elem, *(*header)(p))
			} else {
				e.part(part.node, p)
			}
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
	case kindPointer:
		e.pointer(n.elem, *(*unsafe.Pointer)(p))
	default:
		e.value(n, e.slabs.value(n, p))
	}
}

func (e *encoder) slice(elem *node, slice header) {
	if slice.data == nil && !e.loose {
		e.count(0)
		return
	}
	e.count(uint64(slice.len) + 1)
	e.spans.addSlice(elem, slice)
	if elem.dense {
		e.run(slice.data, uintptr(slice.len)*elem.size)
	} else {
		e.row(elem, slice.data, slice.len)
	}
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
		e.marshaled(n, v)
	case v.IsNil() || e.loose && n.kind == kindMap && v.Len() == 0:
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

func (e *encoder) marshaled(n *node, v reflect.Value) {
	if e.inside != nil {
		e.out = append(e.out, e.inside(v)...)
	}
	if !e.loose {
		data := n.marshal(v)
		e.count(uint64(len(data)))
		e.out = append(e.out, data...)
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
