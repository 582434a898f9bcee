package match

import (
	"slices"
	"time"
)

const (
	// passGap is the rest between two passes, and sliceGap that within one.
	passGap  = 250 * time.Millisecond
	sliceGap = time.Millisecond
	// A slice of a pass looks at sliceWork tickets. One that the caller must tell
	// something counts as tellWork more, since that costs it more than the look.
	sliceWork = 256
	tellWork  = 8
)

// pass gives every ticket a turn, the oldest first. It goes in short slices, between
// which the queue may change. Its lists keep a ticket that has left until its turn.
type pass struct {
	due time.Duration
	// The tickets whose turn is to come are in waiting, from the pass before, and
	// in fresh. Those that have had it are in passed. All three are in order.
	waiting, fresh, passed []ref
	// arrivals wait for the next pass.
	arrivals []ref
	lineup   lineup
}

// Results are what came of some work.
type Results struct {
	Matches []Match
	// Progress has the tickets whose count is new. Some may be in Matches too.
	Progress []Progress
}

// Next returns when there is work, if there is any to come.
func (q *Queue) Next() (at time.Duration, waits bool) {
	return q.due, q.midPass() || len(q.passed)+len(q.arrivals) > 0
}

func (p *pass) midPass() bool { return len(p.waiting)+len(p.fresh) > 0 }

// Work does the next slice of a pass, if one is due. It takes a time that does
// not depend on the length of the queue, but for sorting new tickets.
func (q *Queue) Work(now time.Duration) (out Results) {
	if at, waits := q.Next(); !waits || now < at {
		return out
	}
	if !q.midPass() {
		slices.SortFunc(q.arrivals, older)
		q.waiting, q.passed = q.passed, make([]ref, 0, q.tickets)
		q.fresh, q.arrivals = q.arrivals, nil
	}
	for work := 0; work < sliceWork && q.midPass(); work++ {
		if t := q.pop(); t.pool != nil {
			work += tellWork * q.turn(t.entry, now, &out)
			if t.pool != nil {
				q.passed = append(q.passed, t)
			}
		}
	}
	q.due = now + sliceGap
	if !q.midPass() {
		q.due = now + passGap
		q.waiting, q.fresh = nil, nil
	}
	return out
}

func (p *pass) pop() (oldest ref) {
	from := &p.waiting
	if len(p.waiting) == 0 || len(p.fresh) > 0 && older(p.fresh[0], p.waiting[0]) < 0 {
		from = &p.fresh
	}
	oldest, *from = (*from)[0], (*from)[1:]
	return oldest
}

// turn looks for a ticket's match, and returns how many tickets have news.
func (q *Queue) turn(t *entry, now time.Duration, out *Results) int {
	pool, l := t.pool, &q.lineup
	players := int(pool.Playlist.Players)
	waited := now - t.age.since
	window := pool.window(waited)
	if o := q.openingFor(t, window); o != nil {
		out.Matches = append(out.Matches, q.fill(o, t))
		return 2
	}

	l.candidates = l.candidates[:0]
	for size := 1; size < len(pool.tickets); size++ {
		need := (players - t.size) / size
		if need > 0 && pool.blockers > 0 {
			need += spare
		}
		if need > 0 {
			l.candidates = pool.tickets[size].near(l.candidates, t, t, window, need)
		}
	}
	slices.SortFunc(l.candidates, older)
	l.build(t)
	switch {
	case l.full == players || waited >= pool.patience() && l.playable(&pool.Playlist):
		out.Matches = append(out.Matches, q.take(l.best))
		return len(l.best)
	case l.full != t.found:
		t.found = l.full
		out.Progress = append(out.Progress, Progress{t.id, t.found})
		return 1
	}
	return 0
}

func (q *Queue) take(parties []placed) Match {
	slices.SortFunc(parties, func(a, b placed) int { return older(a.ref, b.ref) })
	m := Match{Places: make([]Place, len(parties))}
	for i, p := range parties {
		m.Places[i] = Place{p.id, p.team}
		q.remove(p.entry)
	}
	return m
}

// openingFor returns the oldest opening in sight that takes a ticket, or nil.
func (q *Queue) openingFor(t *entry, window int) *entry {
	found := q.lineup.candidates[:0]
	for _, openings := range t.pool.openings[t.size:] {
		if len(openings) > 0 {
			found = openings.near(found, t, q.entries[t.shuns], window, 1)
		}
	}
	if len(found) == 0 {
		return nil
	}
	return slices.MinFunc(found, older).entry
}

// fill puts a ticket on the team that lacks the most.
func (q *Queue) fill(o, t *entry) Match {
	rest := Opening{o.pool.Pool, *o.free, o.skill, o.age.since, slices.Concat(o.members, t.members)}
	team := slices.Index(rest.Free[:], uint8(o.size))
	rest.Free[team] -= uint8(t.size)
	q.remove(t)
	q.Offer(o.id, rest)
	return Match{Places: []Place{{t.id, team}}, Running: true, Opening: o.id}
}
