package synccheck_test

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/rules"
)

// game is rules made of funcs, so that a test can plant a fault in any.
type game[G any] struct {
	rules.Defaults[G]
	spec     rules.Spec
	state    rules.State[G]
	begin    func(g *G)
	step     func(g *G, in rules.PlayerInputs, out *rules.Events)
	choosing func(g *G)
	settled  func(g *G)
}

var byteCodec = rules.Packed[uint8]()

func (r game[G]) Spec() rules.Spec {
	if r.spec.Name == "" {
		return rules.Spec{Name: "planted", Held: byteCodec, Answer: byteCodec}
	}
	return r.spec
}

func (r game[G]) State() rules.State[G] { return r.state }

func (r game[G]) New(rules.Setup, *rules.Events) (*G, error) {
	g := new(G)
	call(r.begin, g)
	return g, nil
}

func (r game[G]) Step(g *G, in rules.PlayerInputs, out *rules.Events) {
	if r.step != nil {
		r.step(g, in, out)
	}
}

func (r game[G]) Choosing(g *G, _ rules.Slot) bool {
	call(r.choosing, g)
	return true
}

func (r game[G]) Settled(g *G, _ rules.Slot, _ []byte) bool {
	call(r.settled, g)
	return false
}

func call[G any](f func(*G), g *G) {
	if f != nil {
		f(g)
	}
}

type enemy struct{ HP int64 }

type catalog struct{ Damage []int64 }

// arena is a correct game until a test changes it.
type arena struct {
	Steps   int
	Enemies []enemy
	Scores  map[int]int64
	Last    []byte
	Catalog *catalog `coop:"-"`
	scratch []int    `coop:"-"`
}

// faultStep is where a planted fault first acts.
const faultStep = 7

func arenaWith(fault func(g *arena, in rules.PlayerInputs, out *rules.Events)) game[arena] {
	return game[arena]{
		begin: func(g *arena) {
			g.Enemies = []enemy{{100}, {200}}
			g.Scores = map[int]int64{1: 1, 2: 2, 3: 3, 4: 4}
		},
		state: rules.State[arena]{Bind: func(g *arena, _ *content.Set) error {
			g.Catalog = &catalog{Damage: []int64{1, 2}}
			return nil
		}},
		step: func(g *arena, in rules.PlayerInputs, out *rules.Events) {
			g.Steps++
			g.scratch = append(g.scratch[:0], make([]int, g.Steps)...)
			g.Enemies[0].HP -= g.Catalog.Damage[1]
			if fault != nil && in.Step >= faultStep {
				fault(g, in, out)
			}
		},
	}
}

func copyArena(dst, src *arena) {
	*dst = *src
	dst.Enemies, dst.Scores, dst.Last, dst.scratch = slices.Clone(src.Enemies), maps.Clone(src.Scores), slices.Clone(src.Last), nil
}

// byJSON saves the exported fields, and forgets the rest.
func byJSON[G any]() rules.State[G] {
	return rules.State[G]{
		Save: func(g *G) ([]byte, error) { return json.Marshal(g) },
		Load: func(data []byte) (*G, error) {
			g := new(G)
			return g, json.Unmarshal(data, g)
		},
	}
}
