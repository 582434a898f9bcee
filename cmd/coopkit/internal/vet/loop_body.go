package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// statement is told whether a break in it would leave the loop over the map.
func (l *mapLoop) statement(s ast.Stmt, outermost bool) {
	each := func(outermost bool, list ...ast.Stmt) {
		for len(list) > 0 {
			if len(list) > 1 && l.fillsNext(list[0], list[1]) {
				list = list[1:]
			}
			l.statement(list[0], outermost)
			list = list[1:]
		}
	}
	switch s := s.(type) {
	case nil, *ast.EmptyStmt:
	case *ast.BlockStmt:
		each(outermost, s.List...)
	case *ast.IfStmt:
		l.statement(s.Init, outermost)
		if !l.keepsExtreme(s) && !l.keepsBest(s) {
			l.read(s.Cond)
			l.statement(s.Body, outermost)
			l.statement(s.Else, outermost)
		}
	case *ast.SwitchStmt:
		l.read(s.Tag)
		each(false, s.Init, s.Body)
	case *ast.CaseClause:
		l.read(s.List...)
		each(false, s.Body...)
	case *ast.ForStmt:
		l.read(s.Cond)
		each(false, s.Init, s.Post, s.Body)
	case *ast.RangeStmt:
		l.opaque = l.opaque || s.Tok == token.ASSIGN || hasHiddenEffect(l.TypesInfo, s)
		l.read(s.X)
		each(false, s.Body)
	case *ast.DeclStmt:
		l.readNode(s)
	case *ast.IncDecStmt:
		l.write(s.X, l.arithmetic(s.X, s.Tok))
	case *ast.AssignStmt:
		l.assign(s)
	case *ast.ExprStmt:
		l.call(s.X)
	case *ast.BranchStmt:
		l.opaque = l.opaque || s.Label != nil
		if s.Tok == token.BREAK && outermost {
			l.exits = append(l.exits, "break")
		}
	case *ast.ReturnStmt:
		l.leave(s.Results)
	default:
		l.opaque = true
	}
}

func (l *mapLoop) leave(results []ast.Expr) {
	exit := "return"
	for _, result := range results {
		exit += " " + types.ExprString(result)
		l.read(result)
		l.opaque = l.opaque || slices.ContainsFunc(placesIn(l.TypesInfo, result), l.isLocal)
	}
	l.exits = append(l.exits, exit)
}

func (l *mapLoop) call(e ast.Expr) {
	call, name := asCall(l.TypesInfo, e)
	if name != "delete" {
		l.read(e)
		return
	}
	l.write(&ast.IndexExpr{X: call.Args[0], Index: call.Args[1]}, deleting)
}

func (l *mapLoop) assign(s *ast.AssignStmt) {
	kind, operands := l.classify(s)
	l.read(operands...)
	for _, target := range s.Lhs {
		if name, ok := target.(*ast.Ident); !ok || name.Name != "_" {
			l.write(target, kind)
		}
	}
}

// classify returns no effect for an assignment whose order may matter.
func (l *mapLoop) classify(s *ast.AssignStmt) (kind effect, operands []ast.Expr) {
	if added, ok := l.appended(s); ok {
		l.collect(collection{list: placeOf(l.TypesInfo, s.Lhs[0])}, added)
		return collecting, added
	}
	if len(s.Lhs) > 1 {
		return "", s.Rhs
	}
	target, value := s.Lhs[0], ast.Unparen(s.Rhs[0])
	if s.Tok != token.ASSIGN {
		return l.arithmetic(target, s.Tok), s.Rhs
	}
	if literal, ok := value.(*ast.CompositeLit); ok && len(literal.Elts) == 0 || l.TypesInfo.Types[value].Value != nil {
		return setting + effect(types.ExprString(value)), nil
	}
	switch call, name := asCall(l.TypesInfo, value); name {
	case "min", "max":
		kind, operands = effect(name), call.Args
	case fixedPath + ".Vec.Add":
		if method, ok := call.Fun.(*ast.SelectorExpr); ok {
			kind, operands = summing, []ast.Expr{method.X, call.Args[0]}
		}
	}
	if binary, ok := value.(*ast.BinaryExpr); ok && binary.Op == token.ADD {
		kind, operands = l.arithmetic(target, token.ADD_ASSIGN), []ast.Expr{binary.X, binary.Y}
	}
	if i := slices.IndexFunc(operands, func(e ast.Expr) bool { return sameText(e, target) }); i >= 0 {
		return kind, slices.Concat(operands[:i], operands[i+1:])
	}
	return "", s.Rhs
}

// fillsNext recognises list[i] = x before i++, and records the first.
func (l *mapLoop) fillsNext(first, second ast.Stmt) bool {
	fill, assigns := first.(*ast.AssignStmt)
	count, counts := second.(*ast.IncDecStmt)
	assigns = assigns && fill.Tok == token.ASSIGN && len(fill.Lhs) == 1
	if !assigns || !counts || count.Tok != token.INC {
		return false
	}
	slot, indexed := fill.Lhs[0].(*ast.IndexExpr)
	if !indexed || !sameText(slot.Index, count.X) || mayBeMap(l.TypesInfo.TypeOf(slot.X)) {
		return false
	}
	filled := collection{list: placeOf(l.TypesInfo, slot.X), counter: placeOf(l.TypesInfo, count.X)}
	if filled.counter.root == nil || l.isLocal(filled.counter) {
		return false
	}
	l.collect(filled, fill.Rhs)
	l.read(fill.Rhs...)
	l.write(slot.X, collecting)
	return true
}

// collect notes where the elements of a list hold their keys. A key tells elements
// apart only if a turn adds no more than one.
func (l *mapLoop) collect(filled collection, added []ast.Expr) {
	_, again := l.filled[filled.list]
	if !again && len(added) == 1 && !l.inInnerLoop(added[0]) {
		filled.keys = l.pathsOf(l.key, added[0])
	}
	l.filled[filled.list] = filled
}

func (l *mapLoop) inInnerLoop(e ast.Expr) bool {
	c, _ := l.cursor.FindNode(e)
	return innermost(c, (*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) != l.loop
}

// arithmetic commutes for integers alone: floats round, and strings join.
func (l *mapLoop) arithmetic(target ast.Expr, operator token.Token) effect {
	if mayBeBasic(l.TypesInfo.TypeOf(target), types.IsFloat|types.IsComplex|types.IsString) {
		return ""
	}
	return effectOfOperator[operator]
}

// keepsExtreme recognises if x > best { best = x }, and records it.
func (l *mapLoop) keepsExtreme(s *ast.IfStmt) bool {
	test, ok := s.Cond.(*ast.BinaryExpr)
	if !ok || s.Else != nil || len(s.Body.List) != 1 {
		return false
	}
	keep, ok := s.Body.List[0].(*ast.AssignStmt)
	greater, lesser := test.X, test.Y
	if test.Op == token.LSS || test.Op == token.LEQ {
		greater, lesser = lesser, greater
	} else if test.Op != token.GTR && test.Op != token.GEQ {
		return false
	}
	switch {
	case !ok || keep.Tok != token.ASSIGN || len(keep.Lhs) != 1:
		return false
	case sameText(keep.Lhs[0], lesser) && sameText(keep.Rhs[0], greater):
		l.write(lesser, "max")
	case sameText(keep.Lhs[0], greater) && sameText(keep.Rhs[0], lesser):
		l.write(greater, "min")
	default:
		return false
	}
	l.read(keep.Rhs...)
	return true
}

func (l *mapLoop) write(target ast.Expr, kind effect) {
	l.read(indexesOf(target)...)
	p := placeOf(l.TypesInfo, target)
	switch {
	case p.root == nil:
		l.opaque = true
	case l.isLocal(p) && !isIndirect(l.TypesInfo, target):
		l.opaque = l.opaque || p == l.key // which would no longer tell entries apart
	case l.isOwn(target):
		l.changes = append(l.changes, change{p, own})
	case kind == "":
		l.opaque = true
	default:
		l.changes = append(l.changes, change{p, kind})
	}
}

func (l *mapLoop) read(values ...ast.Expr) {
	for _, value := range values {
		if value != nil {
			l.readNode(value)
		}
	}
}

func (l *mapLoop) readNode(n ast.Node) {
	l.opaque = l.opaque || !l.isPure(n)
	l.reads = append(l.reads, placesIn(l.TypesInfo, n)...)
}

func sameText(a, b ast.Expr) bool { return types.ExprString(a) == types.ExprString(b) }
