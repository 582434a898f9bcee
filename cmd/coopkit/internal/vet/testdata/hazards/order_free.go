package hazards

import (
	"maps"
	"slices"
	"sort"

	"github.com/coopkit/coopkit/rules/fixed"
)

func sorted(w *world) {
	var names []string
	for name, u := range w.Units {
		if u.HP > 0 {
			names = append(names, name)
		}
	}
	for name := range w.Scores {
		names = append(names, name)
	}
	if len(names) == 0 {
		return
	}
	sort.Sort(sort.StringSlice(names))

	w.Names = slices.AppendSeq(w.Names[:0], maps.Keys(w.Units))
	slices.Sort(w.Names)
	for _, name := range slices.Sorted(maps.Keys(w.Units)) {
		w.hit(w.Units[name])
	}
}

func (u *unit) worth() int32 {
	worth := u.HP
	worth *= 2
	return worth
}

func commuting(w *world, teams map[int32]int, seen map[int32]struct{}) (least, most int32, middle fixed.Vec) {
	for _, u := range w.Units {
		if u.HP == 0 {
			continue
		}
		bonus := u.worth() / 2
		w.Total += bonus
		teams[u.Team]++
		seen[u.Team] = struct{}{}
		least = min(least, u.HP)
		if u.HP > most {
			most = u.HP
		}
		middle = middle.Add(u.Pos)
	}
	for score := range maps.Values(w.Scores) {
		w.Total = w.Total + score
	}
	for range w.Units {
		w.Rand.Uint64()
	}
	return least, most, middle
}

func eachForItself(w, to *world) {
	for name, score := range w.Scores {
		to.Scores[name] = score
	}
	maps.Insert(to.Scores, maps.All(w.Scores))
	for name, u := range w.Units {
		u.HP = max(0, u.HP-w.Scores[name])
		w.Scores[name] /= 2
		if u.HP == 0 {
			delete(w.Units, name)
		}
	}
	for name := range w.Scores {
		delete(w.Scores, name)
	}
}

func searches(w *world) (found bool) {
	for _, u := range w.Units {
		if u.HP > 0 {
			found = true
			break
		}
	}
	for _, score := range w.Scores {
		if score < 0 {
			return false
		}
	}
	return found
}
