package demo

import "github.com/coopkit/coopkit/rules/fixed"

// Enemy is a monster in the arena.
type Enemy struct {
	ID ID
	// Kind is an index into the catalog's Enemies.
	Kind   uint8
	Pos    Vec
	Radius fixed.Num
	// Push is what remains of knocks and jostling. It dies away in a few steps.
	Push              Vec
	Health, MaxHealth int32

	Mode Mode
	// ModeLeft runs until the mode changes. While chasing, it is the wait for
	// the next charge.
	ModeLeft Timer
	// Aim is the velocity of a charge, fixed as the wind-up begins so that a
	// view can show it and a player can sidestep.
	Aim     Vec
	ShootIn Timer
	// Hurt runs briefly after each hit, and Chilled while an aura slows it.
	Hurt, Chilled Timer
}

// Mode is what an enemy is doing.
type Mode uint8

// The modes. An enemy that is rising has just appeared, and does no harm yet.
const (
	Rising Mode = iota
	Chasing
	WindingUp
	Charging
)

// RisingSteps is how long an enemy takes to appear.
const RisingSteps = 2 * StepRate / 3

const (
	hurtSteps = 6
	maxPush   = 12 * Pixel
	// Enemies wider than lightRadius are knocked back less.
	lightRadius = 12 * Pixel
)

func (c *Catalog) kindOf(e *Enemy) *EnemyKind { return &c.Enemies[e.Kind] }

func (g *Game) moveEnemies() {
	for i := range g.Enemies {
		e := &g.Enemies[i]
		e.ModeLeft.countDown()
		e.ShootIn.countDown()
		e.Hurt.countDown()
		e.Chilled.countDown()

		e.Push = e.Push.Limit(maxPush)
		velocity := e.Push
		if prey := g.NearestHero(e.Pos); prey != nil {
			next, inSight := g.Catalog.Map.waypoint(e.Pos, prey.Pos)
			toPrey := next.Sub(e.Pos)
			e.changeMode(g.Catalog.kindOf(e).Charge, toPrey, inSight)
			velocity = velocity.Add(g.act(e, toPrey, inSight))
		}
		e.Pos = g.Catalog.Map.move(e.Pos, e.Pos.Add(velocity), e.Radius)
		e.Push = Vec{X: e.Push.X * 3 / 4, Y: e.Push.Y * 3 / 4}
	}
}

func (e *Enemy) changeMode(charge *Charge, toPrey Vec, inSight bool) {
	if e.ModeLeft > 0 {
		return
	}
	switch {
	case charge == nil:
		e.Mode = Chasing
	case e.Mode == Rising || e.Mode == Charging:
		e.Mode, e.ModeLeft = Chasing, milliseconds(charge.Cooldown)
	case e.Mode == WindingUp:
		e.Mode, e.ModeLeft = Charging, stepsToCover(charge.Range, charge.Speed)
	case inSight && toPrey.Within(charge.Range*3/4, Vec{}):
		// Near enough to run through the prey and out the other side.
		e.Mode, e.ModeLeft = WindingUp, milliseconds(charge.WindUp)
		e.Aim = toPrey.Resize(perStep(charge.Speed))
	}
}

// act shoots if it is time to, and returns the enemy's own velocity.
// With the prey out of sight, toPrey leads to the next tile on the way.
func (g *Game) act(e *Enemy, toPrey Vec, inSight bool) Vec {
	if e.Mode == Charging {
		return e.Aim
	}
	if e.Mode != Chasing {
		return Vec{}
	}
	kind := g.Catalog.kindOf(e)
	if shoot := kind.Shoot; shoot != nil && inSight && toPrey.Within(shoot.Range, Vec{}) {
		if e.ShootIn == 0 {
			e.ShootIn = milliseconds(shoot.Cooldown)
			g.fireBullets(e, toPrey)
		}
		if kind.Charge == nil {
			return Vec{}
		}
	}
	speed := perStep(kind.Speed)
	if e.Chilled > 0 {
		speed = speed * 2 / 3
	}
	return toPrey.Limit(speed)
}

// separateEnemies pushes apart those that overlap, so that a horde stays a
// horde and not a point.
func (g *Game) separateEnemies() {
	for i := range g.Enemies {
		e := &g.Enemies[i]
		// The wider of a pair sees to it, so nobody looks beyond its own width.
		for j := range g.grid.around(e.Pos, 2*e.Radius) {
			other := &g.Enemies[j]
			x, y, reach := coarse(e.Pos.X-other.Pos.X), coarse(e.Pos.Y-other.Pos.Y), coarse(e.Radius+other.Radius)
			if x*x+y*y < reach*reach && e.widerThan(other) {
				jostle(e, other)
			}
		}
	}
}

// widerThan breaks a tie by age.
func (e *Enemy) widerThan(other *Enemy) bool {
	return e.Radius > other.Radius || e.Radius == other.Radius && e.ID < other.ID
}

// coarse is a length in about thousandths of a pixel, so that products fit 64 bits.
// Jostling is most of a step's work, and needs no finer measure.
func coarse(length fixed.Num) fixed.Num { return length >> 20 }

func jostle(wide, narrow *Enemy) {
	apart := narrow.Pos.Sub(wide.Pos)
	if apart == (Vec{}) {
		apart = fixed.Polar(Pixel, fixed.Int(int32(narrow.ID%360)*137))
	}
	distance := apart.Len()
	depth, by := coarse(wide.Radius+narrow.Radius-distance), 8*(coarse(distance)+1)
	push := Vec{X: apart.X * depth / by, Y: apart.Y * depth / by}
	narrow.Push = narrow.Push.Add(push)
	if wide.Radius < 2*narrow.Radius {
		wide.Push = wide.Push.Sub(push)
	}
}

// Blow is what one hit of a weapon does.
type Blow struct {
	Damage    int32
	Knockback fixed.Num
}

// strike hits a living enemy, and knocks it along the given direction.
func strike(by *Hero, e *Enemy, blow Blow, along Vec) {
	e.Health -= blow.Damage
	e.Hurt = hurtSteps
	// A push loses a quarter on each step, so it carries four times its length.
	push := (blow.Knockback / 4).MulDiv(lightRadius, max(lightRadius, 2*e.Radius-lightRadius))
	e.Push = e.Push.Add(along.Resize(push))
	if e.Health <= 0 {
		by.Kills++
		by.Deeds.Slain++
	}
}

func (g *Game) removeDeadEnemies() {
	g.Enemies = sweep(g.Enemies, func(e *Enemy) bool {
		if e.Health > 0 {
			return true
		}
		g.dropLoot(e)
		g.Attempt.BossSlain = g.Attempt.BossSlain || e.ID == g.Attempt.Boss
		return false
	})
}
