package demo

import (
	"iter"
	"math/bits"

	"github.com/coopkit/coopkit/rules/fixed"
)

const (
	// gridSide lets a row's cells be the bits of one word.
	gridSide = 64
	cellSize = ArenaSize / gridSide
)

// grid sorts the enemies by cell, so that finding those near a point does not
// mean looking at them all.
type grid struct {
	// filled has a bit for each cell with an enemy. The other cells are stale.
	filled [gridSide]uint64
	cells  [gridSide][gridSide]cell
	// The boss appears even when the arena is full.
	order [maxEnemies + 1]uint16
}

// cell holds the enemies order[start:end].
type cell struct{ start, end uint16 }

func lineOf(coordinate fixed.Num) int32 { return clamp(int32(coordinate/cellSize), 0, gridSide-1) }

// rebuild is a counting sort, which touches no empty cell.
func (gr *grid) rebuild(enemies []Enemy) {
	clear(gr.filled[:])
	for i := range enemies {
		row, column := lineOf(enemies[i].Pos.Y), lineOf(enemies[i].Pos.X)
		if gr.filled[row]>>column&1 == 0 {
			gr.filled[row] |= 1 << column
			gr.cells[row][column].end = 0
		}
		gr.cells[row][column].end++
	}
	var total uint16
	for row := range gr.filled {
		for columns := gr.filled[row]; columns != 0; columns &= columns - 1 {
			c := &gr.cells[row][bits.TrailingZeros64(columns)]
			total += c.end
			*c = cell{total, total}
		}
	}
	for i := range enemies {
		c := &gr.cells[lineOf(enemies[i].Pos.Y)][lineOf(enemies[i].Pos.X)]
		c.start--
		gr.order[c.start] = uint16(i)
	}
}

// around yields the index of every enemy whose middle is within reach of pos,
// and of some that are a little farther.
func (gr *grid) around(pos Vec, reach fixed.Num) iter.Seq[uint16] {
	return func(yield func(uint16) bool) {
		near := uint64(2)<<lineOf(pos.X+reach) - uint64(1)<<lineOf(pos.X-reach)
		for row, last := lineOf(pos.Y-reach), lineOf(pos.Y+reach); row <= last; row++ {
			columns := gr.filled[row] & near
			if columns == 0 {
				continue
			}
			cells := &gr.cells[row]
			for _, i := range gr.order[cells[bits.TrailingZeros64(columns)].start:cells[bits.Len64(columns)-1].end] {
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
