package demo

import (
	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/fixed"
	"github.com/coopkit/coopkit/rules/round"
)

// Game is the state. Its fields are exported and plain, so the kit's default
// save and hash cover them, and a view reads them as they are.
type Game struct {
	Settings Settings
	Rand     fixed.Rand
	LastID   ID
	// Steps counts every step of the run, paused or not.
	Steps  rules.Step
	Paused bool
	// Overruled are those who still hold a pause that the host has ended.
	Overruled round.Set `cbor:",omitzero" coop:"added"`
	// PausedBy is only for the screen: no step reads it.
	PausedBy round.Set `coop:"-"`
	// Outcome is empty until the run has ended.
	Outcome string

	Attempt Attempt
	// Contest is zero unless the mode is Timed.
	Contest Contest
	// Heroes[i] has slot i, also after its player has left.
	Heroes []Hero

	// Each of these lists is in order of ID, so a view pairs the entities of
	// two states in one pass.
	Enemies []Enemy
	Bolts   []Bolt
	Bullets []Bullet
	Gems    []Gem
	Flashes []Flash

	// Catalog is the content. It never changes, so copies share it.
	Catalog *Catalog `coop:"-"`
	// grid is rebuilt on each step before it is read, so it is no state.
	grid *grid `coop:"-"`
}

// Attempt is the team's progress through the waves.
type Attempt struct {
	// Number counts from 1. Nothing moves smoothly from one attempt to the next.
	Number uint32
	// Time and WaveTime count the steps that were not paused.
	Time, WaveTime rules.Step
	// Wave is an index into the catalog's Waves.
	Wave uint8
	// Boss is zero until the boss appears.
	Boss      ID
	BossSlain bool
	// XP counts toward the next level: see [Game.XPNeeded].
	Level, XP int32
}

// ID names an entity for as long as it exists. None is zero.
type ID uint32

// Content can ask for any number of entities. These limits bound the cost of a
// step and the size of the state.
const (
	maxEnemies = 600
	maxBolts   = 400
	maxBullets = 400
	maxGems    = 400
	maxFlashes = 200
)

func (g *Game) newID() ID {
	g.LastID++
	return g.LastID
}

// Hero returns the hero of a slot, or nil if nobody plays it.
func (g *Game) Hero(slot rules.Slot) *Hero {
	if int(slot) >= len(g.Heroes) || g.Heroes[slot].Gone {
		return nil
	}
	return &g.Heroes[slot]
}

func bind(g *Game, c *content.Set) error {
	catalog, err := ReadCatalog(c)
	if err != nil {
		return err
	}
	g.Catalog, g.grid = catalog, new(grid)
	return nil
}

// copyGame relies on entities holding no slice or pointer.
func copyGame(dst, src *Game) {
	old := *dst
	*dst = *src
	dst.Heroes = refill(old.Heroes, src.Heroes)
	dst.Enemies = refill(old.Enemies, src.Enemies)
	dst.Bolts = refill(old.Bolts, src.Bolts)
	dst.Bullets = refill(old.Bullets, src.Bullets)
	dst.Gems = refill(old.Gems, src.Gems)
	dst.Flashes = refill(old.Flashes, src.Flashes)
	dst.grid = old.grid
	if dst.grid == nil {
		dst.grid = new(grid)
	}
}

// refill copies src into the memory of dst. The default save tells a nil slice
// from an empty one, so a copy must keep the difference to hash the same.
func refill[T any](dst, src []T) []T {
	if src == nil {
		return nil
	}
	if dst == nil {
		dst = []T{}
	}
	return append(dst[:0], src...)
}

// sweep visits each entity and removes, in place and in order, those for which
// keep returns false.
func sweep[T any](list []T, keep func(*T) bool) []T {
	kept := list[:0]
	for i := range list {
		if keep(&list[i]) {
			kept = append(kept, list[i])
		}
	}
	return kept
}
