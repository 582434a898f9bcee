package vet

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"
	"slices"
	"strconv"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

const (
	fusedMessage   = "some CPUs fuse this float sum with the product that feeds it; round the product, as in float64(x*y) + z, or use package fixed"
	complexMessage = "some CPUs fuse the parts of a complex product or quotient; write them out, as in float64(x*y) + z, or use fixed.Vec"
)

// floatFact tells a function's callers what inlining it could fuse. Both lists
// hold paths, such as ".X", by position. A receiver is the first parameter.
type floatFact struct {
	// products are the parts of results that may be a product not yet rounded.
	products map[int][]string
	// addends are the parts of parameters that the function adds to something.
	addends map[int][]string
}

// product is a place that may hold a product not yet rounded.
type product struct {
	place    place
	assigned token.Pos
}

// floatFlow follows products through one declaration, in the order of its text.
type floatFlow struct {
	*inspection
	parameters []*types.Var
	results    []*types.Var
	products   []product
	fact       *floatFact
}

// floatFactOf checks a function of this package when it is first asked about.
func (in *inspection) floatFactOf(fn *types.Func) *floatFact {
	if in.floatFacts[fn] == nil {
		in.floatFacts[fn] = new(floatFact) // for a function that calls itself
		if decl, ok := in.declarations[fn]; ok {
			in.floatFacts[fn] = in.checkFloats(decl, fn.Signature())
		}
	}
	return in.floatFacts[fn]
}

func (in *inspection) checkFloats(decl inspector.Cursor, signature *types.Signature) *floatFact {
	f := &floatFlow{inspection: in, fact: &floatFact{map[int][]string{}, map[int][]string{}}}
	if signature != nil {
		f.parameters = parametersOf(signature)
		f.results = slices.Collect(signature.Results().Variables())
	}
	f.visit(decl)
	return f.fact
}

// visit takes a node after its children, so that a value is read before it is assigned.
func (f *floatFlow) visit(c inspector.Cursor) {
	for child := range c.Children() {
		f.visit(child)
	}
	switch n := c.Node().(type) {
	case *ast.BinaryExpr:
		if f.TypesInfo.Types[n].Value == nil {
			f.operate(n.OpPos, n.Op, n.X, n.Y)
		}
	case *ast.IncDecStmt:
		f.operate(n.TokPos, token.ADD, n.X)
		f.assign(n.X, nil, c)
	case *ast.AssignStmt:
		if n.Tok == token.ASSIGN || n.Tok == token.DEFINE {
			f.assignAll(n.Lhs, n.Rhs, c)
			return
		}
		// The tokens += to &^= are in the order of their operators.
		long := &ast.BinaryExpr{X: n.Lhs[0], Op: n.Tok - token.ADD_ASSIGN + token.ADD, Y: n.Rhs[0]}
		f.operate(n.TokPos, long.Op, long.X, long.Y)
		f.assign(long.X, f.productsIn(long), c)
	case *ast.ValueSpec:
		targets := make([]ast.Expr, len(n.Names))
		for i, name := range n.Names {
			targets[i] = name
		}
		f.assignAll(targets, n.Values, c)
	case *ast.CallExpr:
		f.passArguments(n)
	case *ast.ReturnStmt:
		if innermost(c, (*ast.FuncLit)(nil)) == nil {
			f.noteResults(n.Results)
		}
	}
}

func (f *floatFlow) operate(pos token.Pos, operator token.Token, operands ...ast.Expr) {
	t := f.TypesInfo.TypeOf(operands[0])
	switch {
	case (operator == token.MUL || operator == token.QUO) && mayBeBasic(t, types.IsComplex):
		f.report(pos, complexMessage)
	case (operator == token.ADD || operator == token.SUB) && mayBeBasic(t, types.IsFloat):
		for _, operand := range operands {
			f.add(pos, operand, "")
		}
	}
}

// add notes that a part of a value is added to something.
func (f *floatFlow) add(pos token.Pos, value ast.Expr, path string) {
	if slices.Contains(f.productsIn(value), path) {
		f.report(pos, fusedMessage)
	}
	p := placeOf(f.TypesInfo, value)
	if i := slices.IndexFunc(f.parameters, func(v *types.Var) bool { return v == p.root }); i >= 0 {
		f.fact.addends[i] = union(f.fact.addends[i], p.path+path)
	}
}

func (f *floatFlow) passArguments(call *ast.CallExpr) {
	for i, argument := range withReceiver(f.TypesInfo, call) {
		for _, path := range f.factOfCall(call).addends[i] {
			f.add(call.Lparen, argument, path)
		}
	}
}

func (f *floatFlow) factOfCall(e ast.Expr) *floatFact {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok {
		if fn := typeutil.StaticCallee(f.TypesInfo, call); fn != nil {
			return f.floatFactOf(fn)
		}
	}
	return new(floatFact)
}

func (f *floatFlow) noteResults(values []ast.Expr) {
	for i, result := range f.results {
		paths := f.productsAt(place{root: result})
		if len(values) > 0 {
			paths = f.productsOfNth(values, i, len(f.results))
		}
		f.fact.products[i] = union(f.fact.products[i], paths...)
	}
}

func (f *floatFlow) assignAll(targets, values []ast.Expr, c inspector.Cursor) {
	if len(values) == 0 {
		return
	}
	paths := make([][]string, len(targets))
	for i := range targets {
		paths[i] = f.productsOfNth(values, i, len(targets))
	}
	for i, target := range targets {
		f.assign(target, paths[i], c)
	}
}

// assign forgets what the target held, unless the assignment is in a branch
// that the earlier one is outside of.
func (f *floatFlow) assign(target ast.Expr, paths []string, c inspector.Cursor) {
	p := placeOf(f.TypesInfo, target)
	block := innermost(c, (*ast.BlockStmt)(nil), (*ast.CaseClause)(nil), (*ast.File)(nil))
	f.products = slices.DeleteFunc(f.products, func(old product) bool { return p.holds(old.place) && encloses(block, old.assigned) })
	for _, path := range paths {
		f.products = append(f.products, product{p.at(path), target.Pos()})
	}
}

func (f *floatFlow) productsOfNth(values []ast.Expr, i, of int) []string {
	if len(values) == of {
		return f.productsIn(values[i])
	}
	return f.factOfCall(values[0]).products[i]
}

// productsIn returns the paths of the products in a value: "" for the value
// itself. A conversion rounds, so it has none.
func (f *floatFlow) productsIn(e ast.Expr) (paths []string) {
	if f.TypesInfo.Types[e].Value != nil {
		return nil
	}
	if p := placeOf(f.TypesInfo, e); p.root != nil {
		return f.productsAt(p)
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.BinaryExpr:
		exact := f.isPowerOfTwo(e.X) || f.isPowerOfTwo(e.Y)
		if e.Op == token.MUL && mayBeBasic(f.TypesInfo.TypeOf(e.X), types.IsFloat) && !exact {
			return []string{""}
		}
	case *ast.UnaryExpr:
		return f.productsIn(e.X)
	case *ast.CallExpr:
		return f.factOfCall(e).products[0]
	case *ast.SelectorExpr:
		for _, path := range f.productsIn(e.X) {
			if rest, ok := cutPath(path, "."+e.Sel.Name); ok {
				paths = append(paths, rest)
			}
		}
	case *ast.CompositeLit:
		for i := range e.Elts {
			part, value := f.element(e, i)
			for _, path := range f.productsIn(value) {
				paths = append(paths, part+path)
			}
		}
	}
	return paths
}

func (in *inspection) element(literal *ast.CompositeLit, i int) (path string, value ast.Expr) {
	fields, isStruct := pointedTo(in.TypesInfo.TypeOf(literal)).Underlying().(*types.Struct)
	switch pair, keyed := literal.Elts[i].(*ast.KeyValueExpr); {
	case keyed && isStruct:
		return "." + types.ExprString(pair.Key), pair.Value
	case keyed:
		return "[" + types.ExprString(pair.Key) + "]", pair.Value
	case isStruct:
		return "." + fields.Field(i).Name(), literal.Elts[i]
	}
	return "[" + strconv.Itoa(i) + "]", literal.Elts[i]
}

func (f *floatFlow) productsAt(p place) (paths []string) {
	for _, held := range f.products {
		if p.holds(held.place) {
			paths = union(paths, held.place.path[len(p.path):])
		}
	}
	return paths
}

// isPowerOfTwo recognises a factor that leaves nothing to round.
func (f *floatFlow) isPowerOfTwo(e ast.Expr) bool {
	value := f.TypesInfo.Types[e].Value
	if value == nil {
		return false
	}
	factor, _ := constant.Float64Val(constant.ToFloat(value))
	fraction, _ := math.Frexp(factor)
	return math.Abs(fraction) == 0.5
}

func union(set []string, more ...string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(set, more))))
}
