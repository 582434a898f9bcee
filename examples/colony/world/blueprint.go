package world

import "slices"

// Blueprint is the game's command: structures to put on the map, row by row from a corner.
type Blueprint struct {
	Corner     Cell
	Width      int
	Structures []Structure
}

// Square returns a blueprint with what draw gives for each place in it.
func Square(width int, draw func(x, y int) Structure) Blueprint {
	b := Blueprint{Width: width}
	for i := range width * width {
		b.Structures = append(b.Structures, draw(i%width, i/width))
	}
	return b
}

// Around returns a square blueprint moved to a cell. What passes an edge of the map comes in at the other.
func (b Blueprint) Around(middle Cell) Blueprint {
	b.Corner = Cell{middle.X - uint8(b.Width/2), middle.Y - uint8(b.Width/2)}
	return b
}

func (b Blueprint) cell(x, y int) Cell { return Cell{b.Corner.X + uint8(x), b.Corner.Y + uint8(y)} }

// Copy returns a blueprint of what stands around a cell.
func (w *World) Copy(middle Cell, width int) Blueprint {
	area := Blueprint{Width: width}.Around(middle)
	return Square(width, func(x, y int) Structure { return w.tile(area.cell(x, y)).Structure })
}

// paste returns the number of tiles that it has changed. A base may clear only its own.
func (w *World) paste(b *base, blueprint Blueprint) (changed int) {
	for i, structure := range blueprint.Structures {
		at := blueprint.cell(i%blueprint.Width, i/blueprint.Width)
		t := w.tile(at)
		buildable := structure == Road || structure == Wall || structure == Mine && t.Ore
		switch {
		case structure == Rubble && t.Base == b.number && t.Structure != Nothing && t.Structure != Hall:
			w.clear(b, at)
		case buildable && t.Structure == Nothing && len(b.sites) < Size*Size:
			*t = Tile{Ore: t.Ore, Structure: structure, Planned: true, Base: b.number}
			b.sites = append(b.sites, at)
		default:
			continue
		}
		changed++
	}
	return changed
}

func (w *World) build(b *base, at Cell, structure Structure) {
	w.clear(b, at)
	t := w.tile(at)
	t.Structure, t.Base = structure, b.number
	if structure == Mine {
		w.mines[at] = &mine{at: at}
		b.mines = append(b.mines, w.mines[at])
	}
}

func (w *World) clear(b *base, at Cell) {
	if gone := w.mines[at]; gone != nil {
		gone.closed = true
		b.mines = slices.DeleteFunc(b.mines, func(m *mine) bool { return m == gone })
		delete(w.mines, at)
	}
	*w.tile(at) = Tile{Ore: w.tile(at).Ore}
}
