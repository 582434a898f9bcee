package state

import (
	"runtime"
	"slices"
	"unsafe"
)

// move copies memory that holds no pointer. In wasm the library's copy is a call out of the
// module, which takes longer than a few words do.
func move(to, from unsafe.Pointer, size uintptr) {
	if runtime.GOARCH != "wasm" || size > 256 {
		copy(bytesAt(to, size), bytesAt(from, size))
		return
	}
	i := uintptr(0)
	for ; i+8 <= size; i += 8 {
		*(*uint64)(unsafe.Add(to, i)) = *(*uint64)(unsafe.Add(from, i))
	}
	for ; i < size; i++ {
		*(*byte)(unsafe.Add(to, i)) = *(*byte)(unsafe.Add(from, i))
	}
}

// gather appends a row of packed values without their padding.
func gather(out []byte, n *node, row unsafe.Pointer, count int) []byte {
	start, size := len(out), count*int(n.packed)
	out = slices.Grow(out, size)[:start+size]
	done := gatherWords(unsafe.Pointer(&out[start]), n, row, count)
	offset := start + done*int(n.packed)
	for _, p := range n.parts {
		column{unsafe.Pointer(&out[offset]), unsafe.Add(n.at(row, done), p.offset), n.packed, n.size, p.size}.move(count - done)
		offset += int(p.size)
	}
	return out
}

// gatherWords serves the usual tile, of two runs of up to a word each. It moves whole words, and the
// next overwrites what was too much. So it leaves the last few values, and returns how many it did.
func gatherWords(to unsafe.Pointer, n *node, from unsafe.Pointer, count int) int {
	type word = [8]byte
	if len(n.parts) != 2 || max(n.parts[0].size, n.parts[1].size) > 8 {
		return 0
	}
	count = max(0, count-8)
	first, second, split := n.parts[0].offset, n.parts[1].offset, n.parts[0].size
	packed, size := n.packed, n.size
	for range count {
		*(*word)(to) = *(*word)(unsafe.Add(from, first))
		*(*word)(unsafe.Add(to, split)) = *(*word)(unsafe.Add(from, second))
		to, from = unsafe.Add(to, packed), unsafe.Add(from, size)
	}
	return count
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
