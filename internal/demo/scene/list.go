// Package scene turns the demo's state into what a screen shows: a flat list of
// things to draw, the figures of the HUD, and plain words for events and
// failures. It knows no browser, so it is tested natively.
package scene

import (
	"encoding/binary"
	"math"

	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/rules/fixed"
)

// Shape says what an [Item] is. The page knows each by its name in [Looks].
type Shape uint8

// Things, which a list holds on each frame for as long as they last.
const (
	// Obstacle is a square, and Size half its side.
	Obstacle Shape = iota
	// Aura has a weapon's Kind.
	Aura
	// Warning is the lane of a charge: Size is half its width, Extra its
	// length, and Amount how much of the wind-up is over.
	Warning
	// Gem has its worth in Amount.
	Gem
	Heart
	// Enemy has its share of health in Amount, and while rising its share of
	// height in Extra.
	Enemy
	// Hero has its slot in ID and its share of health in Amount.
	Hero
	// Fallen is a hero who is down: Size is the circle in which a friend
	// revives it, and Amount the progress.
	Fallen
	// Blade and Bolt have a weapon's Kind, and Bullet an enemy's.
	Blade
	Bolt
	Bullet
	// Nova has its age, from 0 to 1, in Amount.
	Nova
	// Chain is one jump of lightning, of length Size and age Amount.
	Chain

	// Cues follow, which a list holds once, on the frame when they happen.

	// Struck is an enemy that lost Amount of health.
	Struck
	Slain
	// Collected is a gem that a hero took.
	Collected
	// Wounded and Healed are a hero whose health changed by Amount.
	Wounded
	Healed
	Dashed
	// Fired is a weapon's attack, and Spat an enemy's shot.
	Fired
	Spat
)

var shapeNames = [...]string{
	Obstacle: "obstacle", Aura: "aura", Warning: "warning", Gem: "gem", Heart: "heart", Enemy: "enemy",
	Hero: "hero", Fallen: "fallen", Blade: "blade", Bolt: "bolt", Bullet: "bullet",
	Nova: "nova", Chain: "chain", Struck: "struck", Slain: "slain", Collected: "collected",
	Wounded: "wounded", Healed: "healed", Dashed: "dashed", Fired: "fired", Spat: "spat",
}

// Flags are what is true of an item.
type Flags uint8

// The flags. Own marks the heroes of this machine, and the cues of its first.
const (
	Own Flags = 1 << iota
	Moving
	Rushing
	Shielded
	Hurt
	Chilled
	Boss
)

var flagNames = map[string]Flags{
	"own": Own, "moving": Moving, "rushing": Rushing, "shielded": Shielded,
	"hurt": Hurt, "chilled": Chilled, "boss": Boss,
}

// Item is one thing to draw, or one cue for particles and sounds.
type Item struct {
	Shape Shape
	// Kind is an index into the heroes, enemies or weapons of [Looks].
	Kind  uint8
	Flags Flags
	ID    demo.ID
	// At is in pixels, and so is Size, which is a radius unless the shape says
	// otherwise.
	At   Point
	Size float64
	// Angle is the way it faces, in radians.
	Angle         float64
	Amount, Extra float64
}

// ItemSize is the number of bytes that [List.Pack] gives each item.
const ItemSize = 10 * 4

// List is a frame's items, from back to front.
type List []Item

// Pack appends the items as little-endian float32s in the order of their
// fields, so that a whole frame crosses to JavaScript in one copy.
func (l List) Pack(to []byte) []byte {
	for i := range l {
		item := &l[i]
		for _, field := range [ItemSize / 4]float64{
			float64(item.Shape), float64(item.Kind), float64(item.Flags), float64(item.ID),
			item.At.X, item.At.Y, item.Size, item.Angle, item.Amount, item.Extra,
		} {
			to = binary.LittleEndian.AppendUint32(to, math.Float32bits(float32(field)))
		}
	}
	return to
}

// Point is a place in the arena, in pixels.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// PointOf converts a position of the simulation.
func PointOf(v demo.Vec) Point { return Point{pixels(v.X), pixels(v.Y)} }

func pixels(length fixed.Num) float64 { return length.Float() }

func (p Point) minus(q Point) Point   { return Point{p.X - q.X, p.Y - q.Y} }
func (p Point) plus(q Point) Point    { return Point{p.X + q.X, p.Y + q.Y} }
func (p Point) times(k float64) Point { return Point{p.X * k, p.Y * k} }
func (p Point) angle() float64        { return math.Atan2(p.Y, p.X) }
func (p Point) length() float64       { return math.Hypot(p.X, p.Y) }

func (p Point) toward(q Point, alpha float64) Point { return p.plus(q.minus(p).times(alpha)) }

func share[N ~int32](part, whole N) float64 {
	return min(max(float64(part)/float64(max(whole, 1)), 0), 1)
}

func when(condition bool, flags Flags) Flags {
	if condition {
		return flags
	}
	return 0
}

// walker finds entities in a list that is in order of ID, in one pass.
type walker[T any] struct {
	rest []T
	id   func(*T) demo.ID
}

// find returns nil if the entity is absent. IDs must be asked for in order.
func (w *walker[T]) find(id demo.ID) *T {
	for len(w.rest) > 0 && w.id(&w.rest[0]) < id {
		w.rest = w.rest[1:]
	}
	if len(w.rest) > 0 && w.id(&w.rest[0]) == id {
		return &w.rest[0]
	}
	return nil
}

func enemiesOf(g *demo.Game) walker[demo.Enemy] {
	return walker[demo.Enemy]{g.Enemies, func(e *demo.Enemy) demo.ID { return e.ID }}
}

func gemsOf(g *demo.Game) walker[demo.Gem] {
	return walker[demo.Gem]{g.Gems, func(gem *demo.Gem) demo.ID { return gem.ID }}
}

// Looks is what a page must know, once, to read lists and HUDs.
type Looks struct {
	// Shapes are names by [Shape].
	Shapes    []string         `json:"shapes"`
	Flags     map[string]Flags `json:"flags"`
	ArenaSize float64          `json:"arenaSize"`

	Heroes  []demo.HeroKind   `json:"heroes"`
	Enemies []demo.EnemyKind  `json:"enemies"`
	Weapons []demo.WeaponKind `json:"weapons"`
}

// LooksOf describes a game with the given content.
func LooksOf(c *demo.Catalog) Looks {
	return Looks{
		Shapes: shapeNames[:], Flags: flagNames, ArenaSize: pixels(demo.ArenaSize),
		Heroes: c.Heroes, Enemies: c.Enemies, Weapons: c.Weapons,
	}
}
