package vet

import (
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

const tiesMessage = "entries that tie here stay in the map's random order; compare their keys last, as in cmp.Or(..., cmp.Compare(a, b))"

var idNames = []string{"ID", "Id", "id"}

// checkTies reports a sort of what came from a map, unless it tells any two elements
// apart: by all of them, by an id, or by the map's key at one of the given paths.
func (in *inspection) checkTies(sort *ast.CallExpr, keys []string) {
	element, compared, ok := in.sortedBy(sort)
	if ok && !in.tellsApart(compared, element, keys) {
		in.report(sort.Pos(), tiesMessage)
	}
}

// sortedBy returns the type of a sort's elements, and the parts of them that it compares.
// It is not ok for the natural order of numbers and strings.
func (in *inspection) sortedBy(sort *ast.CallExpr) (element types.Type, compared []string, ok bool) {
	switch _, name := asCall(in.TypesInfo, sort); {
	case strings.HasSuffix(name, "Func"):
		signature := in.TypesInfo.TypeOf(sort.Args[1]).Underlying().(*types.Signature)
		return signature.Params().At(0).Type(), pathsCompared(in.comparisonsBy(sort.Args[1]), 0, ""), true
	case strings.HasPrefix(name, "sort.Slice"):
		return elementOf(in.TypesInfo.TypeOf(sort.Args[0])), pathsCompared(in.comparisonsBy(sort.Args[1]), 0, indexed), true
	case name == "sort.Sort", name == "sort.Stable":
		list := sort.Args[0]
		if reverse, name := asCall(in.TypesInfo, list); name == "sort.Reverse" {
			list = reverse.Args[0]
		}
		t := in.TypesInfo.TypeOf(list)
		less := methodOf(t, "Less")
		return elementOf(t), pathsCompared(in.comparisonsOf(less), 1, indexed), less.Pkg().Path() != "sort"
	}
	return nil, nil, false
}

// pathsCompared keeps the comparisons of one parameter with the next, and drops their prefix.
func pathsCompared(all []comparison, first int, prefix string) (paths []string) {
	for _, c := range all {
		if path, ok := strings.CutPrefix(c.path, prefix); ok && c.first == first && c.second == first+1 {
			paths = append(paths, path)
		}
	}
	return paths
}

// elementOf returns the elements of a slice, or of the first slice in a struct, or nil.
func elementOf(list types.Type) types.Type {
	switch t := pointedTo(list).Underlying().(type) {
	case *types.Slice:
		return t.Elem()
	case *types.Struct:
		for field := range t.Fields() {
			if slice, ok := field.Type().Underlying().(*types.Slice); ok {
				return slice.Elem()
			}
		}
	}
	return nil
}

func (in *inspection) tellsApart(compared []string, element types.Type, keys []string) bool {
	if element == nil {
		return false
	}
	for _, key := range slices.Concat([]string{""}, keys, in.idsOf(element)) {
		if covers(compared, key, typeAt(element, key)) {
			return true
		}
	}
	// The elements may be keys to values with ids, as in units[a].ID.
	return slices.ContainsFunc(idNames, func(name string) bool { return slices.Contains(compared, indexed+"."+name) })
}

// covers reports whether the compared paths leave out nothing of the part at a path.
func covers(compared []string, path string, t types.Type) bool {
	if slices.Contains(compared, path) {
		return true
	}
	if t == nil || !slices.ContainsFunc(compared, func(longer string) bool { return strings.HasPrefix(longer, path) }) {
		return false
	}
	switch t := pointedTo(t).Underlying().(type) {
	case *types.Struct:
		for field := range t.Fields() {
			if !covers(compared, path+"."+field.Name(), field.Type()) {
				return false
			}
		}
		return true
	case *types.Array:
		for i := range int(t.Len()) {
			if !covers(compared, path+"["+strconv.Itoa(i)+"]", t.Elem()) {
				return false
			}
		}
		return true
	}
	return false
}

// typeAt returns the type at a path of fields, or nil.
func typeAt(t types.Type, path string) types.Type {
	for _, name := range strings.Split(path, ".")[1:] {
		fields, ok := pointedTo(t).Underlying().(*types.Struct)
		if !ok {
			return nil
		}
		all := slices.Collect(fields.Fields())
		i := slices.IndexFunc(all, func(field *types.Var) bool { return field.Name() == name })
		if i < 0 {
			return nil
		}
		t = all[i].Type()
	}
	return t
}

// idsOf returns the fields that are taken to differ between any two values of a type
// in a map: one named ID, and those that this package files such values under.
func (in *inspection) idsOf(t types.Type) (paths []string) {
	for _, name := range idNames {
		if selection, ok := types.LookupSelection(t, true, in.Types, name); ok {
			paths = append(paths, selectedPath(&selection))
		}
	}
	for _, file := range in.Syntax {
		for n := range ast.Preorder(file) {
			if s, ok := n.(*ast.AssignStmt); ok && types.Identical(pointedTo(in.TypesInfo.TypeOf(s.Rhs[0])), pointedTo(t)) {
				paths = append(paths, in.filedUnder(s.Lhs[0], s.Rhs[0])...)
			}
		}
	}
	return paths
}

// filedUnder returns the field in m[v.Field] = v, or in m[k] = T{Field: k}.
func (in *inspection) filedUnder(target, value ast.Expr) []string {
	entry, ok := target.(*ast.IndexExpr)
	if !ok || !mayBeMap(in.TypesInfo.TypeOf(entry.X)) {
		return nil
	}
	key, whole := placeOf(in.TypesInfo, entry.Index), placeOf(in.TypesInfo, value)
	if whole.holds(key) {
		return []string{key.path[len(whole.path):]}
	}
	return in.pathsOf(key, value)
}
