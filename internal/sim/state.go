package sim

import (
	"reflect"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/rules"
)

// State holds a game's *G. One that is empty can only be copied into.
type State struct{ state any }

func box[G any](g *G) *State {
	if g == nil {
		return nil
	}
	return &State{g}
}

// Unbox returns the game's own state, or nil for nil.
func Unbox[G any](b *State) *G {
	if b == nil {
		return nil
	}
	return b.state.(*G)
}

// Value returns the game's *G.
func (s *State) Value() any { return s.state }

// boxedRules are a game's rules on one set of content. New and Load bind, so their
// State has no Bind, and needs no other default.
type boxedRules[G any] struct {
	rules.CoopRules[G]
	spec  rules.Spec
	state rules.State[G]
}

// Factory returns a game on some content, with no state yet.
type Factory func(*content.Set) *Game

// FactoryOf takes a resolved spec, and a state that has been resolved once without an error.
func FactoryOf[G any](r rules.CoopRules[G], spec rules.Spec, state rules.State[G]) Factory {
	toRound := roundPath(reflect.TypeFor[G](), roundDepth)
	return func(c *content.Set) *Game {
		resolved, err := state.Resolve(c)
		if err != nil {
			panic(err)
		}
		boxed := &boxedRules[G]{r, spec, resolved}
		return &Game{Rules: boxed, Funcs: boxed.State(), Content: c, Pace: boxed.pace, roundPath: toRound, ownHash: state.Hash != nil}
	}
}

func (r *boxedRules[G]) Spec() rules.Spec { return r.spec }

func (r *boxedRules[G]) New(s rules.Setup, out *rules.Events) (*State, error) {
	g, err := r.CoopRules.New(s, out)
	if err != nil {
		return nil, err
	}
	if g == nil {
		panic("the game's New returned neither a state nor an error")
	}
	return box(g), r.state.Bind(g, s.Content)
}

func (r *boxedRules[G]) Step(b *State, in rules.PlayerInputs, out *rules.Events) {
	r.CoopRules.Step(Unbox[G](b), in, out)
}

func (r *boxedRules[G]) Settled(b *State, slot rules.Slot, answer []byte) bool {
	return r.CoopRules.Settled(Unbox[G](b), slot, answer)
}

func (r *boxedRules[G]) Choosing(b *State, slot rules.Slot) bool {
	return r.CoopRules.Choosing(Unbox[G](b), slot)
}

func (r *boxedRules[G]) pace(b *State) rules.Pace {
	if pacer, ok := r.CoopRules.(rules.Pacer[G]); ok {
		return pacer.Pace(Unbox[G](b))
	}
	return 0
}

func (r *boxedRules[G]) State() rules.State[State] {
	return rules.State[State]{
		Save: func(b *State) ([]byte, error) { return r.state.Save(Unbox[G](b)) },
		Load: func(data []byte) (*State, error) {
			g, err := r.state.Load(data)
			return box(g), err
		},
		Hash: func(b *State) rules.Hash { return r.state.Hash(Unbox[G](b)) },
		Copy: func(dst, src *State) {
			if dst.state == nil {
				dst.state = new(G)
			}
			r.state.Copy(Unbox[G](dst), Unbox[G](src))
		},
	}
}
