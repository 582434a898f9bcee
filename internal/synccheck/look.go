package synccheck

import (
	"reflect"

	"github.com/coopkit/coopkit/internal/state"
	"github.com/coopkit/coopkit/rules"
)

// observation is all that copies of a game must agree on after a step. It is slow to make.
type observation struct {
	State, Events []byte
	Hash          rules.Hash
	Digest        digest
}

// look takes the digest that has just been made, since a faulty Hash would not give the same again.
func (r *run[G]) look(d digest) observation {
	seen := observation{dump(r.g), dumpEvents(r.events), d.Hash, d}
	if r.glancer.coversHash {
		seen.Hash = r.state.Hash(r.g)
	}
	return seen
}

// digest differs where an observation does.
type digest struct {
	State, Events uint64
	Hash          rules.Hash
}

func (r *run[G]) digest() digest {
	d := digest{State: r.glancer.glance(r.g), Events: state.Sum(dumpEvents(r.events))}
	if !r.glancer.coversHash {
		d.Hash = r.state.Hash(r.g)
	}
	return d
}

// glancer sums what a dump would hold, with the speed of the default Hash where the state's type allows.
type glancer[G any] struct {
	// funcs is nil if it does not.
	funcs *state.Funcs[G]
	// coversHash says that the game has the default Save and Hash, and that a glance does their work too.
	coversHash bool
}

func newGlancer[G any](own rules.State[G]) glancer[G] {
	funcs, err := state.For[G](own.Types)
	// A glance tells a shared pointer from two equal ones, and a dump does not.
	mayUnshare := own.Save != nil || own.Hash != nil && own.Copy != nil
	if err != nil || mayUnshare && funcs.HasPointers() {
		return glancer[G]{}
	}
	return glancer[G]{funcs, own.Save == nil && own.Hash == nil}
}

func (l glancer[G]) glance(g *G) uint64 {
	if l.funcs == nil {
		return state.Sum(dump(g))
	}
	sum, err := l.funcs.Inspect(g, l.coversHash, func(v reflect.Value) []byte { return dump(v.Addr().Interface()) })
	if err == nil {
		return sum
	}
	if l.coversHash {
		must("hashing the state", err)
	}
	return state.Sum(dump(g))
}
