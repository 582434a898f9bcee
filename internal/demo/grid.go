package demo

import (
	"iter"

	"github.com/coopkit/coopkit/rules/fixed"
)

const (
	cellSize  = 32 * Pixel
	gridSide  = int32(ArenaSize / cellSize)
	gridCells = gridSide * gridSide
)

// grid sorts the enemies by cell, so that finding those near a point does not
// mean looking at them all.
type grid struct {
	// The enemies of cell c are order[start[c]:start[c+1]].
	start [gridCells + 1]uint16
	// The boss appears even when the arena is full.
	order [maxEnemies + 1]uint16
}

func lineOf(coordinate fixed.Num) int32 { return clamp(int32(coordinate/cellSize), 0, gridSide-1) }

func cellOf(pos Vec) int32 { return lineOf(pos.Y)*gridSide + lineOf(pos.X) }

// rebuild is a counting sort.
func (gr *grid) rebuild(enemies []Enemy) {
	clear(gr.start[:])
	for i := range enemies {
		gr.start[cellOf(enemies[i].Pos)]++
	}
	var total uint16
	for cell := range gr.start {
		total += gr.start[cell]
		gr.start[cell] = total
	}
	for i := range enemies {
		cell := cellOf(enemies[i].Pos)
		gr.start[cell]--
		gr.order[gr.start[cell]] = uint16(i)
	}
}

// around yields the index of every enemy whose middle is within reach of pos,
// and of some that are a little farther.
func (gr *grid) around(pos Vec, reach fixed.Num) iter.Seq[uint16] {
	return func(yield func(uint16) bool) {
		left, right := lineOf(pos.X-reach), lineOf(pos.X+reach)
		for row, last := lineOf(pos.Y-reach), lineOf(pos.Y+reach); row <= last; row++ {
			for _, i := range gr.order[gr.start[row*gridSide+left]:gr.start[row*gridSide+right+1]] {
				if !yield(i) {
					return
				}
			}
		}
	}
}

// enemiesTouching yields the living enemies that overlap a circle.
func (g *Game) enemiesTouching(pos Vec, radius fixed.Num) iter.Seq[*Enemy] {
	return func(yield func(*Enemy) bool) {
		for i := range g.grid.around(pos, radius+g.Catalog.widestEnemy) {
			e := &g.Enemies[i]
			if e.Health > 0 && e.Pos.Within(radius+e.Radius, pos) && !yield(e) {
				return
			}
		}
	}
}
