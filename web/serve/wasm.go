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

	emptyType = 0x40
	// signBit, in the last byte of a signed number, makes it negative.
	signBit = 0x40

	opBlock     = 0x02
	opLoop      = 0x03
	opIf        = 0x04
	opEnd       = 0x0b
	opBr        = 0x0c
	opBrIf      = 0x0d
	opBrTable   = 0x0e
	opReturn    = 0x0f
	opLocalGet  = 0x20
	opLocalSet  = 0x21
	opGlobalGet = 0x23
	opI32Const  = 0x41
)

// rewriteSection replaces the body of a module's section, unless rewrite declines. A module
// that counts its data segments, which Go's do not, comes back as it is.
func rewriteSection(wasm []byte, id byte, rewrite func(body []byte) ([]byte, bool)) []byte {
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
		body, ok := rewrite(body)
		if !ok {
			break
		}
		return slices.Concat(wasm[:at+1], binary.AppendUvarint(nil, uint64(len(body))), body, r.rest)
	}
	return wasm
}

// instruction is an opcode and its operands.
type instruction []byte

func (in instruction) op() byte { return in[0] }

// operand returns the first, as an unsigned number.
func (in instruction) operand() uint64 {
	n, _ := binary.Uvarint(in[1:])
	return n
}

// readBody splits a function, unless it has an instruction that Go's compiler does not use.
func readBody(body []byte) (locals []byte, code []instruction, ok bool) {
	r := wasmReader{rest: body}
	r.skipNumbers(2 * r.number()) // each a count and a type
	locals = body[:len(body)-len(r.rest)]
	for len(r.rest) > 0 && !r.failed {
		from := r.rest
		r.skipOperands(r.take(1)[0])
		code = append(code, from[:len(from)-len(r.rest)])
	}
	return locals, code, !r.failed
}

// wasmReader remembers that a read has failed, so that its user asks once.
type wasmReader struct {
	rest   []byte
	failed bool
}

func (r *wasmReader) skipOperands(op byte) {
	switch {
	case op <= 0x01, op == 0x05, op == opEnd, op == opReturn, op == 0x1a, op == 0x1b, op >= 0x45 && op <= 0xc4:
		// unreachable, nop, else, drop, select and arithmetic have none
	case op >= opBlock && op <= opIf, op == opBr, op == opBrIf, op == 0x10, op >= opLocalGet && op <= 0x24, op >= 0x3f && op <= 0x42:
		r.skipNumbers(1) // also call, the variables, the memory's size and integer constants
	case op == 0x11, op >= 0x28 && op <= 0x3e:
		r.skipNumbers(2) // call_indirect, loads and stores
	case op == opBrTable:
		r.skipNumbers(r.number() + 1)
	case op == 0x43: // f32.const
		r.take(4)
	case op == 0x44: // f64.const
		r.take(8)
	case op == 0xfc:
		switch extended := r.number(); {
		case extended <= 7: // conversions that saturate
		case extended == 10: // memory.copy
			r.skipNumbers(2)
		case extended == 11: // memory.fill
			r.skipNumbers(1)
		default:
			r.failed = true
		}
	default:
		r.failed = true
	}
}

// skipNumbers passes over numbers of any size and sign.
func (r *wasmReader) skipNumbers(count uint64) {
	for count > 0 && !r.failed {
		if last := r.take(1); len(last) == 1 && last[0] < 0x80 {
			count--
		}
	}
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

func (r *wasmReader) take(size uint64) (data []byte) {
	if size > uint64(len(r.rest)) {
		r.failed = true
		return nil
	}
	data, r.rest = r.rest[:size], r.rest[size:]
	return data
}

// sized reads a size, and so many bytes.
func (r *wasmReader) sized() []byte { return r.take(r.number()) }
