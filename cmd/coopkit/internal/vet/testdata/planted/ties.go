package planted

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/coopkit/coopkit/cmd/coopkit/internal/vet/testdata/planted/lib"
)

type entry struct{ who, threat int32 }

type byThreat []entry

func (s byThreat) Len() int           { return len(s) }
func (s byThreat) Swap(i, j int)      { s[i], s[j] = s[j], s[i] }
func (s byThreat) Less(i, j int) bool { return s[i].threat < s[j].threat }

type byWho struct{ byThreat }

func (s byWho) Less(i, j int) bool { return s.byThreat[i].who < s.byThreat[j].who }

func (g *Game) byThreat(a, b int32) int { return cmp.Compare(g.Threat[a], g.Threat[b]) }

func (g *Game) byThreatAndKey(a, b int32) int {
	if order := g.byThreat(a, b); order != 0 {
		return order
	}
	return int(a) - int(b)
}

func desyncSortedByValue(g *Game) {
	g.List = slices.SortedFunc(maps.Keys(g.Threat), g.byThreat) // want entries that tie here stay in the map's random order; compare their keys last
}

func desyncStableSort(g *Game) {
	ids := slices.Collect(maps.Keys(g.Threat))
	sort.SliceStable(ids, func(i, j int) bool { return g.Threat[ids[i]] < g.Threat[ids[j]] }) // want tie
	g.List = ids
}

func desyncHalfOfTheKey(g *Game) {
	g.N = slices.SortedFunc(maps.Keys(g.Walls), lib.ByRow)[0].X // want tie
}

func desyncFoldedKey(g *Game) {
	g.Names = slices.SortedFunc(maps.Keys(g.Named), func(a, b string) int { // want tie
		return strings.Compare(strings.ToLower(a), strings.ToLower(b))
	})
}

func desyncNarrowedKey(g *Game) {
	g.List = slices.SortedFunc(maps.Keys(g.Threat), func(a, b int32) int { return cmp.Compare(int8(a), int8(b)) }) // want tie
}

func desyncSortedValues(g *Game) {
	g.N = slices.SortedFunc(maps.Values(g.Named), func(a, b *unit) int { return int(a.HP - b.HP) })[0].ID // want tie
}

func desyncLessMethod(g *Game) {
	var all []entry
	for who, threat := range g.Threat {
		all = append(all, entry{who, threat})
	}
	sort.Sort(sort.Reverse(byThreat(all))) // want tie
	g.N = all[0].who
}

func desyncMaxFunc(g *Game) {
	g.N = slices.MaxFunc(slices.Collect(maps.Keys(g.Threat)), g.byThreat) // want tie
}

func desyncSortedInPart(g *Game) {
	g.List = slices.Collect(maps.Keys(g.Threat)) // want random order
	slices.Sort(g.List[:2])
}

func desyncReadBeforeTheSort(g *Game) {
	ids := slices.Collect(maps.Keys(g.Threat)) // want random order
	first := func() int32 { return ids[0] }
	g.N = first()
	slices.Sort(ids)
}

func desyncFilledAndNotSorted(g *Game) {
	i := 0
	for id := range g.Threat { // want random order
		g.List[i] = id
		i++
	}
}

func desyncFilledAndCut(g *Game) {
	ids, i := make([]int32, len(g.Threat)), 0
	for id := range g.Threat { // want random order
		ids[i] = id
		i++
	}
	ids = ids[:2]
	slices.Sort(ids)
}

func desyncFilledWithTheCounter(g *Game) {
	var i int32
	for id := range g.Threat { // want random order
		g.List[i] = id * i
		i++
	}
	slices.Sort(g.List)
}

func desyncBestWithTies(g *Game) {
	var top, team int32
	for _, u := range g.Named { // want random order
		if u.HP > top || u.HP == top && u.Team < team {
			top, team, g.N = u.HP, u.Team, u.ID
		}
	}
}

func desyncBestByNoOrder(g *Game) {
	var top int32
	for id, threat := range g.Threat { // want random order
		if threat > top || id < g.N {
			g.N, top = id, threat
		}
	}
}

func desyncBestForgetsItsScore(g *Game) {
	var top int32
	for id, threat := range g.Threat { // want random order
		if threat > top || threat == top && id < g.N {
			g.N = id
		}
	}
}

func desyncBestCountsItsChanges(g *Game) {
	var best, top int32
	for id, threat := range g.Threat { // want random order
		if threat > top || threat == top && id < best {
			best, top = id, threat
		}
		g.N += top
	}
}

func innocentKeyLast(g *Game) {
	g.List = slices.SortedFunc(maps.Keys(g.Threat), func(a, b int32) int {
		return cmp.Or(cmp.Compare(g.Threat[b], g.Threat[a]), cmp.Compare(a, b))
	})
	g.List = slices.SortedFunc(maps.Keys(g.Threat), g.byThreatAndKey)
	g.List = slices.SortedFunc(maps.Keys(g.Threat), cmp.Compare[int32])
}

func innocentKeyLastByIndex(g *Game) {
	ids := slices.Collect(maps.Keys(g.Threat))
	less := func(i, j int) bool {
		a, b := ids[i], ids[j]
		if g.Threat[a] != g.Threat[b] {
			return g.Threat[a] < g.Threat[b]
		}
		return a < b
	}
	sort.Slice(ids, less)
	g.List = ids
}

func innocentWholeKey(g *Game) { g.N = slices.SortedFunc(maps.Keys(g.Walls), lib.Cell.Compare)[0].X }

func innocentKeyInAField(g *Game) {
	var all []entry
	for who, threat := range g.Threat {
		all = append(all, entry{who: who, threat: threat})
	}
	sort.Sort(byWho{all})
	g.N = all[0].threat
}

func innocentValuesByID(g *Game) {
	g.N = slices.SortedFunc(maps.Values(g.Named), func(a, b *unit) int { return cmp.Compare(a.ID, b.ID) })[0].HP
	g.Names = slices.SortedFunc(maps.Keys(g.Named), func(a, b string) int { return cmp.Compare(g.Named[a].ID, g.Named[b].ID) })
}

func innocentValuesByTheirKey(g *Game) {
	bat := &unit{Name: "bat"}
	g.Named[bat.Name] = bat
	g.N = slices.SortedFunc(maps.Values(g.Named), func(a, b *unit) int { return strings.Compare(a.Name, b.Name) })[0].HP
}

func innocentFilledByIndex(g *Game) {
	ids, n := make([]int32, len(g.Threat)), 0
	for id, threat := range g.Threat {
		if threat > 0 {
			ids[n] = id
			n++
		}
	}
	ids = ids[:n]
	slices.Sort(ids)
	g.List = ids
}

func innocentBestByKey(g *Game) {
	var top int32
	for id, threat := range g.Threat {
		if threat > top || threat == top && id < g.N {
			g.N, top = id, threat
		}
	}
}

func innocentBestByBranches(g *Game) {
	best, least := int32(-1), int32(0)
	for id, threat := range g.Threat {
		if gap := threat - 5; best < 0 || gap < least {
			best = id
			least = gap
		} else if gap == least && id < best {
			best = id
		}
	}
	g.N = best
}

func innocentBestEntry(g *Game) {
	var best *unit
	for _, u := range g.Named {
		if u.HP > 0 && (best == nil || u.HP < best.HP || u.HP == best.HP && u.ID < best.ID) {
			best = u
		}
	}
	g.N = best.ID
}

func innocentBestByLookup(g *Game) {
	var best int32
	found := false
	for id, threat := range g.Threat {
		if !found || threat > g.Threat[best] || threat == g.Threat[best] && id > best {
			best, found = id, true
		}
	}
	g.N = best
}
