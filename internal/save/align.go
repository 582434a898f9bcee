package save

import (
	"bytes"
	"maps"
	"slices"

	"github.com/fxamacker/cbor/v2"
)

// noOrigin is the origin of an item that is new.
const noOrigin = -1

// alignment pairs the items of a list with those that it had before a change.
type alignment struct {
	before, after []cbor.RawMessage
	// origins has an index in before for each item of after, and taken marks those indexes.
	origins []int
	taken   []bool
}

// align returns, for each item of after, the index in before that it came from. Items have
// no ids, so an untouched one is known by its value, and an edited one by its place.
func align(before, after []cbor.RawMessage) []int {
	a := alignment{
		before: before, after: after,
		origins: slices.Repeat([]int{noOrigin}, len(after)), taken: make([]bool, len(before)),
	}
	a.pairEnds()
	a.pairUntouched()
	a.pairEdited()
	return a.origins
}

func (a *alignment) pair(from, to int) {
	a.origins[to] = from
	a.taken[from] = true
}

// pairEnds pairs the common prefix and suffix, which tells equal items apart.
func (a *alignment) pairEnds() {
	start := 0
	for start < min(len(a.before), len(a.after)) && bytes.Equal(a.before[start], a.after[start]) {
		a.pair(start, start)
		start++
	}
	from, to := len(a.before)-1, len(a.after)-1
	for min(from, to) >= start && bytes.Equal(a.before[from], a.after[to]) {
		a.pair(from, to)
		from--
		to--
	}
}

// pairUntouched pairs equal items, wherever they have moved.
func (a *alignment) pairUntouched() {
	groups := groups[string]{}
	for from, item := range a.before {
		if !a.taken[from] {
			groups.of(string(item)).addBefore(from)
		}
	}
	for to, item := range a.after {
		if a.origins[to] == noOrigin {
			groups.of(string(item)).addAfter(to)
		}
	}
	for _, g := range groups {
		if len(g.before) != len(g.after) {
			a.pairNearest(g)
		} else {
			a.pairInOrder(g)
		}
	}
}

// pairNearest pairs equal items of which some have come or gone. It keeps their order, and
// passes over a spare one while the next is nearer.
func (a *alignment) pairNearest(g *group) {
	before, after := g.before, g.after
	for len(before) > 0 && len(after) > 0 {
		distance := abs(before[0] - after[0])
		switch {
		case len(before) > len(after) && abs(before[1]-after[0]) <= distance:
			before = before[1:]
		case len(after) > len(before) && abs(before[0]-after[1]) < distance:
			after = after[1:]
		default:
			a.pair(before[0], after[0])
			before, after = before[1:], after[1:]
		}
	}
}

func (a *alignment) pairInOrder(g *group) {
	for i, to := range g.after {
		a.pair(g.before[i], to)
	}
}

// spot is what an edited item has in common with what it was.
type spot struct {
	// follows is the index, in before, of the last untouched item ahead of it.
	follows int
	// texts are its fields of text. An item with another name or id is another item.
	texts string
}

// pairEdited pairs what is left, where as many items have gone from a spot as have come to it.
func (a *alignment) pairEdited() {
	groups := groups[spot]{}
	follows := noOrigin
	for from, item := range a.before {
		if a.taken[from] {
			follows = from
		} else {
			groups.of(spot{follows, textsOf(item)}).addBefore(from)
		}
	}
	follows = noOrigin
	for to, item := range a.after {
		if a.origins[to] != noOrigin {
			follows = a.origins[to]
		} else {
			groups.of(spot{follows, textsOf(item)}).addAfter(to)
		}
	}
	for _, g := range groups {
		if len(g.before) == len(g.after) {
			a.pairInOrder(g)
		}
	}
}

func textsOf(item cbor.RawMessage) string {
	fields := mapOf(item)
	var texts []byte
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if allAre(majorText, fields[name]) {
			texts = append(texts, fields[name]...)
		}
	}
	return string(texts)
}

// group has the indexes, in rising order, of items that may be the same.
type group struct{ before, after []int }

func (g *group) addBefore(index int) { g.before = append(g.before, index) }
func (g *group) addAfter(index int)  { g.after = append(g.after, index) }

type groups[K comparable] map[K]*group

func (gs groups[K]) of(key K) *group {
	if gs[key] == nil {
		gs[key] = &group{}
	}
	return gs[key]
}

func abs(n int) int { return max(n, -n) }
