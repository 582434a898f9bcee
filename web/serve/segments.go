package serve

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
)

// widestGap is the most zeros that are written out to join two segments.
const widestGap = 4096

// These are of WebAssembly's binary format.
const (
	preambleSize     = 8
	dataSection      = 11
	dataCountSection = 12

	opEnd      = 0x0b
	opI32Const = 0x41
	// signBit, in the last byte of a signed number, makes it negative.
	signBit = 0x40
)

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
	for at := preambleSize; at < len(wasm) && wasm[at] != dataCountSection; {
		r := wasmReader{rest: wasm[at+1:]}
		body := r.sized()
		if r.failed {
			break
		}
		if wasm[at] != dataSection {
			at = len(wasm) - len(r.rest)
			continue
		}
		segments, ok := readSegments(body)
		if !ok {
			break
		}
		body = encodeSegments(joined(segments))
		return slices.Concat(wasm[:at+1], binary.AppendUvarint(nil, uint64(len(body))), body, r.rest)
	}
	return wasm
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
		body = append(binary.AppendUvarint(append(body, opEnd), uint64(len(s.data))), s.data...)
	}
	return body
}

// wasmReader remembers that a read has failed, so that its caller checks only once.
type wasmReader struct {
	rest   []byte
	failed bool
}

func (r *wasmReader) number() uint64 {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 || n > math.MaxInt32 {
		r.failed = true
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

func (r *wasmReader) expect(code uint64) {
	if r.number() != code {
		r.failed = true
	}
}

// natural reads a signed number that must not be negative.
func (r *wasmReader) natural() uint64 {
	from := r.rest
	n := r.number()
	r.failed = r.failed || from[len(from)-len(r.rest)-1]&signBit != 0
	return n
}

// sized reads a size, and so many bytes.
func (r *wasmReader) sized() (data []byte) {
	size := r.number()
	if size > uint64(len(r.rest)) {
		r.failed = true
		return nil
	}
	data, r.rest = r.rest[:size], r.rest[size:]
	return data
}
