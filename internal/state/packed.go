package state

import (
	"slices"
	"unsafe"
)

// gather appends a row of packed values without their padding.
func gather(out []byte, n *node, row unsafe.Pointer, count int) []byte {
	start, size := len(out), count*int(n.packed)
	out = slices.Grow(out, size)[:start+size]
	var offset uintptr
	for _, p := range n.parts {
		saved := unsafe.Pointer(&out[start+int(offset)])
		column{saved, unsafe.Add(row, p.offset), n.packed, n.size, p.size}.move(count)
		offset += p.size
	}
	return out
}

// scatter undoes gather.
func scatter(saved []byte, n *node, row unsafe.Pointer, count int) {
	var offset uintptr
	for _, p := range n.parts {
		column{unsafe.Add(row, p.offset), unsafe.Pointer(&saved[offset]), n.size, n.packed, p.size}.move(count)
		offset += p.size
	}
}

// column is one run of each value in a row. Going by columns gives the inner loop one size of move.
type column struct {
	to, from                   unsafe.Pointer
	toStride, fromStride, size uintptr
}

func (c column) move(count int) {
	switch {
	case c.size == 1:
		moveEnds[[1]byte](c, count)
	case c.size < 4:
		moveEnds[[2]byte](c, count)
	case c.size < 8:
		moveEnds[[4]byte](c, count)
	case c.size <= 16:
		moveEnds[[8]byte](c, count)
	default:
		for i := range uintptr(count) {
			to, from := c.at(i)
			copy(bytesAt(to, c.size), bytesAt(from, c.size))
		}
	}
}

func (c column) at(i uintptr) (to, from unsafe.Pointer) {
	return unsafe.Add(c.to, i*c.toStride), unsafe.Add(c.from, i*c.fromStride)
}

// moveEnds copies runs of one to two words, by their first and their last, which may overlap.
func moveEnds[Word [1]byte | [2]byte | [4]byte | [8]byte](c column, count int) {
	var word Word
	last := c.size - unsafe.Sizeof(word)
	for i := range uintptr(count) {
		to, from := c.at(i)
		*(*Word)(to) = *(*Word)(from)
		*(*Word)(unsafe.Add(to, last)) = *(*Word)(unsafe.Add(from, last))
	}
}
