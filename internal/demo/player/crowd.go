package player

import (
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/fixed"
)

// CrowdRules are the demo's rules, rigged for measuring frames. The heroes
// cannot fall or stray, and each enemy that they slay is replaced, so that 300
// are always on the screen.
type CrowdRules struct{ demo.Rules }

const middle = demo.ArenaSize / 2

// crowd counts the built-in enemies by kind, in the shares of the late waves.
var crowd = [...]int{170, 90, 18, 14, 8}

// Spec keeps these rules out of the rooms of the real game.
func (r CrowdRules) Spec() rules.Spec {
	spec := r.Rules.Spec()
	spec.Version += "-crowd"
	return spec
}

// Step implements [rules.CoopRules].
func (r CrowdRules) Step(g *demo.Game, in rules.PlayerInputs, out *rules.Events) {
	r.Rules.Step(g, in, out)
	for i := range g.Heroes {
		h := &g.Heroes[i]
		h.Health, h.Pos = h.MaxHealth, demo.Vec{X: middle + fixed.Int(int32(i)*100-50), Y: middle}
	}
	g.Attempt.WaveTime = 1 // which holds the wave, and brings none of its enemies
	missing := crowd
	for i := range g.Enemies {
		missing[g.Enemies[i].Kind]--
	}
	for kind, count := range missing {
		for range count {
			addEnemy(g, uint8(kind))
		}
	}
}

// addEnemy adds one as tough as those of the late waves, above or below the heroes.
func addEnemy(g *demo.Game, index uint8) {
	g.LastID++
	n, kind := int32(g.LastID%10_000), &g.Catalog.Enemies[index]
	health := 8 * kind.Health
	g.Enemies = append(g.Enemies, demo.Enemy{
		ID: g.LastID, Kind: index, Radius: kind.Radius, Health: health, MaxHealth: health,
		Pos:  demo.Vec{X: middle + fixed.Int(n*137%800-400), Y: middle + fixed.Int(n%2*480-240)},
		Mode: demo.Rising, ModeLeft: demo.RisingSteps,
	})
}
