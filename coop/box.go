package coop

import (
	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/rules"
)

// box holds a game's *G. One that is empty can only be copied into.
type box struct{ state any }

func boxed[G any](g *G) *box {
	if g == nil {
		return nil
	}
	return &box{g}
}

func unbox[G any](b *box) *G {
	if b == nil {
		return nil
	}
	return b.state.(*G)
}

// boxedRules are a game's rules on one set of content. New and Load bind, so their
// State has no Bind, and needs no other default.
type boxedRules[G any] struct {
	rules.CoopRules[G]
	spec  rules.Spec
	state rules.State[G]
}

// boxRules takes a state that has been resolved once without an error.
func boxRules[G any](r rules.CoopRules[G], spec rules.Spec, state rules.State[G]) func(*content.Set) rules.CoopRules[box] {
	return func(c *content.Set) rules.CoopRules[box] {
		resolved, err := state.Resolve(c)
		if err != nil {
			panic(err)
		}
		return &boxedRules[G]{r, spec, resolved}
	}
}

func (r *boxedRules[G]) Spec() rules.Spec { return r.spec }

func (r *boxedRules[G]) New(s rules.Setup, out *rules.Events) (*box, error) {
	g, err := r.CoopRules.New(s, out)
	if err != nil {
		return nil, err
	}
	if g == nil {
		panic("the game's New returned neither a state nor an error")
	}
	return boxed(g), r.state.Bind(g, s.Content)
}

func (r *boxedRules[G]) Step(b *box, in rules.PlayerInputs, out *rules.Events) {
	r.CoopRules.Step(unbox[G](b), in, out)
}

func (r *boxedRules[G]) Settled(b *box, slot rules.Slot, answer []byte) bool {
	return r.CoopRules.Settled(unbox[G](b), slot, answer)
}

func (r *boxedRules[G]) Choosing(b *box, slot rules.Slot) bool {
	return r.CoopRules.Choosing(unbox[G](b), slot)
}

func (r *boxedRules[G]) State() rules.State[box] {
	return rules.State[box]{
		Save: func(b *box) ([]byte, error) { return r.state.Save(unbox[G](b)) },
		Load: func(data []byte) (*box, error) {
			g, err := r.state.Load(data)
			return boxed(g), err
		},
		Hash: func(b *box) rules.Hash { return r.state.Hash(unbox[G](b)) },
		Copy: func(dst, src *box) {
			if dst.state == nil {
				dst.state = new(G)
			}
			r.state.Copy(unbox[G](dst), unbox[G](src))
		},
	}
}
