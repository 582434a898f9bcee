package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

var (
	purePackages  = []string{"cmp", "math", "math/bits", "strconv", "strings", "time", "unicode", "unicode/utf8", fixedPath}
	pureFunctions = strings.Fields(`len cap min max make new panic real imag complex
		bytes.Clone bytes.Equal errors.New fmt.Errorf fmt.Sprint fmt.Sprintf maps.Clone maps.Equal
		slices.Clone slices.Contains slices.Equal slices.Index slices.Max slices.Min`)
)

// isPure reports whether code surely changes nothing but its own variables.
func (in *inspection) isPure(code ast.Node) bool {
	isOuter := func(target ast.Expr) bool {
		p := placeOf(in.TypesInfo, target)
		if name, ok := target.(*ast.Ident); ok && p.root == nil {
			return name.Name != "_" && in.TypesInfo.Uses[name] != nil
		}
		return p.root == nil || !encloses(code, p.root.Pos()) || isIndirect(in.TypesInfo, target)
	}
	for n := range ast.Preorder(code) {
		impure := hasHiddenEffect(in.TypesInfo, n)
		switch n := n.(type) {
		case *ast.AssignStmt:
			impure = slices.ContainsFunc(n.Lhs, isOuter)
		case *ast.IncDecStmt:
			impure = isOuter(n.X)
		case *ast.CallExpr:
			impure = !in.isPureCall(n)
		}
		if impure {
			return false
		}
	}
	return true
}

func (in *inspection) isPureCall(call *ast.CallExpr) bool {
	_, name := asCall(in.TypesInfo, call)
	if name == "append" { // pure only onto a new slice
		return placeOf(in.TypesInfo, call.Args[0]).root == nil && len(placesIn(in.TypesInfo, call.Args[0])) == 0
	}
	if in.TypesInfo.Types[call.Fun].IsType() || slices.Contains(pureFunctions, name) {
		return true
	}
	fn := typeutil.StaticCallee(in.TypesInfo, call)
	if fn == nil {
		return false
	}
	if decl, ok := in.declarations[fn]; ok {
		if _, seen := in.pure[fn]; !seen {
			in.pure[fn] = false // for a function that calls itself
			in.pure[fn] = in.isPure(decl.Node())
		}
		return in.pure[fn]
	}
	_, changesReceiver := receiverOf(fn).(*types.Pointer)
	return !changesReceiver && slices.Contains(purePackages, fn.Pkg().Path())
}

// hasHiddenEffect reports whether a node uses a channel, or runs an iterator.
func hasHiddenEffect(info *types.Info, n ast.Node) bool {
	switch n := n.(type) {
	case *ast.SendStmt:
		return true
	case *ast.UnaryExpr:
		return n.Op == token.ARROW
	case *ast.RangeStmt:
		switch info.TypeOf(n.X).Underlying().(type) {
		case *types.Chan, *types.Signature:
			return true
		}
	}
	return false
}

// isIndirect reports whether the way to a place leads through a pointer, a slice
// or a map, and so out of the variable that it starts from.
func isIndirect(info *types.Info, e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.StarExpr:
		return true
	case *ast.SelectorExpr:
		selection := info.Selections[e]
		return selection != nil && (selection.Indirect() || isIndirect(info, e.X))
	case *ast.IndexExpr:
		_, isArray := info.TypeOf(e.X).Underlying().(*types.Array)
		return !isArray || isIndirect(info, e.X)
	}
	return false
}
