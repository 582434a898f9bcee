// Package state copies, hashes, saves and loads a game's state, whatever its Go type.
//
// [For] compiles a type once into nodes that say where its numbers and references lie.
// The work then goes by offsets, and memory without references moves in one piece.
// docs/reference/formats.md has the saved form.
package state

import (
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/cespare/xxhash/v2"
)

// Funcs works on states of type G. It is safe for concurrent use.
type Funcs[G any] struct {
	layout   *layout
	copiers  copiers
	encoders sync.Pool
}

// For compiles G, or names the field that stands in its way. An interface may hold
// the types of the listed values.
func For[G any](listed []any) (*Funcs[G], error) {
	l, err := compile(reflect.TypeFor[G](), listed)
	if err != nil {
		return nil, err
	}
	f := &Funcs[G]{layout: l}
	f.encoders.New = func() any { return newEncoder(l) }
	return f, nil
}

// Copy makes dst equal to src, with zero in the skipped fields. They share only strings.
// If dst is an earlier copy, the memory that was made for that one is used again.
func (f *Funcs[G]) Copy(dst, src *G) error {
	c := f.copiers.take(f.layout, unsafe.Pointer(dst), unsafe.Pointer(src))
	*dst = *src
	if err := c.detachRoot(unsafe.Pointer(dst), unsafe.Pointer(src)); err != nil {
		return err
	}
	f.copiers.put(c)
	return nil
}

// Save returns the same bytes for equal states, on every machine.
func (f *Funcs[G]) Save(g *G) ([]byte, error) {
	e := f.encoders.Get().(*encoder)
	defer f.encoders.Put(e)
	if err := e.encode(unsafe.Pointer(g)); err != nil {
		return nil, err
	}
	return append([]byte(nil), e.out...), nil
}

// Hash returns [Sum] of what Save would.
func (f *Funcs[G]) Hash(g *G) (uint64, error) {
	e := f.encoders.Get().(*encoder)
	defer f.encoders.Put(e)
	err := e.encode(unsafe.Pointer(g))
	return Sum(e.out), err
}

// Inspect is Hash for the sync test, which must also see what a type's marshaler leaves out: it
// has inside describe each such value. Unless exact, it calls no marshaler, and takes nil for empty.
func (f *Funcs[G]) Inspect(g *G, exact bool, inside func(reflect.Value) []byte) (uint64, error) {
	e := f.encoders.Get().(*encoder)
	defer f.encoders.Put(e)
	e.inside, e.loose = inside, !exact
	defer func() { e.inside, e.loose = nil, false }()
	err := e.encode(unsafe.Pointer(g))
	return Sum(e.out), err
}

// HasPointers reports whether a state can.
func (f *Funcs[G]) HasPointers() bool {
	return slices.ContainsFunc(f.layout.nodes, func(n *node) bool { return n.kind == kindPointer })
}

// Load returns the state that this build, or another, has saved. The bytes may be anyone's.
func (f *Funcs[G]) Load(saved []byte) (*G, error) {
	g := new(G)
	if err := decode(f.layout, saved, unsafe.Pointer(g)); err != nil {
		return nil, err
	}
	return g, nil
}

// Sum is the default hash of a saved state. It finds accidents, and is no defence.
func Sum(saved []byte) uint64 { return xxhash.Sum64(saved) }
