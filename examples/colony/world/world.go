package world

import (
	"cmp"
	"iter"

	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/fixed"
)

// Size is the number of tiles along each side, and Workers the number of those in all bases.
const (
	Size    = 256
	Workers = 10_000
)

// Cell is the place of a tile.
type Cell struct{ X, Y uint8 }

// CellAt returns the one under a point.
func CellAt(at fixed.Vec) Cell { return Cell{uint8(at.X.Floor()), uint8(at.Y.Floor())} }

func (c Cell) middle() fixed.Vec {
	return fixed.Vec{X: fixed.Int(int32(c.X)) + fixed.One/2, Y: fixed.Int(int32(c.Y)) + fixed.One/2}
}

// Structure is what stands on a tile.
type Structure uint8

// The structures. In a blueprint, Nothing leaves a tile as it is, and Rubble clears it.
const (
	Nothing Structure = iota
	Road
	Wall
	Mine
	Rubble
	Hall
)

// Tile is one square of the map.
type Tile struct {
	Ore       bool
	Structure Structure
	// Planned says that the structure has yet to be built.
	Planned bool
	// Base is the number of the structure's owner.
	Base uint8
}

// World is the state.
type World struct {
	tiles   [Size][Size]Tile
	mines   map[Cell]*mine
	bases   []*base
	workers []*worker
	// foremen are by slot, and nil for a player who has left.
	foremen [len(halls)]*foreman
	host    rules.Slot
	dice    fixed.Rand
}

// halls are where the bases begin.
var halls = [...]Cell{{64, 64}, {192, 192}, {192, 64}, {64, 192}}

type base struct {
	number uint8
	// owner is the key of the last player who had it, and foreman nil while nobody does.
	owner   rules.Key
	foreman *foreman
	ore     int32
	mines   []*mine
	// sites wait for a worker, the last first.
	sites []Cell
}

type mine struct {
	at     Cell
	closed bool
}

type foreman struct {
	at   fixed.Vec
	base *base
}

func newWorld(dice fixed.Rand) *World {
	w := &World{mines: map[Cell]*mine{}, dice: dice}
	for range 60 {
		w.layOre(Cell{uint8(w.dice.Below(Size)), uint8(w.dice.Below(Size))})
	}
	for number, hall := range halls {
		b := &base{number: uint8(number), ore: 500}
		w.bases = append(w.bases, b)
		for range 12 {
			near := Cell{hall.X + uint8(w.dice.Between(-50, 50)), hall.Y + uint8(w.dice.Between(-50, 50))}
			w.layOre(near)
			w.build(b, near, Mine)
		}
		w.build(b, hall, Hall)
		for range Workers / len(halls) {
			w.workers = append(w.workers, &worker{base: b, at: hall.middle(), wait: uint16(w.dice.Below(900))})
		}
	}
	return w
}

func (w *World) tile(c Cell) *Tile { return &w.tiles[c.Y][c.X] }

func (w *World) layOre(around Cell) {
	w.tile(around).Ore = true
	for range 40 {
		w.tile(Cell{around.X + uint8(w.dice.Between(-4, 4)), around.Y + uint8(w.dice.Between(-4, 4))}).Ore = true
	}
}

// enter gives a player the base that its key last had. Failing that, it takes one that nobody has had if it can.
func (w *World) enter(p rules.Player) {
	if p.Returning {
		w.foremen[p.Slot].base.owner = p.Key // a friend may have taken over the slot of a save
		return
	}
	chosen := w.freeBase(func(b *base) bool { return b.owner == p.Key })
	chosen = cmp.Or(chosen, w.freeBase(func(b *base) bool { return b.owner == rules.Key{} }))
	chosen = cmp.Or(chosen, w.freeBase(func(*base) bool { return true }))
	chosen.owner, chosen.foreman = p.Key, &foreman{at: halls[chosen.number].middle(), base: chosen}
	w.foremen[p.Slot] = chosen.foreman
}

func (w *World) freeBase(suits func(*base) bool) *base {
	for _, b := range w.bases {
		if b.foreman == nil && suits(b) {
			return b
		}
	}
	return nil
}

// leave keeps the foreman of a player who may be back.
func (w *World) leave(d rules.Departure) {
	if d.Final {
		w.foremen[d.Slot].base.foreman = nil
		w.foremen[d.Slot] = nil
	}
}

func (f *foreman) walk(stick Stick) {
	const speed, edge = fixed.One * 3 / 4, Size*fixed.One - 1
	at := f.at.Add(fixed.Vec{X: fixed.Int(int32(stick.X)), Y: fixed.Int(int32(stick.Y))}.Limit(speed))
	f.at = fixed.Vec{X: min(max(at.X, 0), edge), Y: min(max(at.Y, 0), edge)}
}

// Tiles returns the map by row, to be read only.
func (w *World) Tiles() *[Size][Size]Tile { return &w.tiles }

// Workers yields where each is, and the number of its base.
func (w *World) Workers() iter.Seq2[fixed.Vec, uint8] {
	return func(yield func(fixed.Vec, uint8) bool) {
		for _, worker := range w.workers {
			if !yield(worker.at, worker.base.number) {
				return
			}
		}
	}
}

// Player is what a screen shows of one.
type Player struct {
	At    fixed.Vec
	Base  uint8
	Hosts bool
	// Ore is its base's, and Sites the number that wait for a worker.
	Ore, Sites int
}

// Player returns that of a slot, if it has one.
func (w *World) Player(slot rules.Slot) (p Player, ok bool) {
	if int(slot) >= len(w.foremen) || w.foremen[slot] == nil {
		return p, false
	}
	f := w.foremen[slot]
	return Player{f.at, f.base.number, slot == w.host, int(f.base.ore), len(f.base.sites)}, true
}
