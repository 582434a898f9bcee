package vet

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/types/typeutil"
)

// accessPath leads from a value to some memory. Each step is a field, or is behind.
// The elements of an array are not told apart, and a slice, a map or a channel counts
// as a pointer to its elements.
type accessPath []*types.Var

// behind is the step through a pointer.
var behind *types.Var

func (p accessPath) after(step *types.Var) accessPath { return append(accessPath{step}, p...) }

// isDeep reports whether a path from a pointer leads on through another.
func (p accessPath) isDeep() bool { return len(p) > 1 && slices.Contains(p[1:], behind) }

func (p accessPath) cut(prefix accessPath) (rest accessPath, ok bool) {
	if len(p) < len(prefix) || !slices.Equal(p[:len(prefix)], prefix) {
		return nil, false
	}
	return p[len(prefix):], true
}

// store is an instruction that puts a value into memory, or copies a value's elements there.
type store struct {
	at    ssa.Instruction
	value ssa.Value
	// path leads to the memory from the store's key in its index.
	path accessPath
}

// stores indexes the stores of running code by what is known of their memory.
type stores struct {
	// byAllocation has those whose memory is made in their own function.
	byAllocation map[ssa.Value][]store
	// byField has those of the rest that go through a field, by the last, and byType
	// the others, by the type of the pointer that they begin with.
	byField map[*types.Var][]store
	byType  typeutil.Map
	// byFunction has them all, with their whole paths.
	byFunction map[*ssa.Function][]store
}

func indexStores(functions []*ssa.Function) *stores {
	s := &stores{byAllocation: map[ssa.Value][]store{}, byField: map[*types.Var][]store{}, byFunction: map[*ssa.Function][]store{}}
	for _, fn := range functions {
		for instruction := range instructionsOf(fn) {
			switch at := instruction.(type) {
			case *ssa.Store:
				s.add(at.Addr, store{at, at.Val, accessPath{behind}})
			case *ssa.MapUpdate:
				s.add(at.Map, store{at, at.Value, accessPath{behind}})
			case *ssa.Call:
				if name := calleeName(at.Common()); name == "copy" || name == "maps.Copy" {
					s.add(at.Call.Args[0], store{at, at.Call.Args[1], nil})
				}
			}
		}
	}
	return s
}

func (s *stores) add(target ssa.Value, st store) {
	target, st.path = rootOf(target, st.path)
	target = captured(target)
	s.byFunction[st.at.Parent()] = append(s.byFunction[st.at.Parent()], st)
	switch last := lastField(st.path); {
	case isAllocation(target):
		s.byAllocation[target] = append(s.byAllocation[target], st)
	case last >= 0:
		field := st.path[last]
		st.path = st.path[last+1:]
		s.byField[field] = append(s.byField[field], st)
	default:
		s.byType.Set(target.Type(), append(s.ofType(target.Type()), st))
	}
}

func (s *stores) ofType(t types.Type) []store {
	found, _ := s.byType.At(t).([]store)
	return found
}

// replace reports whether the pointer that a copy brings along at the end of a path is
// overwritten before it is read, as in u := template; u.Tags = slices.Clone(u.Tags).
func (s *stores) replace(copying ssa.Instruction, path accessPath, read ssa.Instruction) bool {
	end := len(path) - 1
	for end > 0 && path[end] != behind {
		end--
	}
	if end == 0 {
		return false
	}
	return slices.ContainsFunc(s.byFunction[copying.Parent()], func(later store) bool {
		inTime := read == nil || !precedes(copying, read) || !precedes(read, later.at)
		return inTime && endAlike(later.path, path[:end]) && precedes(copying, later.at)
	})
}

// endAlike reports whether two paths agree from the last field of the second, or as
// far back as that goes.
func endAlike(a, b accessPath) bool {
	b = b[max(lastField(b), 0):]
	return len(a) >= len(b) && slices.Equal(a[len(a)-len(b):], b)
}

func lastField(p accessPath) int {
	for i, step := range slices.Backward(p) {
		if step != behind {
			return i
		}
	}
	return -1
}

func isAllocation(v ssa.Value) bool {
	switch v.(type) {
	case *ssa.Alloc, *ssa.MakeSlice, *ssa.MakeMap, *ssa.MakeChan:
		return true
	}
	return false
}

// rootOf steps back as far as it can.
func rootOf(v ssa.Value, path accessPath) (ssa.Value, accessPath) {
	if inner, longer := stepBack(v, path); inner != nil {
		return rootOf(inner, longer)
	}
	return v, path
}

// stepBack returns the one value that v is taken from, and the path from that to the
// same memory. It returns nil if there is no such value.
func stepBack(v ssa.Value, path accessPath) (ssa.Value, accessPath) {
	switch v := v.(type) {
	case *ssa.FieldAddr:
		if rest, ok := path.cut(accessPath{behind}); ok {
			return v.X, rest.after(fieldOf(v.X, v.Field)).after(behind)
		}
	case *ssa.Field:
		return v.X, path.after(fieldOf(v.X, v.Field))
	case *ssa.UnOp:
		if v.Op == token.MUL || v.Op == token.ARROW {
			return v.X, path.after(behind)
		}
	case *ssa.Lookup:
		return v.X, path.after(behind)
	case *ssa.Next:
		return v.Iter.(*ssa.Range).X, path.after(behind)
	case *ssa.Extract:
		if _, called := v.Tuple.(*ssa.Call); !called {
			return v.Tuple, path
		}
	case *ssa.IndexAddr, *ssa.Index, *ssa.Slice, *ssa.SliceToArrayPointer,
		*ssa.ChangeType, *ssa.ChangeInterface, *ssa.MakeInterface, *ssa.TypeAssert:
		return *v.(ssa.Instruction).Operands(nil)[0], path
	}
	return nil, nil
}

func fieldOf(holder ssa.Value, i int) *types.Var {
	t := holder.Type().Underlying()
	if fields, ok := pointedTo(t).Underlying().(*types.Struct); ok {
		return fields.Field(i).Origin()
	}
	return unknownField
}

// unknownField stands for any field of a type parameter.
var unknownField = types.NewField(token.NoPos, nil, "_", nil, false)
