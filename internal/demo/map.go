package demo

import (
	"slices"
	"strings"

	"github.com/coopkit/coopkit/rules/fixed"
)

// A map is MapSide tiles each way.
const (
	TileSize = 64 * Pixel
	MapSide  = int32(ArenaSize / TileSize)
)

const (
	mapTiles = MapSide * MapSide
	// Whatever is wider than this is let through a gap of one tile all the same.
	widestBody = 28 * Pixel
)

// Map is map.json: the obstacles in the arena. A nil *Map is the open arena.
// Obstacles stop heroes, enemies, bolts and bullets, but not auras, blades, novas or lightning.
type Map struct {
	Name string `json:"name"`
	// Rows has '#' for a tile with an obstacle, and '.' for floor.
	Rows []string `json:"rows"`

	solid   [mapTiles]bool
	strides [mapTiles][len(neighbours)]uint8
	// turns[to*mapTiles+from] is the way to go: see [BakeNavigation].
	turns []turn
}

// tile is a column and a row.
type tile struct{ x, y int32 }

func tileAt(pos Vec) tile {
	return tile{clamp(int32(pos.X/TileSize), 0, MapSide-1), clamp(int32(pos.Y/TileSize), 0, MapSide-1)}
}

func tileNumbered(i int32) tile { return tile{i % MapSide, i / MapSide} }
func (t tile) number() int32    { return t.y*MapSide + t.x }
func (t tile) plus(u tile) tile { return tile{t.x + u.x, t.y + u.y} }
func (t tile) corner() Vec      { return Vec{X: fixed.Num(t.x) * TileSize, Y: fixed.Num(t.y) * TileSize} }
func (t tile) middle() Vec      { return t.corner().Add(Vec{X: TileSize / 2, Y: TileSize / 2}) }

func (m *Map) isFloor(t tile) bool {
	return min(t.x, t.y) >= 0 && max(t.x, t.y) < MapSide && !m.solid[t.number()]
}

// Blocks reports whether a point is in an obstacle.
func (m *Map) Blocks(pos Vec) bool { return m != nil && m.solid[tileAt(pos).number()] }

// move returns where a body ends up that goes from one place toward another: inside the
// arena, and slid along any obstacle in its way.
func (m *Map) move(from, to Vec, radius fixed.Num) Vec {
	to = inArena(to, radius)
	if m == nil {
		return to
	}
	if m.Blocks(to) {
		if m.Blocks(from) {
			return m.nearestFloor(from)
		}
		to = from
	}
	radius = min(radius, widestBody)
	reach := Vec{X: radius, Y: radius}
	first, last := tileAt(to.Sub(reach)), tileAt(to.Add(reach))
	for y := first.y; y <= last.y; y++ {
		for x := first.x; x <= last.x; x++ {
			if t := (tile{x, y}); m.solid[t.number()] {
				to = t.pushOut(to, radius)
			}
		}
	}
	return to
}

func (t tile) pushOut(pos Vec, radius fixed.Num) Vec {
	corner := t.corner()
	edge := Vec{X: clamp(pos.X, corner.X, corner.X+TileSize), Y: clamp(pos.Y, corner.Y, corner.Y+TileSize)}
	if !pos.Within(radius, edge) {
		return pos
	}
	away := pos.Sub(edge)
	if away == (Vec{}) {
		away = pos.Sub(t.middle())
	}
	return edge.Add(away.Resize(radius))
}

func (m *Map) nearestFloor(to Vec) Vec {
	best, least := to, fixed.Max
	for i := range mapTiles {
		if middle := tileNumbered(i).middle(); !m.solid[i] {
			if offset := middle.Sub(to); offset.Dot(offset) < least {
				best, least = middle, offset.Dot(offset)
			}
		}
	}
	return best
}

// resolve checks the rows and reads the tiles from them.
func (m *Map) resolve() (fault error) {
	p := place{document: MapDocument, fault: &fault}
	p.text("name", m.Name, maxName)
	p = p.at("rows")
	if len(m.Rows) != int(MapSide) {
		p.fail("has %d entries, and must have %d", len(m.Rows), MapSide)
		return fault
	}
	for y, row := range m.Rows {
		if len(row) != int(MapSide) || strings.Trim(row, "#.") != "" {
			p.at(y).fail(`must be %d characters, each "#" or "."`, MapSide)
			return fault
		}
		for x := range MapSide {
			m.solid[tile{x, int32(y)}.number()] = row[x] == '#'
		}
	}
	floor := int32(slices.Index(m.solid[:], false))
	if floor < 0 {
		p.fail("has no floor")
		return fault
	}
	for i := range mapTiles {
		for n, by := range neighbours {
			m.strides[i][n] = m.stride(tileNumbered(i), by)
		}
	}
	distances := m.distancesTo(tileNumbered(floor))
	for i := range mapTiles {
		if !m.solid[i] && distances[i] == unreached {
			p.at(i/MapSide).fail("has floor in column %d that is walled off from the rest", i%MapSide)
		}
	}
	return fault
}
