package match

import (
	"slices"
	"time"
)

// Queue holds tickets and openings. Its zero value is empty. The caller makes one
// call at a time, and calls [Queue.Work] when [Queue.Next] says.
type Queue struct {
	entries map[ID]*entry
	pools   map[Pool]*pool
	serial  uint64
	tickets int
	pass
}

// pool holds its entries by size.
type pool struct {
	Pool

	tickets, openings []ladder
	entries           int
}

// Put adds a ticket, or replaces what has its id.
func (q *Queue) Put(now time.Duration, id ID, t Ticket) {
	if e := q.entries[id]; e != nil && e.free == nil && t == (Ticket{e.pool.Pool, e.size, e.skill, e.age.since, e.shuns}) {
		return
	}
	if _, waits := q.Next(); !waits {
		q.due = now + passGap
	}
	e := &entry{id: id, size: t.Players, skill: t.Skill, shuns: t.Shuns}
	q.add(e, t.Pool, t.Since)
	q.arrivals = append(q.arrivals, e.ref())
}

// Offer adds an opening, or replaces what has its id. One with no slot is removed.
func (q *Queue) Offer(id ID, o Opening) {
	if size := int(slices.Max(o.Free[:])); size == 0 {
		q.Remove(id)
	} else {
		q.add(&entry{id: id, size: size, skill: o.Skill, free: &o.Free}, o.Pool, o.Since)
	}
}

// Remove takes out a ticket or an opening, if there is one.
func (q *Queue) Remove(id ID) {
	if e := q.entries[id]; e != nil {
		q.remove(e)
	}
}

func (q *Queue) add(e *entry, key Pool, since time.Duration) {
	if q.Remove(e.id); q.entries == nil {
		q.entries, q.pools = map[ID]*entry{}, map[Pool]*pool{}
	}
	p := q.pools[key]
	if p == nil {
		sizes := key.Playlist.TeamSize + 1
		p = &pool{Pool: key, tickets: make([]ladder, sizes), openings: make([]ladder, sizes)}
		q.pools[key] = p
	}
	q.serial++
	e.pool, e.age, q.entries[e.id] = p, age{since, q.serial}, e
	e.ladder().add(e)
	if p.entries++; e.free == nil {
		q.tickets++
	}
}

func (q *Queue) remove(e *entry) {
	e.ladder().remove(e)
	delete(q.entries, e.id)
	if e.pool.entries--; e.pool.entries == 0 {
		delete(q.pools, e.pool.Pool)
	}
	if e.pool = nil; e.free == nil {
		q.tickets--
	}
}

func (e *entry) ladder() *ladder {
	if e.free != nil {
		return &e.pool.openings[e.size]
	}
	return &e.pool.tickets[e.size]
}
