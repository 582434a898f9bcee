package demo

import (
	"slices"

	"github.com/coopkit/coopkit/rules/fixed"
)

// Catalog is the game's content, read and checked. Its numbers are in the units
// that people write: pixels, pixels a second and milliseconds. The documents in
// [Files] explain each field.
type Catalog struct {
	Heroes   []HeroKind
	Enemies  []EnemyKind
	Weapons  []WeaponKind
	Upgrades []Upgrade
	Waves    []Wave
	// Map is nil in the open arena.
	Map *Map

	widestEnemy fixed.Num
}

// maxKinds bounds each list, so that an index fits a byte and a hero's ranks
// fit an array.
const maxKinds = 32

// Label is how an entry is named by other content and shown to players.
type Label struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Color string `json:"color"`
}

func (l Label) label() Label { return l }

type labelled interface{ label() Label }

// indexOf returns -1 if no entry has the id.
func indexOf[T labelled](list []T, id string) int {
	return slices.IndexFunc(list, func(entry T) bool { return entry.label().ID == id })
}

// HeroKind is an entry of heroes.json.
type HeroKind struct {
	Label
	Text   string    `json:"text"`
	Health int32     `json:"health"`
	Speed  fixed.Num `json:"speed"`
	Weapon string    `json:"weapon"`
	Bonus  Bonus     `json:"bonus"`

	weapon uint8
}

// EnemyKind is an entry of enemies.json.
type EnemyKind struct {
	Label
	Health      int32     `json:"health"`
	Speed       fixed.Num `json:"speed"`
	Radius      fixed.Num `json:"radius"`
	Damage      int32     `json:"damage"`
	XP          int32     `json:"xp"`
	HeartChance int32     `json:"heartChance"`
	Charge      *Charge   `json:"charge"`
	Shoot       *Shoot    `json:"shoot"`
}

// Charge lets an enemy wind up and then rush in a straight line.
type Charge struct {
	Cooldown int32     `json:"cooldown"`
	WindUp   int32     `json:"windUp"`
	Speed    fixed.Num `json:"speed"`
	Range    fixed.Num `json:"range"`
}

// Shoot lets an enemy fire bullets.
type Shoot struct {
	Cooldown int32     `json:"cooldown"`
	Count    int32     `json:"count"`
	Damage   int32     `json:"damage"`
	Speed    fixed.Num `json:"speed"`
	Range    fixed.Num `json:"range"`
}

// WeaponKind is an entry of weapons.json.
type WeaponKind struct {
	Label
	Attack Attack        `json:"attack"`
	Levels []WeaponLevel `json:"levels"`
}

// Attack is the way in which a weapon works.
type Attack string

// The attacks.
const (
	AttackBolt  Attack = "bolt"
	AttackOrbit Attack = "orbit"
	AttackAura  Attack = "aura"
	AttackNova  Attack = "nova"
	AttackChain Attack = "chain"
)

// WeaponLevel is a weapon's numbers at one level.
type WeaponLevel struct {
	Text      string    `json:"text"`
	Damage    int32     `json:"damage"`
	Cooldown  int32     `json:"cooldown"`
	Range     fixed.Num `json:"range"`
	Count     int32     `json:"count"`
	Pierce    int32     `json:"pierce"`
	Knockback fixed.Num `json:"knockback"`
}

// Upgrade is an entry of upgrades.json.
type Upgrade struct {
	Label
	Text  string `json:"text"`
	Bonus Bonus  `json:"bonus"`
	Heal  int32  `json:"heal"`
	Limit int32  `json:"limit"`
}

// Wave is an entry of waves.json.
type Wave struct {
	Name        string  `json:"name"`
	Seconds     int32   `json:"seconds"`
	ExtraHealth int32   `json:"extraHealth"`
	Spawns      []Spawn `json:"spawns"`
	Boss        string  `json:"boss"`

	boss uint8
}

// Spawn is one kind of enemy's part in a wave.
type Spawn struct {
	Enemy     string `json:"enemy"`
	PerMinute int32  `json:"perMinute"`
	Ambush    int32  `json:"ambush"`

	enemy uint8
}
