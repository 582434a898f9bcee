package demo

import (
	"errors"
	"math"

	"github.com/coopkit/coopkit/content"
)

// What a loader needs to cache the bake. Raise the version when the same map would bake otherwise.
const (
	MapDocument        = "map.json"
	NavigationDocument = "navigation.json"
	NavigationVersion  = 1
)

// turn is straight, or 1 plus the index of the neighbour to go to.
type turn uint8

const (
	straight  turn = 0
	unreached      = math.MaxInt32

	// The bake is text: a lower-case letter for a turn, then a capital for how many tiles share it.
	firstTurn, firstCount, longestRun = 'a', 'A', 26
)

var neighbours = [8]tile{{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}}

// BakeNavigation turns map.json into navigation.json, which has the way from every tile to every other,
// so that a step finds an enemy's in one look. It uses integers alone. An error from progress stops it.
func BakeNavigation(mapText []byte, progress func(done, of int32) error) ([]byte, error) {
	m, err := parseMap(mapText)
	if err != nil {
		return nil, err
	}
	text := []byte{'"'}
	var last turn
	var run byte
	for to := range mapTiles {
		if err := progress(to, mapTiles); err != nil {
			return nil, err
		}
		distances := m.distancesTo(tileNumbered(to))
		for from := range mapTiles {
			next := m.bestTurn(tileNumbered(from), tileNumbered(to), distances)
			if run == longestRun || run > 0 && next != last {
				text, run = append(text, firstTurn+byte(last), firstCount+run-1), 0
			}
			last, run = next, run+1
		}
	}
	return append(text, firstTurn+byte(last), firstCount+run-1, '"'), nil
}

// stride is the cost of going to a neighbour, or 0 if that would enter an obstacle or cut its corner.
func (m *Map) stride(from, by tile) uint8 {
	switch {
	case !m.isFloor(from.plus(by)) || !m.isFloor(from.plus(tile{by.x, 0})) || !m.isFloor(from.plus(tile{0, by.y})):
		return 0
	case by.x != 0 && by.y != 0:
		return 7
	}
	return 5
}

func (m *Map) distancesTo(goal tile) *[mapTiles]int32 {
	distances := new([mapTiles]int32)
	for i := range distances {
		distances[i] = unreached
	}
	distances[goal.number()] = 0
	for queue := append(make([]tile, 0, 2*mapTiles), goal); len(queue) > 0; queue = queue[1:] {
		for i, by := range neighbours {
			next, cost := queue[0].plus(by), int32(m.strides[queue[0].number()][i])
			if far := distances[queue[0].number()] + cost; cost > 0 && far < distances[next.number()] {
				distances[next.number()], queue = far, append(queue, next)
			}
		}
	}
	return distances
}

func (m *Map) bestTurn(from, to tile, distances *[mapTiles]int32) turn {
	if distances[from.number()] == unreached || m.inSight(from, to) {
		return straight
	}
	for i, by := range neighbours {
		if cost := int32(m.strides[from.number()][i]); cost > 0 && distances[from.plus(by).number()]+cost == distances[from.number()] {
			return turn(i + 1)
		}
	}
	return straight
}

// inSight reports whether a body as wide as a tile can go straight from one to the other.
func (m *Map) inSight(from, to tile) bool {
	dx, dy := to.x-from.x, to.y-from.y
	// A power of two of parts, at least two to a tile, spares the divisions.
	shift := 1
	for 1<<shift < 2*max(dx, -dx, dy, -dy) {
		shift++
	}
	parts := int32(1) << shift
	for i := int32(1); i < parts; i++ {
		x, y := from.x*parts+dx*i, from.y*parts+dy*i
		left, right, top, bottom := x>>shift, (x+parts-1)>>shift, (y>>shift)*MapSide, ((y+parts-1)>>shift)*MapSide
		blocked := m.solid[top+left] || m.solid[top+right] || m.solid[bottom+left] || m.solid[bottom+right]
		if blocked {
			return false
		}
	}
	return true
}

// waypoint returns where to head for on the way to a goal, which is the goal itself if that is in sight.
func (m *Map) waypoint(pos, goal Vec) (next Vec, inSight bool) {
	if m == nil {
		return goal, true
	}
	from := tileAt(pos)
	t := m.turns[tileAt(goal).number()*mapTiles+from.number()]
	if t == straight {
		return goal, true
	}
	return from.plus(neighbours[t-1]).middle(), false
}

func parseMap(text []byte) (*Map, error) {
	m := new(Map)
	if err := decodeStrictly(MapDocument, text, m); err != nil {
		return nil, err
	}
	return m, m.resolve()
}

// readMap returns nil for content without a map.
func readMap(c *content.Set) (*Map, error) {
	text, ok := c.Bytes(MapDocument)
	if !ok {
		return nil, nil
	}
	m, err := parseMap(text)
	if err != nil {
		return nil, err
	}
	var runs string
	if err := c.Decode(NavigationDocument, &runs); err != nil {
		return nil, err
	}
	m.turns = expandRuns(runs)
	if m.turns == nil {
		return nil, &content.Error{File: NavigationDocument, Err: errors.New("this is not a bake of the map")}
	}
	return m, nil
}

// expandRuns returns nil unless the text has a turn for every pair of tiles.
func expandRuns(runs string) []turn {
	var longest [len(neighbours) + 1][longestRun]turn
	for t := range longest {
		for i := range longestRun {
			longest[t][i] = turn(t)
		}
	}
	const size = int(mapTiles * mapTiles)
	turns := make([]turn, 0, size)
	for ; len(runs) >= 2 && len(turns) < size; runs = runs[2:] {
		t, last := int(runs[0]-firstTurn), int(runs[1]-firstCount)
		if t >= len(longest) || last >= longestRun {
			return nil
		}
		turns = append(turns, longest[t][:last+1]...)
	}
	if runs != "" || len(turns) != size {
		return nil
	}
	return turns
}
