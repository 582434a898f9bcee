package vet

import (
	"go/ast"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

var sorters = []string{
	"slices.Sort", "slices.SortFunc", "slices.SortStableFunc",
	"sort.Sort", "sort.Stable", "sort.Slice", "sort.SliceStable", "sort.Ints", "sort.Strings", "sort.Float64s",
}

func (in *inspection) checkRange(c inspector.Cursor, loop *ast.RangeStmt) {
	if mayBeMap(in.TypesInfo.TypeOf(loop.X)) && !in.isOrderFree(c, loop.X, loop.Key) {
		in.Reportf(loop.Pos(), "range %s", orderAdvice)
	}
}

// losesOrder reports whether a sequence from a map is used in such a way that
// its order cannot matter.
func (in *inspection) losesOrder(sequence inspector.Cursor) bool {
	user := sequence.Parent()
	switch n := user.Node().(type) {
	case *ast.RangeStmt:
		switch call, name := asCall(in.TypesInfo, n.X); name {
		case "maps.Keys", "maps.All":
			return in.isOrderFree(user, call.Args[0], n.Key)
		case "maps.Values":
			return in.isOrderFree(user, call.Args[0], nil)
		}
	case *ast.AssignStmt:
		return len(n.Lhs) == 1 && in.isSortedNext(user, placeOf(in.TypesInfo, n.Lhs[0]))
	case *ast.ValueSpec:
		return len(n.Names) == 1 && in.isSortedNext(user, placeOf(in.TypesInfo, n.Names[0]))
	case *ast.CallExpr:
		switch _, name := asCall(in.TypesInfo, n); name {
		case "slices.Sorted", "slices.SortedFunc", "slices.SortedStableFunc", "slices.Min", "slices.Max",
			"slices.Contains", "maps.Collect", "maps.Insert", "len":
			return true
		case "slices.Collect", "slices.AppendSeq":
			return in.losesOrder(user)
		}
	}
	return false
}

// isSortedNext reports whether the first use of a list after a statement, but
// for taking its length, is to sort it.
func (in *inspection) isSortedNext(c inspector.Cursor, list place) bool {
	for ; c.ParentEdgeKind() != edge.FuncDecl_Body && c.ParentEdgeKind() != edge.FuncLit_Body; c = c.Parent() {
		switch c.ParentEdgeKind() {
		case edge.File_Decls:
			return false
		case edge.BlockStmt_List, edge.CaseClause_Body:
			for next, ok := c.NextSibling(); ok; next, ok = next.NextSibling() {
				if in.sorts(next.Node(), list) {
					return true
				}
				if in.seesOrder(next.Node(), list) {
					return false
				}
			}
		}
	}
	return false
}

func (in *inspection) sorts(statement ast.Node, list place) bool {
	s, ok := statement.(*ast.ExprStmt)
	if !ok {
		return false
	}
	call, name := asCall(in.TypesInfo, s.X)
	return slices.Contains(sorters, name) && slices.Contains(placesIn(in.TypesInfo, call.Args[0]), list)
}

func (in *inspection) seesOrder(statement ast.Node, list place) (sees bool) {
	ast.Inspect(statement, func(n ast.Node) bool {
		if _, name := asCall(in.TypesInfo, n); name == "len" {
			return false
		}
		switch n := n.(type) {
		case *ast.AssignStmt:
			if added, ok := in.appended(n); ok && placeOf(in.TypesInfo, n.Lhs[0]) == list {
				sees = sees || slices.ContainsFunc(added, func(e ast.Expr) bool { return in.seesOrder(e, list) })
				return false
			}
		case ast.Expr:
			if placeOf(in.TypesInfo, n).root != nil {
				sees = sees || slices.ContainsFunc(placesIn(in.TypesInfo, n), list.overlaps)
				return false
			}
		}
		return true
	})
	return sees
}

// appended returns what a statement of the form s = append(s, ...) adds.
func (in *inspection) appended(s *ast.AssignStmt) (added []ast.Expr, ok bool) {
	call, name := asCall(in.TypesInfo, s.Rhs[0])
	if len(s.Lhs) != 1 || name != "append" || placeOf(in.TypesInfo, call.Args[0]) != placeOf(in.TypesInfo, s.Lhs[0]) {
		return nil, false
	}
	return call.Args[1:], true
}
