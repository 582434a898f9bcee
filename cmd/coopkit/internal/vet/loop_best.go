package vet

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"
)

// maxCriteria bounds the cases that are tried, which triple with each.
const maxCriteria = 6

// selection is an if statement that keeps an entry which beats the best so far:
//
//	if hp > top || hp == top && id < best {
//		best, top = id, hp
//	}
type selection struct {
	*mapLoop
	// targets are assigned the values, and kept gives each value by its target's text.
	targets, values []ast.Expr
	kept            map[string]ast.Expr
	// criteria are the expressions of this turn that are compared with the best's.
	criteria []ast.Expr
	tests    map[ast.Expr]test
}

// test compares a criterion, on its left, with the best's.
type test struct {
	criterion int
	operator  token.Token
}

var mirrored = map[token.Token]token.Token{
	token.LSS: token.GTR, token.GTR: token.LSS, token.LEQ: token.GEQ, token.GEQ: token.LEQ, token.EQL: token.EQL, token.NEQ: token.NEQ,
}

// keepsBest recognises a selection that leaves no tie to the map's order, and records it.
func (l *mapLoop) keepsBest(s *ast.IfStmt) bool {
	c := &selection{mapLoop: l, kept: map[string]ast.Expr{}, tests: map[ast.Expr]test{}}
	condition := c.readBranches(s)
	if condition == nil {
		return false
	}
	// What does not mention the best is a filter.
	var filters, comparisons []ast.Expr
	for _, part := range operandsOf(condition, token.LAND) {
		if c.mentionsBest(part) {
			comparisons = append(comparisons, part)
		} else {
			filters = append(filters, part)
		}
	}
	if len(comparisons) != 1 {
		return false
	}
	ways := slices.DeleteFunc(operandsOf(comparisons[0], token.LOR), c.meansNoneYet)
	if !c.readTests(ways...) || !c.isStrictOrder(ways, nil) || !c.settlesTies() {
		return false
	}
	l.read(slices.Concat(filters, c.criteria, c.values)...)
	for _, target := range c.targets {
		l.write(target, choosing+effect(strconv.Itoa(int(s.Pos()))))
	}
	return true
}

// readBranches returns the condition on which the entry is kept, or nil if the statement
// does anything else. An else-if may leave out what it has just found to be equal.
func (c *selection) readBranches(s *ast.IfStmt) ast.Expr {
	c.targets, c.values = assignmentsIn(s.Body)
	if c.targets == nil {
		return nil
	}
	for i, target := range c.targets {
		c.kept[types.ExprString(target)] = c.values[i]
	}
	condition := s.Cond
	for s.Else != nil {
		next, ok := s.Else.(*ast.IfStmt)
		if !ok || next.Init != nil || !c.keepsTheSame(next) {
			return nil
		}
		condition = &ast.BinaryExpr{X: condition, Op: token.LOR, Y: next.Cond}
		s = next
	}
	return condition
}

func (c *selection) keepsTheSame(branch *ast.IfStmt) bool {
	missing := maps.Clone(c.kept)
	targets, values := assignmentsIn(branch.Body)
	for i, target := range targets {
		if !c.corresponds(values[i], target) {
			return false
		}
		delete(missing, types.ExprString(target))
	}
	for _, part := range operandsOf(branch.Cond, token.LAND) {
		e, ok := part.(*ast.BinaryExpr)
		if !ok || e.Op != token.EQL {
			continue
		}
		if c.corresponds(e.X, e.Y) || c.corresponds(e.Y, e.X) {
			delete(missing, types.ExprString(e.X))
			delete(missing, types.ExprString(e.Y))
		}
	}
	maps.DeleteFunc(missing, func(_ string, value ast.Expr) bool { return c.isConstant(value) })
	return targets != nil && len(missing) == 0
}

// assignmentsIn returns nothing for a block that does more than assign.
func assignmentsIn(block *ast.BlockStmt) (targets, values []ast.Expr) {
	for _, statement := range block.List {
		s, ok := statement.(*ast.AssignStmt)
		if !ok || s.Tok != token.ASSIGN || len(s.Lhs) != len(s.Rhs) {
			return nil, nil
		}
		targets = append(targets, s.Lhs...)
		values = append(values, s.Rhs...)
	}
	return targets, values
}

// operandsOf takes a chain of && or of || apart.
func operandsOf(e ast.Expr, operator token.Token) []ast.Expr {
	e = ast.Unparen(e)
	if chain, ok := e.(*ast.BinaryExpr); ok && chain.Op == operator {
		return append(operandsOf(chain.X, operator), operandsOf(chain.Y, operator)...)
	}
	return []ast.Expr{e}
}

func (c *selection) isConstant(e ast.Expr) bool {
	return c.TypesInfo.Types[e].Value != nil || c.TypesInfo.Types[e].IsNil()
}

func (c *selection) mentionsBest(e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		if part, ok := n.(ast.Expr); ok && c.kept[types.ExprString(part)] != nil {
			return true
		}
	}
	return false
}

// meansNoneYet recognises !found, and best == nil or best < 0 of the entry or its key.
func (c *selection) meansNoneYet(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.Ident:
		return c.isConstant(c.kept[e.Name])
	case *ast.UnaryExpr:
		return e.Op == token.NOT && c.meansNoneYet(e.X)
	case *ast.BinaryExpr:
		value := c.kept[types.ExprString(e.X)]
		isEntry := value != nil && (placeOf(c.TypesInfo, value) == c.key || c.TypesInfo.Types[e.Y].IsNil())
		findsUnset := e.Op == token.EQL || e.Op == token.LSS
		return isEntry && findsUnset && c.isConstant(e.Y)
	}
	return false
}

// corresponds reports whether own is to this turn what best is to the entry that is kept.
func (c *selection) corresponds(own, best ast.Expr) bool {
	own, best = ast.Unparen(own), ast.Unparen(best)
	if value := c.kept[types.ExprString(best)]; value != nil {
		return sameText(c.resolve(own), c.resolve(value))
	}
	if !c.mentionsBest(best) {
		return sameText(own, best)
	}
	switch best := best.(type) {
	case *ast.SelectorExpr:
		own, ok := c.resolve(own).(*ast.SelectorExpr)
		return ok && own.Sel.Name == best.Sel.Name && c.corresponds(own.X, best.X)
	case *ast.IndexExpr:
		own, ok := c.resolve(c.asEntry(own)).(*ast.IndexExpr)
		return ok && c.corresponds(own.X, best.X) && c.corresponds(own.Index, best.Index)
	case *ast.CallExpr:
		own, ok := c.resolve(own).(*ast.CallExpr)
		return ok && c.corresponds(own.Fun, best.Fun) && slices.EqualFunc(own.Args, best.Args, c.corresponds)
	}
	return false
}

// asEntry rewrites the loop's value as m[key].
func (c *selection) asEntry(e ast.Expr) ast.Expr {
	if c.loop.Value != nil && sameText(e, c.loop.Value) {
		return &ast.IndexExpr{X: c.loop.X, Index: c.loop.Key}
	}
	return e
}

// readTests reports whether conditions are made of tests alone.
func (c *selection) readTests(conditions ...ast.Expr) bool {
	for _, condition := range conditions {
		e, ok := ast.Unparen(condition).(*ast.BinaryExpr)
		switch {
		case !ok:
			return false
		case e.Op == token.LAND || e.Op == token.LOR:
			if !c.readTests(e.X, e.Y) {
				return false
			}
		case c.mentionsBest(e.Y) && c.corresponds(e.X, e.Y):
			c.tests[e] = test{c.criterion(e.X), e.Op}
		case c.mentionsBest(e.X) && c.corresponds(e.Y, e.X):
			c.tests[e] = test{c.criterion(e.Y), mirrored[e.Op]}
		default:
			return false
		}
	}
	return len(c.criteria) <= maxCriteria
}

func (c *selection) criterion(e ast.Expr) int {
	if i := slices.IndexFunc(c.criteria, func(known ast.Expr) bool { return sameText(known, e) }); i >= 0 {
		return i
	}
	c.criteria = append(c.criteria, e)
	return len(c.criteria) - 1
}

// isStrictOrder reports whether, with some criteria tied, one of the others decides
// alone, and so on to the last: whether the order is lexicographic.
func (c *selection) isStrictOrder(ways []ast.Expr, tied []int) bool {
	for i := range c.criteria {
		if !slices.Contains(tied, i) && c.decides(ways, i, tied) {
			return c.isStrictOrder(ways, append(tied, i))
		}
	}
	return len(tied) == len(c.criteria)
}

// decides reports whether a criterion wins one way and loses the other, whatever those
// that are not tied say.
func (c *selection) decides(ways []ast.Expr, criterion int, tied []int) bool {
	cases := [][]int64{nil}
	for i := range c.criteria {
		signs := []int64{-1, 0, 1}
		if i == criterion {
			signs = []int64{-1, 1}
		} else if slices.Contains(tied, i) {
			signs = []int64{0}
		}
		var longer [][]int64
		for _, before := range cases {
			for _, sign := range signs {
				longer = append(longer, append(slices.Clip(before), sign))
			}
		}
		cases = longer
	}
	greaterWins := map[bool]bool{}
	for _, signs := range cases {
		wins := slices.ContainsFunc(ways, func(way ast.Expr) bool { return c.holds(way, signs) })
		greaterWins[wins == (signs[criterion] > 0)] = true
	}
	return len(greaterWins) == 1
}

// holds evaluates a condition, given how each criterion compares with the best's.
func (c *selection) holds(condition ast.Expr, signs []int64) bool {
	e := ast.Unparen(condition).(*ast.BinaryExpr)
	switch e.Op {
	case token.LAND:
		return c.holds(e.X, signs) && c.holds(e.Y, signs)
	case token.LOR:
		return c.holds(e.X, signs) || c.holds(e.Y, signs)
	}
	t := c.tests[e]
	return constant.Compare(constant.MakeInt64(signs[t.criterion]), t.operator, constant.MakeInt64(0))
}

// settlesTies reports whether entries that tie on all criteria are one entry, or
// would leave the same behind.
func (c *selection) settlesTies() bool {
	if c.key.root != nil && covers(c.comparedIn(c.key), "", c.key.root.Type()) {
		return true
	}
	for _, variable := range []ast.Expr{c.loop.Key, c.loop.Value} {
		entry := placeOf(c.TypesInfo, variable)
		if entry.root == nil {
			continue
		}
		isCompared := func(id string) bool { return slices.Contains(c.comparedIn(entry), id) }
		if slices.ContainsFunc(c.idsOf(entry.root.Type()), isCompared) {
			return true
		}
	}
	return !slices.ContainsFunc(c.values, func(value ast.Expr) bool {
		return !c.isConstant(value) && !slices.ContainsFunc(c.criteria, func(e ast.Expr) bool { return sameText(e, value) })
	})
}

// comparedIn returns the paths of a variable that are criteria.
func (c *selection) comparedIn(variable place) (paths []string) {
	for _, criterion := range c.criteria {
		if p := c.operand(criterion); p.root == variable.root {
			paths = append(paths, p.path)
		}
	}
	return paths
}
