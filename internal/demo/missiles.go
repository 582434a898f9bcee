package demo

import (
	"slices"

	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/fixed"
)

// The sizes of what flies.
const (
	BoltRadius   = 6 * Pixel
	BulletRadius = 6 * Pixel
)

const boltSpeed = 9 * Pixel

// Bolt is a hero's missile.
type Bolt struct {
	ID    ID
	Owner rules.Slot
	// Weapon is an index into the catalog's Weapons.
	Weapon        uint8
	Pos, Velocity Vec
	Blow          Blow
	// Pierce is how many more enemies it passes through. Struck remembers those
	// it has, since it takes several steps to cross one.
	Pierce uint8
	Struck [maxTargets]ID
	Left   Timer
}

// Bullet is an enemy's missile.
type Bullet struct {
	ID ID
	// Enemy is an index into the catalog's Enemies.
	Enemy         uint8
	Pos, Velocity Vec
	Left          Timer
}

// heading is a missile's velocity. One fired from on top of its target must
// still fly somewhere.
func heading(toTarget Vec, speed fixed.Num) Vec {
	if toTarget == (Vec{}) {
		return Vec{X: speed}
	}
	return toTarget.Resize(speed)
}

func (g *Game) moveBolts() {
	g.Bolts = sweep(g.Bolts, func(b *Bolt) bool {
		b.Pos = b.Pos.Add(b.Velocity)
		if g.Catalog.Map.Blocks(b.Pos) {
			return false
		}
		for e := range g.enemiesTouching(b.Pos, BoltRadius) {
			if slices.Contains(b.Struck[:], e.ID) {
				continue
			}
			strike(&g.Heroes[b.Owner], e, b.Blow, b.Velocity)
			if b.Pierce == 0 {
				return false
			}
			b.Struck[b.Pierce] = e.ID
			b.Pierce--
		}
		b.Left.countDown()
		return b.Left > 0
	})
}

// fireBullets aims one bullet at the prey, and the rest in a ring.
func (g *Game) fireBullets(e *Enemy, toPrey Vec) {
	shoot := g.Catalog.kindOf(e).Shoot
	aim := heading(toPrey, perStep(shoot.Speed))
	for i := range min(shoot.Count, int32(maxBullets-len(g.Bullets))) {
		g.Bullets = append(g.Bullets, Bullet{
			ID: g.newID(), Enemy: e.Kind,
			Pos: e.Pos, Velocity: aim.Rotate(spoke(i, shoot.Count)),
			Left: stepsToCover(2*shoot.Range, shoot.Speed),
		})
	}
}

func (g *Game) moveBullets(out *rules.Events) {
	g.Bullets = sweep(g.Bullets, func(b *Bullet) bool {
		b.Pos = b.Pos.Add(b.Velocity)
		if g.Catalog.Map.Blocks(b.Pos) {
			return false
		}
		if h := g.NearestHero(b.Pos); h != nil && h.Shield == 0 && h.Pos.Within(HeroRadius+BulletRadius, b.Pos) {
			h.hurt(g.Catalog.Enemies[b.Enemy].Shoot.Damage, out)
			return false
		}
		b.Left.countDown()
		return b.Left > 0
	})
}
