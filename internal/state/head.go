package state

import (
	"encoding/binary"
	"math"
)

const (
	// magic cannot begin a CBOR item.
	magic   = "\xffcoop"
	version = 1

	maxTypes = 1 << 12
	// maxNesting bounds the structs and arrays that lie directly in each other.
	maxNesting = 64
	// maxLeast bounds the saved size of a struct or an array.
	maxLeast = math.MaxInt32
)

// appendHead describes the types, so that another build can load their values.
func appendHead(head []byte, nodes []*node) []byte {
	number := func(n int) { head = appendNumber(head, n) }
	head = append(append(head, magic...), version)
	number(len(nodes))
	for _, n := range nodes {
		head = append(head, byte(n.kind))
		switch n.kind {
		case kindArray:
			number(n.length)
		case kindMap:
			number(n.key.index)
		case kindStruct, kindInterface:
			number(len(n.members))
		}
		if n.elem != nil {
			number(n.elem.index)
		}
		for _, m := range n.members {
			number(len(m.name))
			head = append(head, m.name...)
			number(m.node.index)
		}
	}
	return head
}

//go:noinline
func appendNumber(dst []byte, n int) []byte { return binary.AppendUvarint(dst, uint64(n)) }

// shape is a type as a head describes it.
type shape struct {
	kind      kind
	length    int
	key, elem *shape
	// members leaves out the fields that are saved in no bytes, so that a walk's time follows its bytes.
	members []shapeMember
	// least is the fewest bytes of a value, and fixed says that none has more.
	least uint64
	fixed bool
	// nesting is 0 until the shape is measured.
	nesting int
}

type shapeMember struct {
	name  string
	shape *shape
}

// head returns the shapes, of which the first is the state's.
func (r *reader) head() []shape {
	if !IsSaved(r.data) {
		fail("the data is not a state that the default Save wrote")
	}
	r.take(len(magic))
	if v := r.take(1)[0]; v != version {
		fail("the state is saved in format %d, and this program reads format %d", v, version)
	}
	count := r.count(1)
	if count == 0 || count > maxTypes {
		fail("the state has %d types, and may have from 1 to %d", count, maxTypes)
	}
	shapes := make([]shape, count)
	for i := range shapes {
		r.shape(&shapes[i], shapes)
	}
	for i := range shapes {
		shapes[i].measure(0)
	}
	return shapes
}

func (r *reader) shape(s *shape, all []shape) {
	other := func() *shape { return &all[r.below(len(all))] }
	s.kind = kind(r.below(int(kindEnd)))
	switch s.kind {
	case 0:
		damaged()
	case kindArray:
		s.length = r.below(maxLeast)
		s.elem = other()
	case kindSlice, kindPointer:
		s.elem = other()
	case kindMap:
		s.key = other()
		s.elem = other()
	case kindStruct, kindInterface:
		s.members = make([]shapeMember, r.count(2))
		for i := range s.members {
			s.members[i].name = string(r.sized())
			s.members[i].shape = other()
		}
	}
}

// measure also ends a struct that lies in itself, by the count of those around it.
func (s *shape) measure(around int) {
	if around+s.nesting > maxNesting {
		fail("structs and arrays lie over %d deep in each other", maxNesting)
	}
	if s.nesting > 0 {
		return
	}
	nesting := 0
	s.fixed = s.kind.width() > 0 || s.kind == kindArray || s.kind == kindStruct
	inner := func(part *shape) uint64 {
		part.measure(around + 1)
		nesting, s.fixed = max(nesting, part.nesting), s.fixed && part.fixed
		return part.least
	}
	switch s.kind {
	case kindArray:
		s.least = uint64(s.length) * inner(s.elem)
	case kindStruct:
		var kept []shapeMember
		for _, m := range s.members {
			if least := inner(m.shape); least > 0 {
				kept = append(kept, m)
				s.least += least
			}
		}
		s.members = kept
	default:
		s.least = uint64(max(s.kind.width(), 1))
	}
	if s.least > maxLeast {
		fail("a struct or an array takes over %d bytes", maxLeast)
	}
	s.nesting = nesting + 1
}
