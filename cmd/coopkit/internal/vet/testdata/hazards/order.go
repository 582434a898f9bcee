package hazards

import (
	"maps"
	"slices"
	"sync"

	"github.com/coopkit/coopkit/rules/fixed"
)

type unit struct {
	HP, Team int32
	Pos      fixed.Vec
	Friend   *unit
}

type world struct {
	Units  map[string]*unit
	Scores map[string]int32
	Names  []string
	Total  int32
	Rand   fixed.Rand
}

func (w *world) hit(u *unit) { w.Total -= u.HP / 2 }

func orderLeaks(w *world, sum float64, text string, byScore map[int32]string, shared *sync.Map) {
	for _, u := range w.Units { // want range gives a map's entries in random order; sort the keys
		w.hit(u)
	}
	for name := range w.Units { // want range
		w.Names = append(w.Names, name)
	}
	for _, u := range w.Units { // want range
		u.HP = w.Rand.Between(1, 6)
	}
	for _, score := range w.Scores { // want range
		sum += float64(score)
	}
	for name := range w.Scores { // want range
		text += name
	}
	for name, score := range w.Scores { // want range
		byScore[score] = name
	}
	for _, score := range w.Scores { // want range
		w.Total = w.Total*31 + score
	}
	for _, score := range w.Scores { // want range
		w.Total += score
		w.Total *= 3
	}
	for _, u := range w.Units { // want range
		w.Total++
		u.HP = w.Total
	}
	for _, u := range w.Units { // want range
		u.HP += u.Friend.HP
	}
	for _, u := range w.Units { // want range
		u.Friend.Team = u.Team
	}
	for name := range w.Scores { // want range
		w.Scores[name] += w.Scores["leader"]
	}
	for name := range w.Scores { // want range
		w.Scores[name+"'s pet"] = 1
	}
	for name := range w.Scores { // want range
		delete(w.Scores, name)
		break
	}
	for name, score := range w.Scores { // want range
		if score > w.Total {
			w.Total, text = score, name
		}
	}
	for text = range w.Scores { // want range
	}
	for name := range maps.Keys(w.Scores) { // want maps.Keys
		text = name
	}
	_ = slices.Collect(maps.Values(w.Scores)) // want maps.Values
	_ = maps.All(w.Scores)                    // want maps.All
	shared.Range(nil)                         // want sync.Map.Range
}

func first[M ~map[string]int](m M) string {
	for name := range m { // want range
		return name
	}
	return ""
}

func verdict(m map[string]int) bool {
	for _, n := range m { // want range
		if n > 0 {
			return true
		} else if n < 0 {
			return false
		}
	}
	return false
}

func sortedTooLate(m map[string]int) (names []string, leader string) {
	for name := range m { // want range
		names = append(names, name)
	}
	leader = names[0]
	slices.Sort(names)
	return names, leader
}
