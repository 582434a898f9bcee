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
		in.report(loop.Pos(), "range "+orderAdvice)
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
		return len(n.Lhs) == 1 && in.isSortedNext(user, collection{list: placeOf(in.TypesInfo, n.Lhs[0])})
	case *ast.ValueSpec:
		return len(n.Names) == 1 && in.isSortedNext(user, collection{list: placeOf(in.TypesInfo, n.Names[0])})
	case *ast.CallExpr:
		switch _, name := asCall(in.TypesInfo, n); name {
		case "slices.Sorted", "slices.Min", "slices.Max", "slices.Contains", "maps.Collect", "maps.Insert", "len":
			return true
		case "slices.SortedFunc", "slices.SortedStableFunc", "slices.MinFunc", "slices.MaxFunc":
			in.checkTies(n, nil)
			return true
		case "slices.Collect", "slices.AppendSeq":
			return in.losesOrder(user)
		}
	}
	return false
}

// collection is a list that is filled in a map's order.
type collection struct {
	list place
	// counter has a root if the list is filled by index.
	counter place
	// keys are the paths at which each element holds the key that it came from.
	keys []string
}

// isSortedNext reports whether the first use of a list after a statement, but
// for taking its length, is to sort it. Ties in that sort are a finding of their own.
func (in *inspection) isSortedNext(c inspector.Cursor, filled collection) bool {
	for ; c.ParentEdgeKind() != edge.FuncDecl_Body && c.ParentEdgeKind() != edge.FuncLit_Body; c = c.Parent() {
		switch c.ParentEdgeKind() {
		case edge.File_Decls:
			return false
		case edge.BlockStmt_List, edge.CaseClause_Body:
			for next, ok := c.NextSibling(); ok; next, ok = next.NextSibling() {
				if sort := in.sortOf(next.Node(), filled); sort != nil {
					in.checkTies(sort, filled.keys)
					return true
				}
				if !in.trims(next.Node(), filled) && in.seesOrder(next.Node(), filled.list) {
					return false
				}
			}
		}
	}
	return false
}

// sortOf returns the call in a statement that sorts all of a collection, or nil.
func (in *inspection) sortOf(statement ast.Node, filled collection) *ast.CallExpr {
	s, ok := statement.(*ast.ExprStmt)
	if !ok {
		return nil
	}
	call, name := asCall(in.TypesInfo, s.X)
	if !slices.Contains(sorters, name) || !slices.Contains(placesIn(in.TypesInfo, call.Args[0]), filled.list) {
		return nil
	}
	for n := range ast.Preorder(call.Args[0]) {
		if part, ok := n.(*ast.SliceExpr); ok && !in.isAllOf(part, filled) {
			return nil
		}
	}
	return call
}

// isAllOf recognises list[:] and list[:counter].
func (in *inspection) isAllOf(e ast.Expr, filled collection) bool {
	part, ok := e.(*ast.SliceExpr)
	if !ok || part.Low != nil || placeOf(in.TypesInfo, part.X) != filled.list {
		return false
	}
	toCounter := filled.counter.root != nil && placeOf(in.TypesInfo, part.High) == filled.counter
	return part.High == nil || toCounter
}

// trims recognises list = list[:counter].
func (in *inspection) trims(statement ast.Node, filled collection) bool {
	s, ok := statement.(*ast.AssignStmt)
	assignsList := ok && len(s.Lhs) == 1 && placeOf(in.TypesInfo, s.Lhs[0]) == filled.list
	return assignsList && in.isAllOf(s.Rhs[0], filled)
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
			// A function sees the list when it is used, and not when it is named.
			name, _ := n.Lhs[0].(*ast.Ident)
			_, namesFunction := in.definitions[in.TypesInfo.Defs[name]].(*ast.FuncLit)
			return !namesFunction || len(n.Lhs) > 1
		case ast.Expr:
			if function, ok := in.resolve(n).(*ast.FuncLit); ok && function.End() < n.Pos() && !isPackageVariable(placeOf(in.TypesInfo, n).root) {
				sees = sees || in.seesOrder(function.Body, list)
			}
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
