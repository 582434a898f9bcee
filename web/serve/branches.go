package serve

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// shortenBranches returns a module that does the same, and gzips smaller.
// A Go function must be able to resume after any call, so it is compiled as
//
//	block                           ;; left when the goroutine is switched out
//	  loop
//	    block ... block             ;; one for each place to resume or jump to
//	      local.get $pc
//	      br_table ...
//	    end ... end                 ;; the code lies between these
//	  end
//	end
//	i32.const 1
//
// Every jump sets $pc and branches to the loop, and every call is followed by a
// branch out of the first block. The distance to those two changes after each
// end, so gzip finds few repeats. Here a forward jump goes straight to its block,
// and the branch after a call becomes a return. Return addresses are constants
// in the code and stay as they are, so stack traces do too.
// A function of any other shape is left as it is.
func shortenBranches(wasm []byte) []byte {
	return editSection(wasm, codeSection, func(section []byte) ([]byte, bool) {
		r := wasmReader{rest: section}
		count := r.number()
		out := binary.AppendUvarint(nil, count)
		var f function
		for ; count > 0 && !r.failed; count-- {
			body := r.sized()
			if f.read(body) {
				f.jumpDirectly()
				f.returnDirectly()
				body = f.encode()
			}
			out = appendSized(out, body)
		}
		return out, !r.failed && len(r.rest) == 0
	})
}

var (
	getPC     = []byte{opLocalGet, 0}
	setPC     = []byte{opLocalSet, 0}
	pushOne   = []byte{opI32Const, 1}
	returnOne = []byte{opIf, noResult, opI32Const, 1, opReturn, opEnd}
)

// function is the body of a function, whose first local is $pc.
type function struct {
	locals []byte
	code   []instruction
}

type instruction struct {
	op byte
	// encoded is what will be written. An edit changes nothing else, so indexes hold.
	encoded []byte
	// depth counts the blocks around it.
	depth int
	// target is the index of the block that a br or br_if names, or -1.
	target int
	// end is the index of a block's end.
	end int
}

// read reports whether all of the body was understood.
func (f *function) read(body []byte) bool {
	r := wasmReader{rest: body}
	for count := r.number(); count > 0 && !r.failed; count-- {
		r.number() // so many
		r.byte()   // of this type
	}
	f.locals, f.code = body[:len(body)-len(r.rest)], f.code[:0]
	var open []int
	for !r.failed {
		from := r.rest
		op := r.byte()
		operand := int(r.operands(op))
		in := instruction{op: op, encoded: from[:len(from)-len(r.rest)], depth: len(open), target: -1}
		if (op == opBr || op == opBrIf) && operand < len(open) {
			in.target = open[len(open)-1-operand]
		}
		f.code = append(f.code, in)
		switch {
		case op == opBlock, op == opLoop, op == opIf:
			open = append(open, len(f.code)-1)
		case op == opEnd && len(open) == 0:
			return len(r.rest) == 0
		case op == opEnd:
			f.code[open[len(open)-1]].end = len(f.code) - 1
			open = open[:len(open)-1]
		}
	}
	return false
}

func (f *function) encode() []byte {
	body := bytes.Clone(f.locals)
	for _, in := range f.code {
		body = append(body, in.encoded...)
	}
	return body
}

func (f *function) is(i int, encoded []byte) bool {
	return i >= 0 && bytes.Equal(f.code[i].encoded, encoded)
}

// jumpDirectly replaces "i32.const pc; local.set $pc; br loop" with a branch
// to the block that the table would pick, if the jump is inside that block.
func (f *function) jumpDirectly() {
	loop, table, ok := f.dispatcher()
	if !ok {
		return
	}
	r := wasmReader{rest: f.code[table].encoded[1:]}
	labels := r.labels()
	// The innermost block is just before the local.get.
	innermost := table - 2
	if innermost-slices.Max(labels) <= loop {
		return
	}
	for i, in := range f.code {
		if in.target != loop || f.code[i-2].op != opI32Const {
			continue
		}
		r := wasmReader{rest: f.code[i-2].encoded[1:]}
		pc := int(r.natural())
		block := innermost - labels[min(pc, len(labels)-1)]
		if r.failed || f.code[block].end < i {
			continue
		}
		distance := in.depth - 1 - f.code[block].depth
		f.code[i-2].encoded, f.code[i-1].encoded = nil, nil
		f.code[i].encoded = binary.AppendUvarint([]byte{opBr}, uint64(distance))
	}
}

// dispatcher finds the first loop and its br_table. It also checks that nothing could
// read a $pc that a jump left behind, since a direct jump does not set it.
func (f *function) dispatcher() (loop, table int, ok bool) {
	for loop < len(f.code) && f.code[loop].op != opLoop {
		loop++
	}
	table = loop + 1
	for table < len(f.code) && f.code[table].op == opBlock {
		table++
	}
	table++
	if table >= len(f.code) || !f.is(table-1, getPC) || f.code[table].op != opBrTable {
		return 0, 0, false
	}
	for i, in := range f.code {
		// An indirect call keeps its callee in $pc while it pushes an argument.
		justSet := f.is(i-2, setPC) && f.code[i-1].op == opI32Const
		switch {
		case in.op == opBrTable && i != table,
			in.target == loop && (in.op != opBr || !f.is(i-1, setPC)),
			f.is(i, getPC) && i != table-1 && !justSet:
			return 0, 0, false
		}
	}
	return loop, table, true
}

// returnDirectly replaces a br_if to the function's final "i32.const 1" with a return of 1.
func (f *function) returnDirectly() {
	last := len(f.code) - 2
	if !f.is(last, pushOne) {
		return
	}
	for i, in := range f.code {
		if in.op != opBrIf || in.target < 0 {
			continue
		}
		if block := f.code[in.target]; block.op == opBlock && block.end == last-1 {
			f.code[i].encoded = returnOne
		}
	}
}
