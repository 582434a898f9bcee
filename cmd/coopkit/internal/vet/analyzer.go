package vet

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/analysis/passes/inspect"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/packages"
)

var analyzer = &analysis.Analyzer{
	Name:      "determinism",
	Doc:       "report code whose result can differ between machines or between runs",
	Requires:  []*analysis.Analyzer{inspect.Analyzer},
	FactTypes: []analysis.Fact{new(floatFact), new(comparisonFact)},
	Run:       run,
}

// inspection is the analyzer's work on one package.
type inspection struct {
	*analysis.Pass
	declarations map[*types.Func]*ast.FuncDecl
	floatFacts   map[*types.Func]*floatFact
	pure         map[*types.Func]bool
	comparisons  map[*types.Func]*comparisonFact
	// definitions holds the value of each variable that is assigned just once.
	definitions map[types.Object]ast.Expr
}

func run(pass *analysis.Pass) (any, error) {
	root := pass.ResultOf[inspect.Analyzer].(*inspector.Inspector).Root()
	in := &inspection{
		Pass:         pass,
		declarations: map[*types.Func]*ast.FuncDecl{},
		floatFacts:   map[*types.Func]*floatFact{},
		pure:         map[*types.Func]bool{},
		comparisons:  map[*types.Func]*comparisonFact{},
		definitions:  definitionsIn(pass.TypesInfo, root),
	}
	for c := range root.Preorder((*ast.FuncDecl)(nil)) {
		if decl := c.Node().(*ast.FuncDecl); decl.Body != nil {
			in.declarations[pass.TypesInfo.Defs[decl.Name].(*types.Func)] = decl
		}
	}
	for c := range root.Preorder() {
		switch n := c.Node().(type) {
		case *ast.GoStmt:
			pass.Reportf(n.Pos(), "a goroutine %s", goroutineAdvice)
		case *ast.SelectStmt:
			pass.Reportf(n.Pos(), "select goes by timing and by chance; keep what is pending in a slice in the state")
		case *ast.RangeStmt:
			in.checkRange(c, n)
		case *ast.Ident:
			in.checkName(c, n)
		case *ast.CallExpr:
			in.checkAddress(n)
		case *ast.FuncDecl:
			in.floatFactOf(pass.TypesInfo.Defs[n.Name].(*types.Func))
			in.comparisonsOf(pass.TypesInfo.Defs[n.Name].(*types.Func))
		case *ast.GenDecl:
			if _, topLevel := c.Parent().Node().(*ast.File); topLevel {
				in.checkFloats(n, nil)
			}
		}
	}
	return nil, nil
}

// findHazards returns all hazards in the program, reached or not.
func findHazards(p *program) ([]analysis.Diagnostic, error) {
	// The checker follows imports for their facts, and trusted ones have no source.
	copies := map[*packages.Package]*packages.Package{}
	for _, pkg := range p.read {
		copies[pkg] = new(*pkg)
	}
	for pkg, pruned := range copies {
		pruned.Imports = map[string]*packages.Package{}
		for path, imported := range pkg.Imports {
			if copies[imported] != nil {
				pruned.Imports[path] = copies[imported]
			}
		}
	}
	graph, err := checker.Analyze([]*analysis.Analyzer{analyzer}, slices.Collect(maps.Values(copies)), nil)
	if err != nil {
		return nil, err
	}
	var hazards []analysis.Diagnostic
	for _, action := range graph.Roots {
		if action.Err != nil {
			return nil, action.Err
		}
		hazards = append(hazards, action.Diagnostics...)
	}
	return hazards, nil
}
