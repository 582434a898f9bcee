package vet

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

// declarationOf looks through a pointer. It returns nil for a type with no name.
func declarationOf(t types.Type) *types.TypeName {
	if named, ok := types.Unalias(pointedTo(t)).(*types.Named); ok {
		return named.Obj()
	}
	return nil
}

// pointedTo returns any type but a pointer as it is.
func pointedTo(t types.Type) types.Type {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		return pointer.Elem()
	}
	return t
}

// parametersOf counts a receiver as the first.
func parametersOf(signature *types.Signature) (parameters []*types.Var) {
	if signature.Recv() != nil {
		parameters = append(parameters, signature.Recv())
	}
	return slices.AppendSeq(parameters, signature.Params().Variables())
}

// withReceiver returns a call's arguments as parametersOf counts them.
func withReceiver(info *types.Info, call *ast.CallExpr) []ast.Expr {
	if receiver := boundReceiver(info, call.Fun); receiver != nil {
		return append([]ast.Expr{receiver}, call.Args...)
	}
	return call.Args
}

// boundReceiver returns the x of a method value x.M, or nil.
func boundReceiver(info *types.Info, e ast.Expr) ast.Expr {
	if method, ok := ast.Unparen(e).(*ast.SelectorExpr); ok {
		if selection := info.Selections[method]; selection != nil && selection.Kind() == types.MethodVal {
			return method.X
		}
	}
	return nil
}

// typeName is like "math/rand.Rand", also for a pointer to one.
func typeName(t types.Type) string {
	if declared := declarationOf(t); declared != nil && declared.Pkg() != nil {
		return declared.Pkg().Path() + "." + declared.Name()
	}
	return ""
}

// fullName is like "len", "time.Now" or "sync.Map.Range".
func fullName(obj types.Object) string {
	switch {
	case obj == nil:
		return ""
	case receiverOf(obj) != nil:
		return typeName(receiverOf(obj)) + "." + obj.Name()
	case obj.Pkg() == nil:
		return obj.Name()
	}
	return obj.Pkg().Path() + "." + obj.Name()
}

// shortName is fullName as a programmer writes it, with the package's name.
func shortName(obj types.Object) string {
	if declared := declarationOf(receiverOf(obj)); declared != nil {
		return obj.Pkg().Name() + "." + declared.Name() + "." + obj.Name()
	}
	return obj.Pkg().Name() + "." + obj.Name()
}

func receiverOf(obj types.Object) types.Type {
	if fn, ok := obj.(*types.Func); ok && fn.Signature().Recv() != nil {
		return fn.Signature().Recv().Type()
	}
	return nil
}

// asCall returns a node as a call, with the full name of what it calls.
func asCall(info *types.Info, n ast.Node) (*ast.CallExpr, string) {
	if e, ok := n.(ast.Expr); ok {
		if call, ok := ast.Unparen(e).(*ast.CallExpr); ok {
			return call, fullName(typeutil.Callee(info, call))
		}
	}
	return nil, ""
}

// mayBe tests an underlying type, or each that a type parameter allows.
func mayBe(t types.Type, test func(types.Type) bool) bool {
	if t == nil {
		return false
	}
	switch t := t.Underlying().(type) {
	case *types.Interface:
		for embedded := range t.EmbeddedTypes() {
			if mayBe(embedded, test) {
				return true
			}
		}
	case *types.Union:
		for term := range t.Terms() {
			if mayBe(term.Type(), test) {
				return true
			}
		}
	default:
		return test(t)
	}
	return false
}

func mayBeBasic(t types.Type, kinds types.BasicInfo) bool {
	return mayBe(t, func(t types.Type) bool { return isBasic(t, kinds) })
}

func mayBeMap(t types.Type) bool {
	return mayBe(t, func(t types.Type) bool {
		_, ok := t.(*types.Map)
		return ok
	})
}

func isPackageVariable(obj types.Object) bool {
	v, ok := obj.(*types.Var)
	return ok && v.Pkg() != nil && v.Parent() == v.Pkg().Scope()
}

// sizes are those of a 64-bit machine.
var sizes = types.SizesFor("gc", "amd64")

func isBasic(t types.Type, kinds types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&kinds != 0
}
