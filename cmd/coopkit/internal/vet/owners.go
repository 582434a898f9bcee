package vet

import (
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

const (
	// maxPath ends a search through types that point to themselves.
	maxPath = 10
	// maxQueries bounds the search for one write, which begins with what is nearest.
	maxQueries = 2000
)

// callStack holds the latest calls that a search has gone into, the last first.
type callStack [3]ssa.CallInstruction

// query asks whose memory a path from a value leads to.
type query struct {
	value ssa.Value
	path  accessPath
	calls callStack
	// read is the load that fetched the last pointer on the path.
	read ssa.Instruction
}

type queryKey struct {
	value ssa.Value
	path  [maxPath]*types.Var
	steps int
	calls callStack
	read  ssa.Instruction
}

// These functions without source return their first argument or a part of it, new
// lists of their arguments' elements, or something that their first argument holds.
var (
	passingOn = strings.Fields(`slices.Clip slices.Grow slices.Delete slices.DeleteFunc slices.Insert slices.Replace
		slices.Compact slices.CompactFunc sort.Reverse ssa:wrapnilchk`)
	copyingElements = strings.Fields(`slices.Clone maps.Clone slices.Values maps.Values slices.Collect
		slices.SortedFunc slices.SortedStableFunc slices.Repeat`)
	fetching = strings.Fields(`sync.Map.Load sync/atomic.Pointer.Load sync/atomic.Value.Load
		container/list.List.Front container/list.List.Back slices.MinFunc slices.MaxFunc`)
)

// owners follows a pointer back to where it comes from, through calls and through
// the memory that it was kept in.
type owners struct {
	*search
	stores *stores
	runs   map[*ssa.Function]bool
	// bound holds the receivers of each method value.
	bound map[*ssa.Function][]ssa.Value
	// unshared holds the queries that have found nothing.
	unshared map[queryKey]bool
}

func newOwners(s *search) *owners {
	o := &owners{search: s, stores: indexStores(s.running), runs: map[*ssa.Function]bool{}, bound: map[*ssa.Function][]ssa.Value{}, unshared: map[queryKey]bool{}}
	for _, fn := range s.callGraph.functions {
		for instruction := range instructionsOf(fn) {
			if closure, ok := instruction.(*ssa.MakeClosure); ok {
				method := closure.Fn.(*ssa.Function)
				o.bound[method] = append(o.bound[method], closure.Bindings[0])
			}
		}
	}
	for _, fn := range s.running {
		o.runs[fn] = true
	}
	return o
}

// of names the shared memory that a pointer may point into. It is empty if there is none.
func (o *owners) of(pointer ssa.Value) string {
	asked := map[queryKey]bool{}
	for queue := []query{{value: pointer, path: accessPath{behind}}}; len(queue) > 0; queue = queue[1:] {
		q := queue[0].simplified()
		key := q.key()
		deadEnd := len(q.path) == 0 || len(q.path) > maxPath
		if deadEnd || asked[key] || o.unshared[key] {
			continue
		}
		if owner := o.nameOwner(q); owner != "" || len(asked) == maxQueries {
			return owner
		}
		asked[key] = true
		queue = append(queue, o.sources(q)...)
		queue = append(queue, o.storedValues(q)...)
	}
	maps.Copy(o.unshared, asked)
	return ""
}

// simplified drops what makes no difference to the answer.
func (q query) simplified() query {
	q.value = captured(q.value)
	for len(q.path) > 0 && q.path[len(q.path)-1] != behind {
		q.path = q.path[:len(q.path)-1]
	}
	if q.read != nil && q.read.Parent() != q.value.Parent() {
		q.read = nil
	}
	return q
}

func (q query) key() queryKey {
	key := queryKey{value: q.value, steps: len(q.path), calls: q.calls, read: q.read}
	copy(key.path[:], q.path)
	return key
}

func (o *owners) nameOwner(q query) string {
	switch v := q.value.(type) {
	case *ssa.Global:
		if v.Object() != nil && o.read[v.Pkg.Pkg] && !o.waived.cover(v.Pos()) {
			return "the package variable " + shortName(v.Object())
		}
	case *ssa.Parameter:
		if slices.Contains(o.entries, v.Parent()) && v == v.Parent().Params[0] {
			return "a field of the rules"
		}
	case *ssa.Alloc:
		madeBeforeTheRun := !o.runs[v.Parent()] && v.Pos().IsValid()
		if madeBeforeTheRun && !o.waived.cover(v.Pos()) && isCaptured(v) {
			return "the captured variable " + v.Comment
		}
	}
	return ""
}

func isCaptured(variable *ssa.Alloc) bool {
	return slices.ContainsFunc(*variable.Referrers(), func(user ssa.Instruction) bool {
		_, ok := user.(*ssa.MakeClosure)
		return ok
	})
}

func (q query) about(value ssa.Value, path accessPath) query {
	q.value, q.path = value, path
	return q
}

// sources returns the values that a query's value may be taken from.
func (o *owners) sources(q query) (next []query) {
	if inner, path := stepBack(q.value, q.path); inner != nil {
		if load, ok := q.value.(*ssa.UnOp); ok && load.Op == token.MUL && !q.path.isDeep() {
			q.read = load
		}
		return []query{q.about(inner, path)}
	}
	switch v := q.value.(type) {
	case *ssa.Phi:
		for _, edge := range v.Edges {
			next = append(next, q.about(edge, q.path))
		}
	case *ssa.Parameter:
		return o.arguments(q, v)
	case *ssa.FreeVar:
		for _, receiver := range o.bound[v.Parent()] {
			next = append(next, q.about(receiver, q.path))
		}
	case *ssa.Extract:
		return o.results(q, v.Tuple.(*ssa.Call), v.Index)
	case *ssa.Call:
		return o.results(q, v, 0)
	}
	return next
}

// arguments goes back to the call that the search came in by, or else to every call.
func (o *owners) arguments(q query, parameter *ssa.Parameter) (next []query) {
	sites := o.callers[parameter.Parent()]
	if len(sites) == 0 {
		return o.givenToTheKit(q)
	}
	if slices.Contains(sites, q.calls[0]) {
		sites = []ssa.CallInstruction{q.calls[0]}
	}
	q.calls = callStack{q.calls[1], q.calls[2]}
	for _, site := range sites {
		if o.runs[site.Parent()] {
			next = append(next, q.about(argumentFor(parameter, site), q.path))
		}
	}
	return next
}

// givenToTheKit finds where a value that the kit passes was made, as New makes the state.
func (o *owners) givenToTheKit(q query) (next []query) {
	for _, fn := range o.running {
		results := fn.Signature.Results()
		if len(o.callers[fn]) == 0 && results.Len() > 0 && types.Identical(results.At(0).Type(), q.value.Type()) {
			for _, exit := range returnsOf(fn) {
				next = append(next, query{value: exit.Results[0], path: q.path})
			}
		}
	}
	return next
}

func (o *owners) results(q query, call *ssa.Call, index int) (next []query) {
	name, arguments := calleeName(call.Common()), call.Call.Args
	switch {
	case slices.Contains(passingOn, name):
		return []query{q.about(arguments[0], q.path)}
	case slices.Contains(fetching, name):
		return []query{q.about(arguments[0], q.path.after(behind))}
	case name == "append", slices.Contains(copyingElements, name):
		if q.path.isDeep() && !o.stores.replace(call, q.path, q.read) {
			for _, list := range arguments {
				next = append(next, q.about(list, q.path))
			}
		}
		if name == "append" && !o.isFull(arguments[0]) {
			next = append(next, q.about(arguments[0], q.path))
		}
		return next
	}
	callees := o.callees(call)
	if len(callees) == 0 && name == "" { // such as the function that sync.OnceValue returns
		return []query{q.about(call.Call.Value, q.path.after(behind))}
	}
	q.calls = callStack{call, q.calls[0], q.calls[1]}
	for _, callee := range callees {
		for _, exit := range returnsOf(callee) {
			if o.runs[callee] {
				next = append(next, q.about(exit.Results[index], q.path))
			}
		}
	}
	return next
}

// storedValues returns the values that running code may have put on a query's path.
func (o *owners) storedValues(q query) (next []query) {
	follow := func(candidates []store, path accessPath) {
		for _, st := range candidates {
			rest, ok := path.cut(st.path)
			_, copiesElements := st.at.(*ssa.Call)
			switch {
			case !ok || len(rest) == 0, copiesElements && !rest.isDeep():
			case (copiesElements || rest[0] != behind) && o.stores.replace(st.at, rest, q.read):
			default:
				next = append(next, q.about(st.value, rest))
			}
		}
	}
	follow(o.stores.byAllocation[q.value], q.path)
	if isPrivate(q.value) {
		return next
	}
	// Any code may hold a pointer to this memory.
	q.calls = callStack{}
	follow(o.stores.ofType(q.value.Type()), q.path)
	if o.isOrigin(q.value) {
		for i, step := range q.path {
			follow(o.stores.byField[step], q.path[i+1:])
		}
	}
	return next
}

// isOrigin reports whether a value is new memory, or is given by the kit, as the state is.
func (o *owners) isOrigin(v ssa.Value) bool {
	parameter, ok := v.(*ssa.Parameter)
	return isAllocation(v) || ok && len(o.callers[parameter.Parent()]) == 0
}

// isPrivate reports whether a value is a variable whose address stays in its function.
func isPrivate(v ssa.Value) bool {
	variable, ok := v.(*ssa.Alloc)
	return ok && !variable.Heap
}
