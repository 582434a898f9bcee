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

func (c *Catalog) levelOf(w *Weapon) *WeaponLevel {
	return &c.Weapons[w.Kind].Levels[w.Level-1]
}

// Reach is a weapon's range with the hero's bonus: the radius of an aura, for
// one. The weapon must not be an empty hand.
func (c *Catalog) Reach(h *Hero, w *Weapon) fixed.Num {
	return raised(c.levelOf(w).Range, h.Bonus.Area)
}

// Blades yields the positions of an orbiting weapon's blades. They follow from
// the time, so the state need not hold them.
func (g *Game) Blades(h *Hero, w *Weapon) iter.Seq[Vec] {
	return func(yield func(Vec) bool) {
		count, spin := g.Catalog.levelOf(w).Count, bladeSpin.Mul(fixed.Int(int32(g.Attempt.Time%360)))
		for i := range count {
			if !yield(h.Pos.Add(fixed.Polar(g.Catalog.Reach(h, w), spin+spoke(i, count)))) {
				return
			}
		}
	}
}

// attack is one use of a weapon, with the hero's bonus counted in. Each way to attack
// reports whether it found a target.
type attack struct {
	game   *Game
	hero   *Hero
	weapon *Weapon
	level  *WeaponLevel
	reach  fixed.Num
	blow   Blow
}

func (g *Game) advanceWeapon(h *Hero, w *Weapon) {
	w.AttackIn.countDown()
	if w.AttackIn > 0 {
		return
	}
	level := g.Catalog.levelOf(w)
	a := attack{g, h, w, level, g.Catalog.Reach(h, w), Blow{raised(level.Damage, h.Bonus.Damage), level.Knockback}}
	var attacked bool
	switch g.Catalog.Weapons[w.Kind].Attack {
	case AttackBolt:
		attacked = a.shootBolts()
	case AttackOrbit:
		attacked = a.cutWithBlades()
	case AttackAura:
		attacked = a.pulseAura()
	case AttackNova:
		attacked = a.burstNova()
	case AttackChain:
		attacked = a.castChain()
	}
	// A weapon with nothing to hit stays ready.
	if attacked {
		w.AttackIn = milliseconds(divided(level.Cooldown, h.Bonus.Haste))
	}
}

// strike knocks an enemy away from a point.
func (a *attack) strike(e *Enemy, from Vec) { strike(a.hero, e, a.blow, e.Pos.Sub(from)) }

func (a *attack) shootBolts() bool {
	g, h := a.game, a.hero
	target := g.nearestEnemy(h.Pos, a.reach, nil)
	if target == nil {
		return false
	}
	aim := heading(target.Pos.Sub(h.Pos), boltSpeed)
	for i := range min(a.level.Count, int32(maxBolts-len(g.Bolts))) {
		// The first flies true, and the rest fan out to alternate sides.
		side := (i + 1) / 2 * (1 - i%2*2)
		g.Bolts = append(g.Bolts, Bolt{
			ID: g.newID(), Owner: h.Slot, Weapon: a.weapon.Kind,
			Pos: h.Pos, Velocity: aim.Rotate(boltSpread.Mul(fixed.Int(side))),
			Blow: a.blow, Pierce: uint8(a.level.Pierce), Left: Timer(a.reach/boltSpeed + 1),
		})
	}
	return true
}

func (a *attack) cutWithBlades() (hit bool) {
	for blade := range a.game.Blades(a.hero, a.weapon) {
		for e := range a.game.enemiesTouching(blade, BladeRadius) {
			a.strike(e, a.hero.Pos)
			hit = true
		}
	}
	return hit
}

func (a *attack) pulseAura() (hit bool) {
	for e := range a.game.enemiesTouching(a.hero.Pos, a.reach) {
		a.strike(e, a.hero.Pos)
		e.Chilled = StepRate
		hit = true
	}
	return hit
}

func (a *attack) burstNova() bool {
	middle := a.hero.Pos
	// Waiting until an enemy is well inside catches those behind it too.
	if a.game.nearestEnemy(middle, a.reach*2/3, nil) == nil {
		return false
	}
	for e := range a.game.enemiesTouching(middle, a.reach) {
		a.strike(e, middle)
	}
	a.flash(middle, middle, a.reach)
	return true
}

func (a *attack) castChain() bool {
	var struck [maxTargets]ID
	from := a.hero.Pos
	for jump := range a.level.Count {
		e := a.game.nearestEnemy(from, a.reach, struck[:jump])
		if e == nil {
			return jump > 0
		}
		a.strike(e, from)
		a.flash(from, e.Pos, 0)
		struck[jump], from = e.ID, e.Pos
	}
	return true
}

func (a *attack) flash(from, to Vec, radius fixed.Num) {
	if g := a.game; len(g.Flashes) < maxFlashes {
		g.Flashes = append(g.Flashes, Flash{ID: g.newID(), Weapon: a.weapon.Kind, From: from, To: to, Radius: radius, Left: FlashSteps})
	}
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

func (g *Game) fadeFlashes() {
	g.Flashes = sweep(g.Flashes, func(f *Flash) bool {
		f.Left.countDown()
		return f.Left > 0
	})
}
