package vet

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

var negated = map[token.Token]token.Token{
	token.LSS: token.GEQ, token.GEQ: token.LSS, token.GTR: token.LEQ, token.LEQ: token.GTR, token.EQL: token.NEQ, token.NEQ: token.EQL,
}

// narrow applies what the branch from one block to another says of a number, which
// isNumber recognises among the values that are tested.
func (b *bounds) narrow(x interval, isNumber func(ssa.Value) bool, from, to *ssa.BasicBlock) interval {
	branch, ok := from.Instrs[len(from.Instrs)-1].(*ssa.If)
	if !ok {
		return x
	}
	holds := from.Succs[0] == to
	switch condition := branch.Cond.(type) {
	case *ssa.Call:
		if calleeName(condition.Common()) == "math.IsNaN" && isNumber(widened(condition.Call.Args[0])) && !holds {
			x.nan = false
		}
	case *ssa.BinOp:
		if isBasic(condition.X.Type(), types.IsInteger|types.IsFloat) {
			x = b.compared(x, isNumber, guard{condition.X, condition.Op, condition.Y, holds}, from)
			x = b.compared(x, isNumber, guard{condition.Y, mirrored[condition.Op], condition.X, holds}, from)
		}
	}
	return x
}

// guard is a comparison, and whether it held.
type guard struct {
	left     ssa.Value
	operator token.Token
	right    ssa.Value
	holds    bool
}

func (b *bounds) compared(x interval, isNumber func(ssa.Value) bool, g guard, block *ssa.BasicBlock) interval {
	tested := widened(g.left)
	call, _ := tested.(*ssa.Call)
	bySize := call != nil && !isNumber(tested) && calleeName(call.Common()) == "math.Abs" && isNumber(widened(call.Call.Args[0]))
	if !bySize && !isNumber(tested) {
		return x
	}
	operator := g.operator
	if !g.holds {
		operator = negated[operator]
	}
	allowed := satisfying(operator, b.at(g.right, block), isBasic(g.left.Type(), types.IsInteger))
	if bySize {
		allowed = interval{low: -allowed.high, high: allowed.high, gap: max(allowed.gap, allowed.low)}
	}
	// A NaN fails every comparison but !=.
	allowed.nan = g.holds == (g.operator == token.NEQ)
	return x.meet(allowed)
}

// widened looks through a conversion of a float32 to a float64.
func widened(v ssa.Value) ssa.Value {
	conversion, ok := v.(*ssa.Convert)
	if ok && isBasic(conversion.X.Type(), types.IsFloat) && v.Type().Underlying() == types.Typ[types.Float64] {
		return conversion.X
	}
	return v
}

// loaded goes back from a load to the stores and the tests of its address.
func (b *bounds) loaded(load *ssa.UnOp) interval {
	if global, ok := load.X.(*ssa.Global); ok && len(b.writers[global.Object()]) == 0 {
		if init := b.initializers[global.Object()]; init.value != nil && init.info.Types[init.value].Value != nil {
			return b.at(ssa.NewConst(init.info.Types[init.value].Value, load.Type()), nil)
		}
	}
	block := load.Block()
	return b.heldAfter(load, block, block.Instrs[:slices.Index(block.Instrs, ssa.Instruction(load))], nil)
}

// heldAfter returns what a load would give after the first instructions of a block.
// The way from there to the load leads through the later blocks.
func (b *bounds) heldAfter(load *ssa.UnOp, block *ssa.BasicBlock, done []ssa.Instruction, later []*ssa.BasicBlock) interval {
	b.effort++
	unknown := intervalOfType(load.Type())
	for _, instruction := range slices.Backward(done) {
		if st, ok := instruction.(*ssa.Store); ok && sameValue(st.Addr, load.X) {
			return b.at(st.Val, block)
		}
		if mayChange(instruction, load) {
			return unknown
		}
	}
	if len(block.Preds) == 0 || slices.Contains(later, block) || b.effort > maxEffort {
		return unknown
	}
	all := noNumber
	for _, from := range block.Preds {
		x := b.heldAfter(load, from, from.Instrs, append(later, block))
		all = all.join(b.narrow(x, func(tested ssa.Value) bool { return isStillHeld(tested, load, from) }, from, block))
	}
	return all
}

// isStillHeld reports whether a value is what a load would give at the end of a block.
func isStillHeld(v ssa.Value, load *ssa.UnOp, block *ssa.BasicBlock) bool {
	earlier, ok := v.(*ssa.UnOp)
	if !ok || earlier.Block() != block || !sameValue(earlier, load) {
		return false
	}
	since := block.Instrs[slices.Index(block.Instrs, ssa.Instruction(earlier)):]
	return !slices.ContainsFunc(since, func(instruction ssa.Instruction) bool { return mayChange(instruction, load) })
}

// mayChange reports whether an instruction may change what a load gives.
func mayChange(instruction ssa.Instruction, load *ssa.UnOp) bool {
	switch instruction := instruction.(type) {
	case *ssa.Store:
		stored, isField := instruction.Addr.(*ssa.FieldAddr)
		loaded, fromField := load.X.(*ssa.FieldAddr)
		if isBasic(instruction.Val.Type(), types.IsNumeric|types.IsBoolean|types.IsString) {
			otherField := isField && fromField && fieldOf(stored.X, stored.Field) != fieldOf(loaded.X, loaded.Field)
			return !otherField && types.Identical(instruction.Val.Type(), load.Type())
		}
		return true
	case ssa.CallInstruction:
		name := calleeName(instruction.Common())
		return !strings.HasPrefix(name, "math.") && !slices.Contains(pureFunctions, name)
	}
	return false
}
