//go:build js

package main

import (
	"syscall/js"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/smooth"
	"github.com/coopkit/coopkit/examples/colony/world"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/rules/fixed"
)

// Each pixel is a byte, and an index into the palette of page/main.js.
const (
	grass = iota
	ore
	planned
	structures
	workers = structures + uint8(world.Hall) + 1
)

// screen gives the page a pixel for each tile, with the workers on them, and then the foremen.
type screen struct {
	pixels  [world.Size * world.Size]uint8
	foremen smooth.Smoother[rules.Slot]
}

func (s *screen) draw(f coop.Frame[world.World], now time.Duration) {
	tiles := f.Current.Tiles()
	for y := range tiles {
		row := s.pixels[y*world.Size:][:world.Size]
		for x := range row {
			row[x] = colorOf(&tiles[y][x])
		}
	}
	for at, base := range f.Current.Workers() {
		cell := world.CellAt(at)
		s.pixels[int(cell.Y)*world.Size+int(cell.X)] = workers + base
	}
	js.CopyBytesToJS(page.Get("pixels"), s.pixels[:])
	page.Call("drawMap")

	s.foremen.Begin(f.Step, f.Ahead, f.Alpha, now)
	for slot := range rules.Slot(len(f.Local.Names)) {
		is, present := f.Current.Player(slot)
		was, wasPresent := f.Previous.Player(slot)
		if present && wasPresent {
			at := s.foremen.At(slot, pointOf(was.At), pointOf(is.At))
			page.Call("drawForeman", at.X, at.Y, is.Base, is.Hosts, slot == f.Local.Slot)
		}
	}
}

func colorOf(t *world.Tile) uint8 {
	switch {
	case t.Planned:
		return planned
	case t.Structure != world.Nothing:
		return structures + uint8(t.Structure)
	case t.Ore:
		return ore
	}
	return grass
}

func pointOf(v fixed.Vec) smooth.Point { return smooth.Point{X: v.X.Float(), Y: v.Y.Float()} }
