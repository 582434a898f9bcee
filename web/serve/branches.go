package serve

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// straightenBranches returns a module that does the same, gzips smaller and runs faster.
//
// Go's compiler wraps a function in a loop, which opens with a table of the places where it can
// resume. Every jump sets the first local to a place's number, and goes round through that table.
// A jump forward can go straight there. And the branch to the function's exit after every call, at
// a depth that is new each time, can be a return, which is always the same bytes.
//
// Code that is not laid out as Go's is stays as it is.
func straightenBranches(wasm []byte) []byte {
	return rewriteSection(wasm, codeSection, func(section []byte) ([]byte, bool) {
		r := wasmReader{rest: section}
		count := r.number()
		out := binary.AppendUvarint(nil, count)
		for ; count > 0 && !r.failed; count-- {
			body := r.sized()
			if straight, ok := straighten(body); ok {
				body = straight
			}
			out = append(binary.AppendUvarint(out, uint64(len(body))), body...)
		}
		return out, !r.failed && len(r.rest) == 0
	})
}

// function is a body in the course of being straightened.
type function struct {
	code []instruction
	// open has the instruction that began each block around the present one, outermost first.
	open []int
	// loop began the loop of the table, and places has the block that each of its entries leaves.
	loop   int
	places []int
	// exits says that the outermost block is followed only by a result of 1.
	exits bool
}

var (
	loadStackPointer = []byte{opGlobalGet, 0, opLocalSet, 1}
	getPlace         = []byte{opLocalGet, 0}
	setPlace         = []byte{opLocalSet, 0}
	one              = []byte{opI32Const, 1}
	returnIf         = []byte{opIf, emptyType, opI32Const, 1, opReturn, opEnd}
)

func straighten(body []byte) ([]byte, bool) {
	locals, code, ok := readBody(body)
	if !ok {
		return nil, false
	}
	out := slices.Clone(locals)
	if bytes.HasPrefix(body[len(locals):], loadStackPointer) {
		out, code = append(out, loadStackPointer...), code[2:]
	}
	if !placeIsPrivate(code) {
		return nil, false
	}
	f := function{code: code, loop: -1, exits: exitsWithOne(code)}
	for at := 0; at < len(code); at++ {
		in := code[at]
		switch in.op() {
		case opBlock, opLoop, opIf:
			f.open = append(f.open, at)
		case opEnd:
			f.open = f.open[:max(0, len(f.open)-1)]
		case opBrTable:
			f.noteTable(at)
		case opBrIf:
			if f.exits && f.target(in.operand()) == 0 {
				in = returnIf
			}
		case opI32Const:
			if depth, forward := f.jump(at); forward {
				in, at = binary.AppendUvarint([]byte{opBr}, depth), at+2
			}
		}
		out = append(out, in...)
	}
	return out, true
}

// target returns the instruction that began the block which a branch names, or -1.
func (f *function) target(depth uint64) int {
	if depth >= uint64(len(f.open)) {
		return -1
	}
	return f.open[len(f.open)-1-int(depth)]
}

// noteTable takes a table for that of the places if its loop does nothing else first.
func (f *function) noteTable(at int) {
	if at == 0 || !bytes.Equal(f.code[at-1], getPlace) {
		return
	}
	loop := at - 2
	for loop >= 0 && f.code[loop].op() == opBlock {
		loop--
	}
	if loop < 0 || f.code[loop].op() != opLoop {
		return
	}
	f.loop, f.places = loop, nil
	r := wasmReader{rest: f.code[at][1:]}
	for range r.number() + 1 {
		f.places = append(f.places, f.target(r.number()))
	}
}

// jump reports whether a constant begins a jump to a place that lies ahead, and at what depth.
func (f *function) jump(at int) (depth uint64, forward bool) {
	if f.loop < 0 || at+2 >= len(f.code) || !bytes.Equal(f.code[at+1], setPlace) || f.code[at+2].op() != opBr || f.target(f.code[at+2].operand()) != f.loop {
		return 0, false
	}
	r := wasmReader{rest: f.code[at][1:]}
	place := r.natural()
	if r.failed || place >= uint64(len(f.places)) || f.places[place] <= f.loop {
		return 0, false
	}
	i, stillOpen := slices.BinarySearch(f.open, f.places[place])
	return uint64(len(f.open) - 1 - i), stillOpen
}

// placeIsPrivate reports whether nothing would notice that a jump has left the first local
// alone: it is read only where it has just been set, and by a table at the very start, to which
// every way back sets it.
func placeIsPrivate(code []instruction) bool {
	start := slices.IndexFunc(code, func(in instruction) bool { return in.op() != opBlock && in.op() != opLoop })
	var open []byte
	for at, in := range code {
		switch in.op() {
		case opBlock, opIf:
			open = append(open, opBlock)
		case opLoop:
			if open = append(open, opBlock); at < start {
				open[len(open)-1] = opLoop
			}
		case opEnd:
			open = open[:max(0, len(open)-1)]
		case opBr, opBrIf, opBrTable:
			r := wasmReader{rest: in[1:]}
			if in.op() == opBrTable {
				r.number()
			}
			for len(r.rest) > 0 && !r.failed {
				i := len(open) - 1 - int(r.number())
				if i >= 0 && open[i] == opLoop && (in.op() != opBr || !bytes.Equal(code[at-1], setPlace)) {
					return false
				}
			}
		case opLocalGet:
			justSet := at >= 2 && bytes.Equal(code[at-2], setPlace) && code[at-1].op() == opI32Const
			if in.operand() == 0 && at != start && !justSet {
				return false
			}
		}
	}
	return true
}

func exitsWithOne(code []instruction) bool {
	if len(code) < 4 || !bytes.Equal(code[0], []byte{opBlock, emptyType}) || !bytes.Equal(code[len(code)-2], one) {
		return false
	}
	depth := 0
	for at, in := range code {
		switch in.op() {
		case opBlock, opLoop, opIf:
			depth++
		case opEnd:
			if depth--; depth == 0 {
				return at == len(code)-3
			}
		}
	}
	return false
}
