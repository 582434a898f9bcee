package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// sharedMethods must do the same on every peer. State is among them for the
// functions that it returns.
var sharedMethods = []string{"Step", "New", "State"}

// search goes breadth first through what games reach.
type search struct {
	*callGraph
	waived       waivers
	initializers map[types.Object]initializer
	writers      map[types.Object][]*ssa.Function

	queue     []func()
	functions map[*ssa.Function]bool
	variables map[types.Object]bool
	// running holds the functions that a run calls, short of those that only start-up does.
	running []*ssa.Function
	// entries are the games' own methods, and callers the calls of each function reached.
	entries []*ssa.Function
	callers map[*ssa.Function][]ssa.CallInstruction
	// startUp holds the variables whose start-up code is yet to be followed.
	startUp []func()
	// code holds every function and initializer, and paths those that are reached.
	code  []ast.Node
	paths map[ast.Node][]string
	// hazards are those that no single package shows: calls of a function value
	// that turns out to be one such as time.Now.
	hazards []hazard
}

// initializer is the expression that a package variable starts from.
type initializer struct {
	value ast.Expr
	info  *types.Info
}

func reach(p *program, games []types.Type, waived waivers) *search {
	s := &search{
		callGraph: newCallGraph(p), waived: waived, initializers: map[types.Object]initializer{},
		functions: map[*ssa.Function]bool{}, variables: map[types.Object]bool{}, paths: map[ast.Node][]string{},
		callers: map[*ssa.Function][]ssa.CallInstruction{},
	}
	s.writers = s.startUpWriters()
	for _, pkg := range p.read {
		for _, init := range pkg.TypesInfo.InitOrder {
			s.code = append(s.code, init.Rhs)
			for _, v := range init.Lhs {
				s.initializers[v] = initializer{init.Rhs, pkg.TypesInfo}
			}
		}
		for _, file := range pkg.Syntax {
			for n := range ast.Preorder(file) {
				switch n.(type) {
				case *ast.FuncDecl, *ast.FuncLit:
					s.code = append(s.code, n)
				}
			}
		}
	}
	for _, name := range sharedMethods {
		for _, game := range games {
			s.entries = append(s.entries, s.methods(game, name)...)
		}
	}
	s.enter(nil, s.entries...)
	s.drain()
	s.running = slices.SortedFunc(maps.Keys(s.functions), compareFunctions)
	for len(s.startUp) > 0 {
		s.queue, s.startUp = s.startUp, nil
		s.drain()
	}
	return s
}

func (s *search) drain() {
	for ; len(s.queue) > 0; s.queue = s.queue[1:] {
		s.queue[0]()
	}
}

// pathTo returns nil if no game reaches the innermost code around a position.
func (s *search) pathTo(pos token.Pos) []string {
	var nearest ast.Node
	for _, n := range s.code {
		if encloses(n, pos) && (nearest == nil || n.End()-n.Pos() < nearest.End()-nearest.Pos()) {
			nearest = n
		}
	}
	return s.paths[nearest]
}

func (s *search) enter(from []string, functions ...*ssa.Function) {
	for _, fn := range functions {
		if s.functions[fn] || s.waived.cover(declaredAt(fn)) {
			continue
		}
		s.functions[fn] = true
		path := from
		if name := nameOf(fn); name != "" {
			path = s.record(fn.Syntax(), from, name)
		}
		s.queue = append(s.queue, func() {
			for instruction := range instructionsOf(fn) {
				s.follow(path, instruction)
			}
		})
	}
}

func (s *search) record(code ast.Node, from []string, name string) []string {
	path := slices.Concat(from, []string{name})
	if code != nil && s.paths[code] == nil {
		s.paths[code] = path
	}
	return path
}

// follow counts a function as reached once it is mentioned, since code that is
// not read, such as slices.SortFunc, may be the one to call it.
func (s *search) follow(path []string, instruction ssa.Instruction) {
	waived := s.waived.cover(instruction.Pos())
	for _, operand := range instruction.Operands(nil) {
		switch v := (*operand).(type) {
		case *ssa.Function:
			if !waived || v.Parent() != nil { // a waiver does not extend to the lines of a closure
				s.enter(path, v)
			}
		case *ssa.Global:
			if !waived {
				s.startUp = append(s.startUp, func() { s.use(path, v.Object()) })
			}
		}
	}
	if waived {
		return
	}
	switch instruction := instruction.(type) {
	case *ssa.MakeInterface:
		s.enter(path, s.handedOver(instruction)...)
	case ssa.CallInstruction:
		s.enter(path, s.decodersCalledBy(instruction.Common())...)
		for _, callee := range s.callees(instruction) {
			s.callers[callee] = append(s.callers[callee], instruction)
		}
		for _, callee := range s.dynamicCallees(instruction) {
			if !s.functions[callee] && !s.isCallback(callee) {
				s.enter(path, callee)
			}
			if message := hazardOf(callee.Object()); message != "" {
				s.hazards = append(s.hazards, hazard{instruction.Pos(), message})
			}
		}
	}
}

// use reaches the code that gave a package variable its value at start-up.
func (s *search) use(from []string, variable types.Object) {
	if variable == nil || s.variables[variable] || s.waived.cover(variable.Pos()) {
		return
	}
	s.variables[variable] = true
	init := s.initializers[variable]
	path := s.record(init.value, from, "var "+shortName(variable))
	s.enter(path, s.writers[variable]...)
	if init.value == nil {
		return
	}
	for _, closure := range s.Package(variable.Pkg()).Func("init").AnonFuncs {
		if encloses(init.value, closure.Pos()) {
			s.enter(path, closure)
		}
	}
	ast.Inspect(init.value, func(n ast.Node) bool {
		if name, ok := n.(*ast.Ident); ok && !s.waived.cover(n.Pos()) {
			if fn, ok := init.info.Uses[name].(*types.Func); ok {
				s.enter(path, s.instances(fn)...)
			} else if isPackageVariable(init.info.Uses[name]) {
				s.use(path, init.info.Uses[name])
			}
		}
		_, isClosure := n.(*ast.FuncLit)
		return !isClosure
	})
}

// declaredAt returns no position for a function that has no declaration of its own.
func declaredAt(fn *ssa.Function) token.Pos {
	if decl, ok := fn.Syntax().(*ast.FuncDecl); ok {
		return decl.End() - 1
	}
	return token.NoPos
}

// nameOf returns no name for what the compiler makes up, such as a wrapper.
func nameOf(fn *ssa.Function) string {
	switch fn.Syntax().(type) {
	case *ast.FuncDecl:
		return shortName(fn.Object())
	case *ast.FuncLit:
		for fn.Parent() != nil {
			fn = fn.Parent()
		}
		if fn.Object() == nil {
			return "a func in package " + fn.Pkg.Pkg.Name()
		}
		return "a func in " + shortName(fn.Object())
	}
	return ""
}
