package vet

import (
	"go/token"
	"iter"
	"slices"

	"golang.org/x/tools/go/ssa"
)

func instructionsOf(fn *ssa.Function) iter.Seq[ssa.Instruction] {
	return func(yield func(ssa.Instruction) bool) {
		for _, block := range fn.Blocks {
			for _, instruction := range block.Instrs {
				if !yield(instruction) {
					return
				}
			}
		}
	}
}

func returnsOf(fn *ssa.Function) (returns []*ssa.Return) {
	for _, block := range fn.Blocks {
		if last, ok := block.Instrs[len(block.Instrs)-1].(*ssa.Return); ok {
			returns = append(returns, last)
		}
	}
	return returns
}

// positionOf gives an instruction that the source only implies the position of its function.
func positionOf(instruction ssa.Instruction) token.Pos {
	if instruction.Pos().IsValid() {
		return instruction.Pos()
	}
	return instruction.Parent().Pos()
}

// calleeName is a fullName, or empty for a call of a function value.
func calleeName(call *ssa.CallCommon) string {
	if builtin, ok := call.Value.(*ssa.Builtin); ok {
		return builtin.Name()
	}
	if call.IsInvoke() {
		return fullName(call.Method)
	}
	// A method value has its receiver bound, and not among the arguments.
	if fn, ok := call.Value.(*ssa.Function); ok {
		return fullName(fn.Object())
	}
	return ""
}

// argumentsOf counts a receiver as the first, as a function's Params do.
func argumentsOf(call *ssa.CallCommon) []ssa.Value {
	if call.IsInvoke() {
		return append([]ssa.Value{call.Value}, call.Args...)
	}
	return call.Args
}

// argumentFor returns what a call passes for a parameter of its callee.
func argumentFor(parameter *ssa.Parameter, site ssa.CallInstruction) ssa.Value {
	return argumentsOf(site.Common())[slices.Index(parameter.Parent().Params, parameter)]
}

// captured returns the variable that a closure's free variable stands for, or else v.
func captured(v ssa.Value) ssa.Value {
	free, ok := v.(*ssa.FreeVar)
	if !ok || free.Parent().Parent() == nil {
		return v
	}
	for instruction := range instructionsOf(free.Parent().Parent()) {
		if closure, ok := instruction.(*ssa.MakeClosure); ok && closure.Fn == free.Parent() {
			return captured(closure.Bindings[slices.Index(free.Parent().FreeVars, free)])
		}
	}
	return v
}

// precedes reports whether every way to b in its function leads through a.
func precedes(a, b ssa.Instruction) bool {
	if a.Block() == b.Block() {
		return slices.Index(a.Block().Instrs, a) < slices.Index(a.Block().Instrs, b)
	}
	return a.Parent() == b.Parent() && a.Block().Dominates(b.Block())
}

// sameValue reports whether two values are computed alike. It takes two loads of one
// address for the same, whatever is stored between them.
func sameValue(a, b ssa.Value) bool {
	if a == b {
		return true
	}
	switch a := a.(type) {
	case *ssa.Const:
		b, ok := b.(*ssa.Const)
		return ok && a.String() == b.String()
	case *ssa.FieldAddr:
		b, ok := b.(*ssa.FieldAddr)
		return ok && a.Field == b.Field && sameValue(a.X, b.X)
	case *ssa.Field:
		b, ok := b.(*ssa.Field)
		return ok && a.Field == b.Field && sameValue(a.X, b.X)
	case *ssa.IndexAddr:
		b, ok := b.(*ssa.IndexAddr)
		return ok && sameValue(a.X, b.X) && sameValue(a.Index, b.Index)
	case *ssa.UnOp:
		b, ok := b.(*ssa.UnOp)
		return ok && a.Op == b.Op && sameValue(a.X, b.X)
	case *ssa.Convert:
		b, ok := b.(*ssa.Convert)
		return ok && a.Type() == b.Type() && sameValue(a.X, b.X)
	case *ssa.Call:
		return isLength(a) && isLength(b) && sameValue(a.Call.Args[0], b.(*ssa.Call).Call.Args[0])
	}
	return false
}

func isLength(v ssa.Value) bool {
	call, ok := v.(*ssa.Call)
	return ok && calleeName(call.Common()) == "len"
}
