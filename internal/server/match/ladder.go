package match

import (
	"cmp"
	"slices"
	"time"
)

// sight is how many entries beyond those it needs a ticket looks at, for each size
// of party. It keeps the cost of a ticket apart from the length of the queue.
const sight = 16

// ladder holds the entries of one pool and one size, by rising skill.
type ladder []rung

// rung holds the entries of one skill, the oldest first. It is never empty.
type rung struct {
	skill int
	// oldest repeats the first one's since, so that most rungs are passed unread.
	oldest time.Duration
	refs   []ref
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
	r.oldest = r.refs[0].since
}

func (l *ladder) remove(e *entry) {
	i, _ := l.find(e.skill)
	r := &(*l)[i]
	at, _ := slices.BinarySearchFunc(r.refs, e.ref(), older)
	r.refs = cut(r.refs, at)
	if len(r.refs) == 0 {
		*l = cut(*l, i)
	} else {
		r.oldest = r.refs[0].since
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
// are the oldest of those nearest to its skill, within its window, and never except
// or one that a block keeps from it.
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
		offered := r.refs[:min(len(r.refs), need+1)] // one more, for the exception
		seen += len(offered)
		if t.pool.blockers > 0 {
			offered = slices.DeleteFunc(slices.Clone(r.refs[:min(len(r.refs), need+sight)]), func(c ref) bool { return keptApart(t, c.entry) })
		}
		if len(dst)-start < need || r.oldest <= dst[len(dst)-1].since {
			dst = keepOldest(dst, start, need, offered, except)
		}
	}
	return dst
}

// keepOldest merges more into dst[start:], which stays in order and holds need at most.
func keepOldest(dst []ref, start, need int, more []ref, except *entry) []ref {
	for _, c := range more {
		switch {
		case c.entry == except:
			continue
		case len(dst)-start < need:
			dst = append(dst, c)
		case older(c, dst[len(dst)-1]) > 0:
			return dst
		}
		at := len(dst) - 1
		for ; at > start && older(c, dst[at-1]) < 0; at-- {
			dst[at] = dst[at-1]
		}
		dst[at] = c
	}
	return dst
}
