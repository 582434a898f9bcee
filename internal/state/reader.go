package state

import (
	"encoding/binary"
	"math"
)

// reader takes a saved state apart. It needs no Go type, and trusts nothing.
type reader struct {
	data  []byte
	depth depth
	// targets are the shapes of those met so far, the state itself first.
	targets []*shape
}

//go:noinline
func damaged() { fail("the saved state is damaged or cut off") }

func (r *reader) take(size int) []byte {
	if size > len(r.data) {
		damaged()
	}
	taken := r.data[:size:size]
	r.data = r.data[size:]
	return taken
}

func (r *reader) below(limit int) int {
	n, size := binary.Uvarint(r.data)
	if size <= 0 || n >= uint64(limit) {
		damaged()
	}
	r.data = r.data[size:]
	return int(n)
}

// count reads a number of values, each of at least some bytes.
func (r *reader) count(least uint64) int { return r.fitting(r.below(math.MaxInt32), least) }

// length is count for a slice or a map, which is nil at -1.
func (r *reader) length(least uint64) int { return r.fitting(r.below(math.MaxInt32)-1, least) }

func (r *reader) fitting(count int, least uint64) int {
	if count > 0 && uint64(count)*least > uint64(len(r.data)) {
		damaged()
	}
	return count
}

func (r *reader) sized() []byte { return r.take(r.count(1)) }

// mapLength is length for a map. Keys of no bytes are all one key.
func (r *reader) mapLength(s *shape) int {
	length := r.length(s.key.least + s.elem.least)
	if length > 1 && s.key.least == 0 {
		damaged()
	}
	return length
}

// number returns the bits of one, with the sign of an integer extended.
func (r *reader) number(k kind) uint64 {
	var bits uint64
	switch data := r.take(k.width()); len(data) {
	case 1:
		bits = uint64(data[0])
	case 2:
		bits = uint64(binary.LittleEndian.Uint16(data))
	case 4:
		bits = uint64(binary.LittleEndian.Uint32(data))
	default:
		return binary.LittleEndian.Uint64(data)
	}
	if k == kindBool && bits > 1 {
		damaged()
	}
	if spare := 64 - 8*k.width(); k.signed() {
		return uint64(int64(bits<<spare) >> spare)
	}
	return bits
}

// pointer returns the index of its target, or -1 for nil.
func (r *reader) pointer(s *shape) int {
	i := r.below(len(r.targets)+2) - 1
	if i == len(r.targets) {
		r.targets = append(r.targets, s.elem)
	}
	if i >= 0 && r.targets[i] != s.elem {
		damaged()
	}
	return i
}

// variant returns the index of the type in an interface, or -1 for nil.
func (r *reader) variant(s *shape) int { return r.below(len(s.members)+1) - 1 }

func (r *reader) skip(s *shape) {
	switch s.kind {
	case kindString, kindCBOR, kindBinary, kindText:
		r.sized()
	case kindArray:
		r.skipRow(s.elem, s.length)
	case kindSlice:
		r.skipRow(s.elem, r.length(s.elem.least))
	case kindMap:
		for range r.mapLength(s) {
			r.skipRow(s.key, 1)
			r.skipRow(s.elem, 1)
		}
	case kindStruct:
		r.depth.enter()
		for _, m := range s.members {
			r.skip(m.shape)
		}
		r.depth.leave()
	case kindPointer:
		r.pointer(s)
	case kindInterface:
		if i := r.variant(s); i >= 0 {
			r.skipRow(s.members[i].shape, 1)
		}
	default:
		r.take(s.kind.width())
	}
}

func (r *reader) skipRow(s *shape, count int) {
	if s.fixed {
		r.take(max(0, count) * int(s.least))
		return
	}
	if s.least == 0 {
		return
	}
	r.depth.enter()
	for range count {
		r.skip(s)
	}
	r.depth.leave()
}

// cut skips a value, and returns its bytes.
//
//go:noinline
func (r *reader) cut(s *shape) []byte {
	start := r.data
	r.skip(s)
	return start[:len(start)-len(r.data)]
}

//go:noinline
func (r *reader) skipTargets(from, to int) {
	for i := from; i < to; i++ {
		r.skip(r.targets[i])
	}
}

func (r *reader) end() {
	if len(r.data) > 0 {
		damaged()
	}
}
