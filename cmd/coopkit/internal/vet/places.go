package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// place is a variable or a part of one, as it is written. Two names for the
// same memory are two places.
type place struct {
	root types.Object
	// path is like ".Units[i].HP".
	path string
}

// placeOf returns a place with no root for anything else, such as a call.
func placeOf(info *types.Info, e ast.Expr) place {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if v, ok := info.ObjectOf(e).(*types.Var); ok {
			return place{root: v}
		}
	case *ast.SelectorExpr:
		if selection := info.Selections[e]; selection == nil {
			return placeOf(info, e.Sel)
		} else if selection.Kind() == types.FieldVal {
			return placeOf(info, e.X).at("." + e.Sel.Name)
		}
	case *ast.IndexExpr:
		return placeOf(info, e.X).at(subscript(e))
	case *ast.StarExpr:
		return placeOf(info, e.X)
	}
	return place{}
}

func subscript(e *ast.IndexExpr) string { return "[" + types.ExprString(e.Index) + "]" }

func (p place) at(path string) place { return place{p.root, p.path + path} }

// holds reports whether q is p, or a part of it.
func (p place) holds(q place) bool {
	_, ok := cutPath(q.path, p.path)
	return ok && p.root != nil && p.root == q.root
}

func (p place) overlaps(q place) bool { return p.holds(q) || q.holds(p) }

// collection drops the path from its first index on, since two indexes that are
// written differently may be equal.
func (p place) collection() place {
	p.path, _, _ = strings.Cut(p.path, "[")
	return p
}

func cutPath(path, prefix string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(path, prefix)
	atBoundary := rest == "" || rest[0] == '.' || rest[0] == '['
	return rest, ok && atBoundary
}

// placesIn lists the places that a node mentions, each at its full length.
func placesIn(info *types.Info, n ast.Node) (places []place) {
	ast.Inspect(n, func(n ast.Node) bool {
		e, ok := n.(ast.Expr)
		if !ok || placeOf(info, e).root == nil {
			return true
		}
		places = append(places, placeOf(info, e))
		for _, index := range indexesOf(e) {
			places = append(places, placesIn(info, index)...)
		}
		return false
	})
	return places
}

// indexesOf returns the indexes on the way to a place.
func indexesOf(e ast.Expr) []ast.Expr {
	switch e := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		return indexesOf(e.X)
	case *ast.StarExpr:
		return indexesOf(e.X)
	case *ast.IndexExpr:
		return append(indexesOf(e.X), e.Index)
	}
	return nil
}

func encloses(n ast.Node, pos token.Pos) bool { return n.Pos() <= pos && pos < n.End() }
