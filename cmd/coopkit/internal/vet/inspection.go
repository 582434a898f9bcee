package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/packages"
)

// hazard is code whose result can differ between machines or between runs.
type hazard struct {
	pos     token.Pos
	message string
}

// inspection finds the hazards that the syntax of one package shows.
type inspection struct {
	*packages.Package
	// declarations holds the functions that have a body.
	declarations map[*types.Func]inspector.Cursor
	// definitions holds the value of each variable that is assigned just once.
	definitions map[types.Object]ast.Expr
	pure        map[*types.Func]bool
	// These also describe the functions of the packages that were inspected before.
	floatFacts  map[*types.Func]*floatFact
	comparisons map[*types.Func][]comparison

	hazards []hazard
}

// findHazards returns all hazards in the program, reached or not. It inspects each
// package after those that it imports.
func findHazards(p *program) (hazards []hazard) {
	floatFacts, comparisons := map[*types.Func]*floatFact{}, map[*types.Func][]comparison{}
	for pkg := range packages.Postorder(p.read) {
		if !slices.Contains(p.read, pkg) {
			continue
		}
		root := inspector.New(pkg.Syntax).Root()
		in := &inspection{
			Package: pkg, declarations: map[*types.Func]inspector.Cursor{}, definitions: definitionsIn(pkg.TypesInfo, root),
			pure: map[*types.Func]bool{}, floatFacts: floatFacts, comparisons: comparisons,
		}
		in.run(root)
		hazards = append(hazards, in.hazards...)
	}
	return hazards
}

// bodyOf returns nil for a function of another package.
func (in *inspection) bodyOf(fn *types.Func) *ast.BlockStmt {
	if decl, ok := in.declarations[fn]; ok {
		return decl.Node().(*ast.FuncDecl).Body
	}
	return nil
}

func (in *inspection) report(pos token.Pos, message string) {
	in.hazards = append(in.hazards, hazard{pos, message})
}

func (in *inspection) run(root inspector.Cursor) {
	for c := range root.Preorder((*ast.FuncDecl)(nil)) {
		if decl := c.Node().(*ast.FuncDecl); decl.Body != nil {
			in.declarations[in.TypesInfo.Defs[decl.Name].(*types.Func)] = c
		}
	}
	for c := range root.Preorder() {
		switch n := c.Node().(type) {
		case *ast.GoStmt:
			in.report(n.Pos(), "a goroutine "+goroutineAdvice)
		case *ast.SelectStmt:
			in.report(n.Pos(), "select goes by timing and by chance; keep what is pending in a slice in the state")
		case *ast.RangeStmt:
			in.checkRange(c, n)
		case *ast.Ident:
			in.checkName(c, n)
		case *ast.CallExpr:
			in.checkAddress(n)
		case *ast.FuncDecl:
			in.floatFactOf(in.TypesInfo.Defs[n.Name].(*types.Func))
			in.comparisonsOf(in.TypesInfo.Defs[n.Name].(*types.Func))
		case *ast.GenDecl:
			if _, topLevel := c.Parent().Node().(*ast.File); topLevel {
				in.checkFloats(c, nil)
			}
		}
	}
}

// innermost returns the nearest node of some types around a cursor, or nil.
func innermost(c inspector.Cursor, kinds ...ast.Node) ast.Node {
	for around := range c.Enclosing(kinds...) {
		return around.Node()
	}
	return nil
}
