package vet

import (
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/ast/inspector"
)

// definitionsIn returns the value of each variable that is declared with one, and
// is never assigned again.
func definitionsIn(info *types.Info, root inspector.Cursor) map[types.Object]ast.Expr {
	values := map[types.Object]ast.Expr{}
	var changed []ast.Expr
	for c := range root.Preorder((*ast.AssignStmt)(nil), (*ast.ValueSpec)(nil), (*ast.IncDecStmt)(nil)) {
		switch n := c.Node().(type) {
		case *ast.ValueSpec:
			if len(n.Names) == len(n.Values) {
				for i, name := range n.Names {
					values[info.Defs[name]] = n.Values[i]
				}
			}
		case *ast.IncDecStmt:
			changed = append(changed, n.X)
		case *ast.AssignStmt:
			for i, target := range n.Lhs {
				name, _ := target.(*ast.Ident)
				if info.Defs[name] == nil {
					changed = append(changed, target)
				} else if len(n.Lhs) == len(n.Rhs) {
					values[info.Defs[name]] = n.Rhs[i]
				}
			}
		}
	}
	for _, target := range changed {
		delete(values, placeOf(info, target).root)
	}
	delete(values, nil)
	return values
}

// resolve replaces a variable that is only a name for a value with that value.
func (in *inspection) resolve(e ast.Expr) ast.Expr {
	e = ast.Unparen(e)
	if name, ok := e.(*ast.Ident); ok && in.definitions[in.TypesInfo.Uses[name]] != nil {
		return in.resolve(in.definitions[in.TypesInfo.Uses[name]])
	}
	return e
}

// pathsOf returns the paths at which a value holds a variable.
func (in *inspection) pathsOf(variable place, value ast.Expr) (paths []string) {
	value = in.resolve(value)
	if variable.root != nil && placeOf(in.TypesInfo, value) == variable {
		return []string{""}
	}
	switch value := value.(type) {
	case *ast.UnaryExpr:
		return in.pathsOf(variable, value.X)
	case *ast.CompositeLit:
		for i := range value.Elts {
			part, element := in.element(value, i)
			for _, path := range in.pathsOf(variable, element) {
				paths = append(paths, part+path)
			}
		}
	}
	return paths
}
