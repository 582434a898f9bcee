package serve

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// widestGap is the most zeros that are written out to join two segments.
const widestGap = 4096

// segment is bytes that memory starts with.
type segment struct {
	address uint64
	data    []byte
}

func (s segment) end() uint64 { return s.address + uint64(len(s.data)) }

// joinSegments returns a module that starts with the same memory, and gzips smaller.
// Go's linker cuts the data at every few zeros, into up to 100,000 segments, whose
// addresses compress far worse than the zeros would. A module that is not laid out
// as Go's are, such as one that counts its segments, comes back as it is.
func joinSegments(wasm []byte) []byte {
	return editSection(wasm, dataSection, func(body []byte) ([]byte, bool) {
		segments, ok := readSegments(body)
		return encodeSegments(joined(segments)), ok
	})
}

// readSegments returns segments in order of address, unless any overlap.
func readSegments(body []byte) (segments []segment, ok bool) {
	r := wasmReader{rest: body}
	for range r.number() {
		r.expect(0) // active, in the only memory
		r.expect(opI32Const)
		address := r.natural()
		r.expect(opEnd)
		segments = append(segments, segment{address, r.sized()})
		if r.failed {
			return nil, false
		}
	}
	slices.SortFunc(segments, func(a, b segment) int { return cmp.Compare(a.address, b.address) })
	for i := 1; i < len(segments); i++ {
		if segments[i].address < segments[i-1].end() {
			return nil, false
		}
	}
	return segments, !r.failed && len(r.rest) == 0
}

func joined(segments []segment) (few []segment) {
	for _, s := range segments {
		if len(few) == 0 || s.address-few[len(few)-1].end() > widestGap {
			few = append(few, segment{address: s.address})
		}
		last := &few[len(few)-1]
		last.data = append(append(last.data, make([]byte, s.address-last.end())...), s.data...)
	}
	return few
}

func encodeSegments(segments []segment) []byte {
	body := binary.AppendUvarint(nil, uint64(len(segments)))
	for _, s := range segments {
		body = binary.AppendUvarint(append(body, 0, opI32Const), s.address)
		if last := len(body) - 1; body[last]&signBit != 0 {
			body[last] |= 0x80
			body = append(body, 0)
		}
		body = appendSized(append(body, opEnd), s.data)
	}
	return body
}
