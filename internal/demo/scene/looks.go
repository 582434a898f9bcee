package scene

import "github.com/coopkit/coopkit/internal/demo"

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
