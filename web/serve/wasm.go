package serve

import (
	"encoding/binary"
	"math"
	"slices"
)

// These are of WebAssembly's binary format.
const (
	preambleSize     = 8
	codeSection      = 10
	dataSection      = 11
	dataCountSection = 12

	opBlock        = 0x02
	opLoop         = 0x03
	opIf           = 0x04
	opEnd          = 0x0b
	opBr           = 0x0c
	opBrIf         = 0x0d
	opBrTable      = 0x0e
	opReturn       = 0x0f
	opCall         = 0x10
	opCallIndirect = 0x11
	opLocalGet     = 0x20
	opLocalSet     = 0x21
	opI32Const     = 0x41
	opI64Const     = 0x42
	opF32Const     = 0x43
	opF64Const     = 0x44
	opPrefix       = 0xfc

	// noResult is the type of a block that takes and leaves no values.
	noResult = 0x40
	// signBit, in the last byte of a signed number, makes it negative.
	signBit = 0x40
)

// editSection replaces the body of one section. The module comes back as it is
// if edit refuses, or if the module counts its segments, which Go's do not.
func editSection(wasm []byte, id byte, edit func(body []byte) ([]byte, bool)) []byte {
	for at := preambleSize; at < len(wasm) && wasm[at] != dataCountSection; {
		r := wasmReader{rest: wasm[at+1:]}
		body := r.sized()
		if r.failed {
			break
		}
		if wasm[at] != id {
			at = len(wasm) - len(r.rest)
			continue
		}
		body, ok := edit(body)
		if !ok {
			break
		}
		return slices.Concat(wasm[:at+1], appendSized(nil, body), r.rest)
	}
	return wasm
}

func appendSized(to, data []byte) []byte {
	return append(binary.AppendUvarint(to, uint64(len(data))), data...)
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

// skipNumber passes a number of any size and sign.
func (r *wasmReader) skipNumber() {
	for more := true; more; {
		more = r.byte() >= 0x80
	}
}

func (r *wasmReader) byte() byte {
	data := r.bytes(1)
	if data == nil {
		return 0
	}
	return data[0]
}

func (r *wasmReader) bytes(size uint64) (data []byte) {
	if size > uint64(len(r.rest)) {
		r.failed = true
		return nil
	}
	data, r.rest = r.rest[:size], r.rest[size:]
	return data
}

// sized reads a size, and so many bytes.
func (r *wasmReader) sized() []byte { return r.bytes(r.number()) }

// operands reads what follows an opcode. It returns the first operand of a
// branch or of a local's instruction, and fails on an opcode that Go does not emit.
func (r *wasmReader) operands(op byte) (first uint64) {
	switch {
	case op == opBlock, op == opLoop, op == opIf:
		r.expect(noResult)
	case op == opBr, op == opBrIf, op == opCall, op >= opLocalGet && op <= 0x24: // to global.set
		return r.number()
	case op == opBrTable:
		r.labels()
	case op == opCallIndirect, op >= 0x28 && op <= 0x3e: // loads and stores
		r.skipNumber()
		r.skipNumber()
	case op >= 0x3f && op <= opI64Const: // from memory.size
		r.skipNumber()
	case op == opF32Const:
		r.bytes(4)
	case op == opF64Const:
		r.bytes(8)
	case op == opPrefix:
		r.prefixed()
	case op <= 0x01, op == 0x05, op == opEnd, op == opReturn: // unreachable, nop, else
	case op == 0x1a, op == 0x1b, op >= 0x45 && op <= 0xc4: // drop, select, arithmetic
	default:
		r.failed = true
	}
	return 0
}

// labels reads the operands of a br_table. The last is its default.
func (r *wasmReader) labels() (labels []int) {
	count := r.number() + 1
	for ; count > 0 && !r.failed; count-- {
		labels = append(labels, int(r.number()))
	}
	return labels
}

func (r *wasmReader) prefixed() {
	switch op := r.number(); {
	case op <= 7: // saturating conversions
	case op == 10: // memory.copy
		r.expect(0)
		r.expect(0)
	case op == 11: // memory.fill
		r.expect(0)
	default:
		r.failed = true
	}
}
