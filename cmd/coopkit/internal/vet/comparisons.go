package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// comparison says that code orders the same part of two of its parameters.
type comparison struct {
	// first is the lesser position. A receiver is the first parameter.
	first, second int
	// path is like ".Pos.X". It begins with indexed if the parameters are indexes.
	path string
}

// indexed begins the path of a list's element, in a function such as Less(i, j).
const indexed = "[]"

// wholeComparers order all of their two arguments.
var wholeComparers = strings.Fields(`cmp.Compare cmp.Less strings.Compare bytes.Compare slices.Compare
	time.Time.Compare time.Time.Before time.Time.After`)

func (in *inspection) comparisonsOf(fn *types.Func) []comparison {
	fn = fn.Origin()
	if slices.Contains(wholeComparers, fullName(fn)) {
		return []comparison{{0, 1, ""}}
	}
	if _, known := in.comparisons[fn]; !known && in.bodyOf(fn) != nil {
		in.comparisons[fn] = nil // for a function that calls itself
		in.comparisons[fn] = in.comparisonsIn(in.bodyOf(fn), parametersOf(fn.Signature()))
	}
	return in.comparisons[fn]
}

// comparisonsBy returns what a function value compares, by the arguments of a call of it.
func (in *inspection) comparisonsBy(function ast.Expr) []comparison {
	function = in.resolve(function)
	switch function := function.(type) {
	case *ast.FuncLit:
		return in.comparisonsOfLiteral(function)
	case *ast.CallExpr:
		return in.comparisonsBy(in.returnedBy(function))
	case nil:
		return nil
	}
	fn := typeutil.StaticCallee(in.TypesInfo, &ast.CallExpr{Fun: function})
	if fn == nil {
		return nil
	}
	all := slices.Clone(in.comparisonsOf(fn))
	if boundReceiver(in.TypesInfo, function) != nil {
		for i := range all {
			all[i].first--
			all[i].second--
		}
	}
	return all
}

func (in *inspection) comparisonsOfLiteral(function *ast.FuncLit) []comparison {
	return in.comparisonsIn(function.Body, parametersOf(in.TypesInfo.TypeOf(function).(*types.Signature)))
}

// returnedBy returns the function literal that a call's callee ends by returning, or nil.
func (in *inspection) returnedBy(call *ast.CallExpr) ast.Expr {
	body := in.bodyOf(typeutil.StaticCallee(in.TypesInfo, call))
	if body == nil || len(body.List) == 0 {
		return nil
	}
	if last, ok := body.List[len(body.List)-1].(*ast.ReturnStmt); ok && len(last.Results) == 1 {
		if literal, ok := last.Results[0].(*ast.FuncLit); ok {
			return literal
		}
	}
	return nil
}

func (in *inspection) comparisonsIn(body ast.Node, parameters []*types.Var) (found []comparison) {
	compare := func(x, y ast.Expr, part string) {
		a, b := in.operand(x), in.operand(y)
		i := slices.IndexFunc(parameters, func(v *types.Var) bool { return v == a.root })
		j := slices.IndexFunc(parameters, func(v *types.Var) bool { return v == b.root })
		c := comparison{min(i, j), max(i, j), a.path + part}
		ofTwoParameters := c.first >= 0 && i != j
		if ofTwoParameters && a.path == b.path && !slices.Contains(found, c) {
			found = append(found, c)
		}
	}
	for n := range ast.Preorder(body) {
		switch n := n.(type) {
		case *ast.BinaryExpr:
			if in.orders(n) {
				compare(n.X, n.Y, "")
			}
		case *ast.CallExpr:
			arguments := withReceiver(in.TypesInfo, n)
			for _, c := range in.comparisonsOfCall(n) {
				if c.second < len(arguments) {
					compare(arguments[c.first], arguments[c.second], c.path)
				}
			}
		}
	}
	return found
}

func (in *inspection) comparisonsOfCall(call *ast.CallExpr) []comparison {
	if fn := typeutil.StaticCallee(in.TypesInfo, call); fn != nil {
		return in.comparisonsOf(fn)
	}
	if literal, ok := in.resolve(call.Fun).(*ast.FuncLit); ok && !encloses(literal, call.Pos()) {
		return in.comparisonsOfLiteral(literal)
	}
	return nil
}

// orders reports whether an operator can put its operands in order. Booleans have
// only == and != for that.
func (in *inspection) orders(e *ast.BinaryExpr) bool {
	switch e.Op {
	case token.LSS, token.GTR, token.LEQ, token.GEQ, token.SUB:
		return true
	case token.EQL, token.NEQ:
		return mayBeBasic(in.TypesInfo.TypeOf(e.X), types.IsBoolean)
	}
	return false
}

// operand returns the part of a variable that an expression gives with nothing lost.
// For list[i] the variable is i.
func (in *inspection) operand(e ast.Expr) place {
	switch e := in.resolve(e).(type) {
	case *ast.Ident:
		return placeOf(in.TypesInfo, e)
	case *ast.SelectorExpr:
		if selection := in.TypesInfo.Selections[e]; selection != nil {
			return in.operand(e.X).at(selectedPath(selection))
		}
	case *ast.IndexExpr:
		if constant := in.TypesInfo.Types[e.Index].Value; constant != nil {
			return in.operand(e.X).at("[" + constant.String() + "]")
		}
		return in.operand(e.Index).at(indexed)
	case *ast.StarExpr:
		return in.operand(e.X)
	case *ast.UnaryExpr:
		return in.operand(e.X)
	case *ast.SliceExpr:
		if e.Low == nil && e.High == nil {
			return in.operand(e.X)
		}
	case *ast.CallExpr:
		if in.TypesInfo.Types[e.Fun].IsType() && in.keepsApart(in.TypesInfo.TypeOf(e.Args[0]), in.TypesInfo.TypeOf(e)) {
			return in.operand(e.Args[0])
		}
	}
	return place{}
}

// selectedPath spells out the embedded fields on the way to a field.
func selectedPath(selection *types.Selection) (path string) {
	t := selection.Recv()
	for _, i := range selection.Index() {
		fields, ok := pointedTo(t).Underlying().(*types.Struct)
		if !ok || selection.Kind() != types.FieldVal {
			return "." + selection.Obj().Name()
		}
		path += "." + fields.Field(i).Name()
		t = fields.Field(i).Type()
	}
	return path
}

// keepsApart reports whether a conversion leaves different values different.
func (in *inspection) keepsApart(from, to types.Type) bool {
	if types.Identical(from.Underlying(), to.Underlying()) {
		return true
	}
	return isBasic(from, types.IsInteger) && isBasic(to, types.IsInteger) && sizes.Sizeof(to) >= sizes.Sizeof(from)
}
