package vet

import (
	"cmp"
	"go/ast"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/callgraph"
	"golang.org/x/tools/go/callgraph/cha"
	"golang.org/x/tools/go/callgraph/vta"
	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/ssa/ssautil"
)

// callGraph knows what each call may run. Only the packages that are read have
// function bodies.
type callGraph struct {
	*ssa.Program
	read      map[*types.Package]bool
	functions []*ssa.Function
	// flowing holds the callees whose values can flow to a call, and fitting all
	// those of the right type.
	flowing, fitting map[ssa.CallInstruction][]*ssa.Function
}

func newCallGraph(p *program) *callGraph {
	code, _ := ssautil.Packages(p.read, ssa.InstantiateGenerics)
	code.Build()
	g := &callGraph{Program: code, read: map[*types.Package]bool{}}
	for _, pkg := range p.read {
		g.read[pkg.Types] = true
	}
	all, byType := ssautil.AllFunctions(code), cha.CallGraph(code)
	g.functions = slices.SortedFunc(maps.Keys(all), compareFunctions)
	g.flowing, g.fitting = calleesBySite(vta.CallGraph(all, byType)), calleesBySite(byType)
	return g
}

// compareFunctions makes the reported paths the same on every run.
func compareFunctions(a, b *ssa.Function) int { return cmp.Compare(a.String(), b.String()) }

func calleesBySite(graph *callgraph.Graph) map[ssa.CallInstruction][]*ssa.Function {
	delete(graph.Nodes, nil) // the root, which is no function
	callees := map[ssa.CallInstruction][]*ssa.Function{}
	for _, fn := range slices.SortedFunc(maps.Keys(graph.Nodes), compareFunctions) {
		for _, call := range graph.Nodes[fn].In {
			callees[call.Site] = append(callees[call.Site], fn)
		}
	}
	return callees
}

// callees returns all that a call may run.
func (g *callGraph) callees(site ssa.CallInstruction) []*ssa.Function {
	if callee := site.Common().StaticCallee(); callee != nil {
		return []*ssa.Function{callee}
	}
	return g.dynamicCallees(site)
}

// dynamicCallees resolves a call of a function value or through an interface.
func (g *callGraph) dynamicCallees(site ssa.CallInstruction) []*ssa.Function {
	if site.Common().StaticCallee() != nil {
		return nil
	}
	callees := g.flowing[site]
	// A value from code that is not read may be any that fits. That is a useful
	// guess only for an interface of the game's own.
	if method := site.Common().Method; len(callees) == 0 && method != nil && g.read[method.Pkg()] {
		callees = g.fitting[site]
	}
	return callees
}

// isCallback reports whether a function literal is only ever passed down and called,
// as the body of a loop over an iterator is. It runs only if the code around it does,
// whoever else calls the function that it is passed to.
func (g *callGraph) isCallback(fn *ssa.Function) bool {
	_, isLoopBody := fn.Syntax().(*ast.RangeStmt)
	return isLoopBody || fn.Parent() != nil && g.isOnlyCalled(fn, map[ssa.Value]bool{})
}

func (g *callGraph) isOnlyCalled(function ssa.Value, seen map[ssa.Value]bool) bool {
	if seen[function] || function.Referrers() == nil {
		return seen[function]
	}
	seen[function] = true
	for _, user := range *function.Referrers() {
		var passedOn []ssa.Value
		switch user := user.(type) {
		case *ssa.MakeClosure:
			if user.Fn != function {
				return false
			}
			passedOn = append(passedOn, user)
		case *ssa.ChangeType:
			passedOn = append(passedOn, user)
		case *ssa.Call:
			passedOn = g.parametersGiven(function, user)
		default:
			return false
		}
		if slices.ContainsFunc(passedOn, func(v ssa.Value) bool { return !g.isOnlyCalled(v, seen) }) {
			return false
		}
	}
	return true
}

// parametersGiven returns the parameters that a call passes a value for.
func (g *callGraph) parametersGiven(v ssa.Value, call *ssa.Call) (parameters []ssa.Value) {
	for _, callee := range g.callees(call) {
		for _, parameter := range callee.Params {
			if argumentFor(parameter, call) == v {
				parameters = append(parameters, parameter)
			}
		}
	}
	return parameters
}

// methods returns a type's method. For a generic type, that is the method as it
// is declared and each instance of it.
func (g *callGraph) methods(t types.Type, name string) (found []*ssa.Function) {
	selection := g.MethodSets.MethodSet(t).Lookup(nil, name)
	if selection == nil {
		return nil
	}
	if method := g.MethodValue(selection); method != nil {
		return []*ssa.Function{method}
	}
	return g.instances(selection.Obj().(*types.Func))
}

func (g *callGraph) instances(fn *types.Func) []*ssa.Function {
	declared := g.FuncValue(fn.Origin())
	if declared == nil {
		return nil
	}
	found := []*ssa.Function{declared}
	for _, other := range g.functions {
		if other.Origin() == declared {
			found = append(found, other)
		}
	}
	return found
}

// handedOver returns the methods that code which is not read, such as sort.Sort,
// can call once a value is in one of its interfaces.
func (g *callGraph) handedOver(conversion *ssa.MakeInterface) (found []*ssa.Function) {
	for method := range conversion.Type().Underlying().(*types.Interface).Methods() {
		if !g.read[method.Pkg()] && method.Exported() {
			found = append(found, g.methods(conversion.X.Type(), method.Name())...)
		}
	}
	return found
}

// startUpWriters lists, for each package variable, the init functions and their
// helpers that write to it.
func (g *callGraph) startUpWriters() map[types.Object][]*ssa.Function {
	writers, seen := map[types.Object][]*ssa.Function{}, map[*ssa.Function]bool{}
	var visit func(fn *ssa.Function)
	visit = func(fn *ssa.Function) {
		if fn == nil || seen[fn] {
			return
		}
		seen[fn] = true
		for instruction := range instructionsOf(fn) {
			var written types.Object
			switch instruction := instruction.(type) {
			case *ssa.Store:
				written = variableBehind(instruction.Addr)
			case *ssa.MapUpdate:
				written = variableBehind(instruction.Map)
			case *ssa.Call:
				visit(instruction.Call.StaticCallee())
			}
			if written != nil && fn.Syntax() != nil {
				writers[written] = append(writers[written], fn)
			}
		}
	}
	for _, fn := range g.functions {
		if fn.Pkg != nil && fn == fn.Pkg.Func("init") {
			visit(fn)
		}
	}
	return writers
}

// variableBehind returns the package variable that a pointer leads into, or nil.
func variableBehind(pointer ssa.Value) types.Object {
	root, _ := rootOf(pointer, accessPath{behind})
	if global, ok := root.(*ssa.Global); ok {
		return global.Object()
	}
	return nil
}
