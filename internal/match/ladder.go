package match

import (
	"cmp"
	"slices"
)

// sight is how many entries beyond those it needs a ticket looks at, for each size
// of party. It keeps the cost of a ticket apart from the length of the queue.
const sight = 16

// ladder holds the entries of one pool and one size, by rising skill.
type ladder []rung

// rung holds the entries of one skill, the oldest first. It is never empty.
type rung struct {
	skill int
	refs  []ref
}

func (l ladder) find(skill int) (int, bool) {
	return slices.BinarySearchFunc(l, skill, func(r rung, skill int) int { return cmp.Compare(r.skill, skill) })
}

func (l *ladder) add(e *entry) {
	i, found := l.find(e.skill)
	if !found {
		*l = slices.Insert(*l, i, rung{skill: e.skill})
	}
	r := &(*l)[i]
	at, _ := slices.BinarySearchFunc(r.refs, e.ref(), older)
	r.refs = slices.Insert(r.refs, at, e.ref())
}

func (l *ladder) remove(e *entry) {
	i, _ := l.find(e.skill)
	r := &(*l)[i]
	at, _ := slices.BinarySearchFunc(r.refs, e.ref(), older)
	if r.refs = cut(r.refs, at); len(r.refs) == 0 {
		*l = cut(*l, i)
	}
}

// cut deletes an element by moving the shorter side, since it is mostly the oldest
// of a long rung that leave.
func cut[E any](s []E, i int) []E {
	if i >= len(s)/2 {
		return slices.Delete(s, i, i+1)
	}
	copy(s[1:], s[:i])
	clear(s[:1])
	return s[1:]
}

// near appends up to need entries that a ticket may meet, the oldest first. They
// are the oldest of those nearest to its skill, within its window, and never except.
func (l ladder) near(dst []ref, t, except *entry, window, need int) []ref {
	start := len(dst)
	up, _ := l.find(t.skill)
	for down, seen := up-1, 0; seen < need+sight; {
		var r *rung
		switch {
		case up < len(l) && (down < 0 || l[up].skill-t.skill <= t.skill-l[down].skill):
			r, up = &l[up], up+1
		case down >= 0:
			r, down = &l[down], down-1
		}
		if r == nil || max(r.skill-t.skill, t.skill-r.skill) > window {
			break
		}
		// One more than needed, for the exception.
		for _, c := range r.refs[:min(len(r.refs), need+1)] {
			seen++
			if len(dst)-start == need && older(c, dst[len(dst)-1]) > 0 || c.entry == except {
				continue
			}
			at, _ := slices.BinarySearchFunc(dst[start:], c, older)
			dst = slices.Insert(dst, start+at, c)
			dst = dst[:min(len(dst), start+need)]
		}
	}
	return dst
}
