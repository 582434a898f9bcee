package demo

import (
	"iter"
	"slices"

	"github.com/coopkit/coopkit/rules/fixed"
)

// What a view needs to draw weapons.
const (
	BladeRadius = 16 * Pixel
	FlashSteps  = 15
)

const (
	weaponsCarried = 3
	// maxTargets bounds how many enemies one bolt or one chain hits.
	maxTargets = 8
	bladeSpin  = 4 * degree
	boltSpread = 9 * degree
)

// Weapon is a weapon in a hero's hands. It attacks by itself.
type Weapon struct {
	// Kind is an index into the catalog's Weapons.
	Kind uint8
	// Level counts from 1. Zero is an empty hand.
	Level    uint8
	AttackIn Timer
}

// Flash is the trace of an instant attack, kept for views alone: a nova's ring
// around From, or one jump of a chain from From to To.
type Flash struct {
	ID ID
	// Weapon is an index into the catalog's Weapons.
	Weapon   uint8
	From, To Vec
	Radius   fixed.Num
	// Left counts down from FlashSteps.
	Left Timer
}

func (g *Game) levelOf(w *Weapon) *WeaponLevel {
	return &g.Catalog.Weapons[w.Kind].Levels[w.Level-1]
}

// Reach is a weapon's range with the hero's bonus: the radius of an aura, for
// one. The weapon must not be an empty hand.
func (g *Game) Reach(h *Hero, w *Weapon) fixed.Num {
	return raised(g.levelOf(w).Range, h.Bonus.Area)
}

// Blades yields the positions of an orbiting weapon's blades. They follow from
// the time, so the state need not hold them.
func (g *Game) Blades(h *Hero, w *Weapon) iter.Seq[Vec] {
	return func(yield func(Vec) bool) {
		count, spin := g.levelOf(w).Count, bladeSpin.Mul(fixed.Int(int32(g.Attempt.Time%360)))
		for i := range count {
			if !yield(h.Pos.Add(fixed.Polar(g.Reach(h, w), spin+spoke(i, count)))) {
				return
			}
		}
	}
}

func (g *Game) advanceWeapon(h *Hero, w *Weapon) {
	if w.AttackIn.countDown(); w.AttackIn > 0 {
		return
	}
	level := g.levelOf(w)
	blow := Blow{raised(level.Damage, h.Bonus.Damage), level.Knockback}
	var attacked bool
	switch g.Catalog.Weapons[w.Kind].Attack {
	case AttackBolt:
		attacked = g.shootBolts(h, w, blow)
	case AttackOrbit:
		attacked = g.cutWithBlades(h, w, blow)
	case AttackAura:
		attacked = g.pulseAura(h, w, blow)
	case AttackNova:
		attacked = g.burstNova(h, w, blow)
	case AttackChain:
		attacked = g.castChain(h, w, blow)
	}
	// A weapon with nothing to hit stays ready.
	if attacked {
		w.AttackIn = milliseconds(divided(level.Cooldown, h.Bonus.Haste))
	}
}

func (g *Game) shootBolts(h *Hero, w *Weapon, blow Blow) bool {
	level, reach := g.levelOf(w), g.Reach(h, w)
	target := g.nearestEnemy(h.Pos, reach, nil)
	if target == nil {
		return false
	}
	aim := heading(target.Pos.Sub(h.Pos), boltSpeed)
	for i := range min(level.Count, int32(maxBolts-len(g.Bolts))) {
		// The first flies true, and the rest fan out to alternate sides.
		side := (i + 1) / 2 * (1 - i%2*2)
		g.Bolts = append(g.Bolts, Bolt{
			ID: g.newID(), Owner: h.Slot, Weapon: w.Kind,
			Pos: h.Pos, Velocity: aim.Rotate(boltSpread.Mul(fixed.Int(side))),
			Blow: blow, Pierce: uint8(level.Pierce), Left: Timer(reach/boltSpeed + 1),
		})
	}
	return true
}

func (g *Game) cutWithBlades(h *Hero, w *Weapon, blow Blow) (hit bool) {
	for blade := range g.Blades(h, w) {
		for e := range g.enemiesTouching(blade, BladeRadius) {
			strike(h, e, blow, e.Pos.Sub(h.Pos))
			hit = true
		}
	}
	return hit
}

func (g *Game) pulseAura(h *Hero, w *Weapon, blow Blow) (hit bool) {
	for e := range g.enemiesTouching(h.Pos, g.Reach(h, w)) {
		strike(h, e, blow, e.Pos.Sub(h.Pos))
		e.Chilled = StepRate
		hit = true
	}
	return hit
}

func (g *Game) burstNova(h *Hero, w *Weapon, blow Blow) bool {
	reach := g.Reach(h, w)
	// Waiting until an enemy is well inside catches those behind it too.
	if g.nearestEnemy(h.Pos, reach*2/3, nil) == nil {
		return false
	}
	for e := range g.enemiesTouching(h.Pos, reach) {
		strike(h, e, blow, e.Pos.Sub(h.Pos))
	}
	g.addFlash(Flash{Weapon: w.Kind, From: h.Pos, To: h.Pos, Radius: reach})
	return true
}

func (g *Game) castChain(h *Hero, w *Weapon, blow Blow) bool {
	var struck [maxTargets]ID
	from := h.Pos
	for jump := range g.levelOf(w).Count {
		e := g.nearestEnemy(from, g.Reach(h, w), struck[:jump])
		if e == nil {
			return jump > 0
		}
		strike(h, e, blow, e.Pos.Sub(from))
		g.addFlash(Flash{Weapon: w.Kind, From: from, To: e.Pos})
		struck[jump], from = e.ID, e.Pos
	}
	return true
}

// nearestEnemy returns nil if none is in reach.
func (g *Game) nearestEnemy(to Vec, reach fixed.Num, except []ID) *Enemy {
	var nearest closest[Enemy]
	for e := range g.enemiesTouching(to, reach) {
		if !slices.Contains(except, e.ID) {
			nearest.consider(e, e.Pos.Sub(to))
		}
	}
	return nearest.found
}

func (g *Game) addFlash(f Flash) {
	if len(g.Flashes) < maxFlashes {
		f.ID, f.Left = g.newID(), FlashSteps
		g.Flashes = append(g.Flashes, f)
	}
}

func (g *Game) fadeFlashes() {
	g.Flashes = sweep(g.Flashes, func(f *Flash) bool {
		f.Left.countDown()
		return f.Left > 0
	})
}
