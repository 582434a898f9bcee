package match

import (
	"slices"
	"time"
)

// Queue holds tickets and openings. Its zero value is empty. The caller makes one
// call at a time, and calls [Queue.Work] when [Queue.Next] says.
type Queue struct {
	entries map[ID]*entry
	pools   map[string]*pool
	serial  uint64
	tickets int
	pass
}

// pool holds its entries by size.
type pool struct {
	Pool

	tickets, openings []ladder
	// blockers counts the entries that have blocks. With none, no ticket looks for them.
	entries, blockers int
}

// Put adds a ticket, or replaces what has its id.
func (q *Queue) Put(now time.Duration, id ID, t Ticket) {
	if e := q.entries[id]; e != nil && e.free == nil && e.repeats(&t) {
		return
	}
	if _, waits := q.Next(); !waits {
		q.due = now + passGap
	}
	e := &entry{id: id, size: t.Players, skill: t.Skill, shuns: t.Shuns, members: t.Members}
	q.add(e, t.Pool, t.Since)
	q.arrivals = append(q.arrivals, e.ref())
}

func (e *entry) repeats(t *Ticket) bool {
	sameParty := e.size == t.Players && e.skill == t.Skill && e.shuns == t.Shuns && slices.EqualFunc(e.members, t.Members, Member.equal)
	return sameParty && e.pool.Key == t.Pool.Key && e.age.since == t.Since
}

// Offer adds an opening, or replaces what has its id. One with no slot is removed.
func (q *Queue) Offer(id ID, o Opening) {
	if size := int(slices.Max(o.Free[:])); size == 0 {
		q.Remove(id)
	} else {
		q.add(&entry{id: id, size: size, skill: o.Skill, free: &o.Free, members: o.Members}, o.Pool, o.Since)
	}
}

// Remove takes out a ticket or an opening, if there is one.
func (q *Queue) Remove(id ID) {
	if e := q.entries[id]; e != nil {
		q.remove(e)
	}
}

func (q *Queue) add(e *entry, into Pool, since time.Duration) {
	q.Remove(e.id)
	if q.entries == nil {
		q.entries, q.pools = map[ID]*entry{}, map[string]*pool{}
	}
	p := q.pools[into.Key]
	if p == nil {
		sizes := into.teamSize() + 1
		p = &pool{Pool: into, tickets: make([]ladder, sizes), openings: make([]ladder, sizes)}
		q.pools[into.Key] = p
	}
	q.serial++
	e.pool, e.age = p, age{since, q.serial}
	q.entries[e.id] = e
	e.ladder().add(e)
	p.entries++
	e.blocks = anyBlocks(e.members)
	if e.blocks {
		p.blockers++
	}
	if e.free == nil {
		q.tickets++
	}
}

func (q *Queue) remove(e *entry) {
	e.ladder().remove(e)
	delete(q.entries, e.id)
	e.pool.entries--
	if e.blocks {
		e.pool.blockers--
	}
	if e.pool.entries == 0 {
		delete(q.pools, e.pool.Key)
	}
	e.pool = nil
	if e.free == nil {
		q.tickets--
	}
}

func (e *entry) ladder() *ladder {
	if e.free != nil {
		return &e.pool.openings[e.size]
	}
	return &e.pool.tickets[e.size]
}
