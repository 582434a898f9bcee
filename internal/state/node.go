package state

import (
	"encoding/binary"
	"reflect"
	"unsafe"
)

// kind is what a type is saved as. The numbers are part of the saved form.
type kind uint8

const (
	kindBool kind = iota + 1
	kindInt8
	kindInt16
	kindInt32
	kindInt64
	kindUint8
	kindUint16
	kindUint32
	kindUint64
	kindFloat32
	kindFloat64
	kindFixed
	kindString
	kindCBOR
	kindBinary
	kindText
	kindArray
	kindSlice
	kindMap
	kindStruct
	kindPointer
	kindInterface
	kindEnd
)

var kinds = [kindEnd]struct {
	name string
	// width is the bytes that a number is saved in, and 0 for all else.
	width int
}{
	kindBool: {"bool", 1},
	kindInt8: {"int8", 1}, kindInt16: {"int16", 2}, kindInt32: {"int32", 4}, kindInt64: {"int64", 8},
	kindUint8: {"uint8", 1}, kindUint16: {"uint16", 2}, kindUint32: {"uint32", 4}, kindUint64: {"uint64", 8},
	kindFloat32: {"float32", 4}, kindFloat64: {"float64", 8}, kindFixed: {"fixed.Num", 8},
	kindString: {name: "string"},
	kindCBOR:   {name: "marshaled CBOR"}, kindBinary: {name: "marshaled bytes"}, kindText: {name: "marshaled text"},
	kindArray: {name: "an array"}, kindSlice: {name: "a slice"}, kindMap: {name: "a map"},
	kindStruct: {name: "a struct"}, kindPointer: {name: "a pointer"}, kindInterface: {name: "an interface"},
}

func (k kind) String() string  { return kinds[k].name }
func (k kind) width() int      { return kinds[k].width }
func (k kind) signed() bool    { return k >= kindInt8 && k <= kindInt64 }
func (k kind) marshaled() bool { return k >= kindCBOR && k <= kindText }

// layout is a compiled state type.
type layout struct {
	// nodes has each type that the state leads to, and its own first.
	nodes []*node
	// head begins each saved state.
	head []byte
	// growth is the most bytes of memory that one saved byte stands for.
	growth uint64
}

// node is one compiled type.
type node struct {
	t     reflect.Type
	index int
	kind  kind
	size  uintptr
	// length is an array's.
	length    int
	key, elem *node
	// members are a struct's saved fields, or the types that an interface may hold.
	members []member
	// skipped are a struct's fields that are no part of the state.
	skipped []member

	// finished says that the fields below are set.
	finished bool
	// dense says that its memory is its saved form.
	dense bool
	// plain says that its memory holds no pointer.
	plain bool
	// packed is the saved size of a struct whose parts are all dense runs, and otherwise 0.
	packed uintptr
	// parts are what is saved of a value, in order.
	parts []part
	// refs are where an assignment is not yet a copy.
	refs []part
	// target says that some pointer has this type's address. inline says that such a type also
	// lies in other values, and host that this type has one in it.
	target, inline, host bool
}

type member struct {
	name   string
	offset uintptr
	node   *node
}

// part is a place in a value, through any structs that it is nested in.
type part struct {
	offset uintptr
	// node is nil for a run of dense memory, which has a size.
	node *node
	size uintptr
	// skipped says that a copy has zero here.
	skipped bool
	// field is such as "Unit.target", for errors.
	field string
}

var littleEndian = binary.NativeEndian.Uint16([]byte{1, 0}) == 1

// finish works out the parts and the refs, once all the types are known.
func (n *node) finish() {
	if n.finished {
		return
	}
	n.finished = true
	self := []part{{node: n}}
	switch k := n.kind; {
	case k == kindStruct:
		n.finishStruct()
	case k == kindArray:
		n.elem.finish()
		n.dense, n.parts = n.elem.dense, self
		n.hold(n.elem)
		if n.length > 0 && len(n.elem.refs) > 0 {
			n.refs = self
		}
	case k.width() > 0:
		// A float is not dense, since processors disagree on the bits of a NaN.
		float := k == kindFloat32 || k == kindFloat64
		n.dense, n.parts = littleEndian && !float && int(n.size) == k.width(), self
	case holdsOnly(n.t, isImmutable):
		n.parts = self
	default:
		n.parts, n.refs = self, self
	}
	if n.dense {
		n.parts = []part{{size: n.size}}
	}
	n.plain = holdsOnly(n.t, isNumber)
}

func (n *node) finishStruct() {
	for _, m := range n.members {
		m.node.finish()
		n.hold(m.node)
		for _, p := range m.node.parts {
			n.addPart(n.within(m, p))
		}
		for _, p := range m.node.refs {
			n.refs = append(n.refs, n.within(m, p))
		}
	}
	for _, m := range n.skipped {
		n.refs = append(n.refs, part{offset: m.offset, node: m.node, skipped: true})
	}
	for _, p := range n.parts {
		if p.node != nil {
			n.packed = 0
			break
		}
		n.packed += p.size
	}
	n.dense = n.size > 0 && n.packed == n.size
}

// within restates a part of a field as a part of the struct.
func (n *node) within(m member, p part) part {
	p.offset += m.offset
	if p.field == "" {
		p.field = n.fieldName(m)
	}
	return p
}

func (n *node) fieldName(m member) string { return nameOf(n.t) + "." + m.name }

// addPart joins runs that touch.
func (n *node) addPart(p part) {
	if p.node == nil && p.size == 0 {
		return
	}
	if len(n.parts) > 0 && p.node == nil {
		last := &n.parts[len(n.parts)-1]
		if last.node == nil && last.offset+last.size == p.offset {
			last.size += p.size
			return
		}
	}
	n.parts = append(n.parts, p)
}

// hold notes that values of another type lie in this one's memory.
func (n *node) hold(inner *node) {
	inner.inline = inner.target
	n.host = n.host || inner.target || inner.host
}

// isLeaf reports whether a row of the type refers to nothing, and nothing can point into it.
func (n *node) isLeaf() bool { return n.plain && len(n.refs) == 0 && !n.target && !n.host }

// at returns the address of the ith of a row of values.
func (n *node) at(row unsafe.Pointer, i int) unsafe.Pointer {
	return unsafe.Add(row, uintptr(i)*n.size)
}

func isNumber(k reflect.Kind) bool { return k <= reflect.Complex128 }

// isImmutable reports whether an assignment copies all that can change.
func isImmutable(k reflect.Kind) bool { return isNumber(k) || k == reflect.String }

// holdsOnly reports whether all that lies in a type's own memory is of some kinds.
func holdsOnly(t reflect.Type, allowed func(reflect.Kind) bool) bool {
	switch t.Kind() {
	case reflect.Array:
		return holdsOnly(t.Elem(), allowed)
	case reflect.Struct:
		for field := range t.Fields() {
			if !holdsOnly(field.Type, allowed) {
				return false
			}
		}
		return true
	}
	return allowed(t.Kind())
}
