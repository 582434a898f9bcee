package room

import (
	"container/list"
	"time"

	"github.com/coopkit/coopkit/internal/server/match"
	"github.com/coopkit/coopkit/signal"
)

const (
	// pinLife is how long a notice in a cluster lasts unless it is repeated.
	pinLife = 3 * repinEvery
	// hushFor is how long a ticket that has been matched is not believed, since its
	// party has yet to hear.
	hushFor = 2 * time.Second
)

// board holds the notices of the desks that are at this hub.
type board struct {
	pins map[pinKey]*pin
	// aging holds every pin, the longest unrepeated first.
	aging  list.List
	public directory
	queue  match.Queue
}

type pinKey struct {
	room roomID
	kind noticeKind
}

type pin struct {
	pinKey
	errand

	from   NodeID
	at     time.Duration
	entry  *list.Element
	hushed time.Duration // until when
	cursor signal.Cursor // a listing's place among the public rooms
}

func (t turn) takeNotice(from NodeID, e errand) {
	b, k := &t.board, pinKey{e.Room, e.kind()}
	p := b.pins[k]
	if p == nil {
		p = &pin{pinKey: k}
		b.pins[k], p.entry = p, b.aging.PushBack(p)
	} else if t.now < p.hushed {
		return
	}
	p.errand, p.from, p.at = e, from, t.now
	b.aging.MoveToBack(p.entry)
	switch id := match.ID(e.Room); k.kind {
	case ticketKind:
		q := &e.Ticket.Quest
		b.queue.Put(t.now, id, match.Ticket{
			Pool: q.pool(), Players: len(e.Ticket.Members), Skill: int(q.Search.Skill), Since: t.time(e.Ticket.Since), Shuns: match.ID(e.Ticket.Last),
		})
	case openingKind:
		q := &e.Opening.Quest
		b.queue.Offer(id, match.Opening{Pool: q.pool(), Free: e.Opening.Free, Skill: int(q.Search.Skill), Since: t.time(e.Room.born())})
	case listingKind:
		b.public.add(p)
	}
}

func (h *Hub) takeDown(p *pin) {
	delete(h.board.pins, p.pinKey)
	if h.board.aging.Remove(p.entry); p.pinKey.kind == listingKind {
		h.board.public.remove(p)
	} else {
		h.board.queue.Remove(match.ID(p.room))
	}
}

// Forsake takes down the notices of a hub that has fallen silent.
func (h *Hub) Forsake(node NodeID) {
	for e := h.board.aging.Front(); e != nil; {
		p := e.Value.(*pin)
		if e = e.Next(); p.from == node {
			h.takeDown(p)
		}
	}
}

// fadesAt returns when the oldest notice is too old.
func (h *Hub) fadesAt() time.Duration {
	if oldest := h.board.aging.Front(); oldest != nil && h.config.Cluster != nil {
		return oldest.Value.(*pin).at + pinLife
	}
	return never
}

// tendBoard does a slice of the queue's work, and posts what comes of it.
func (t turn) tendBoard() {
	b := &t.board
	for t.now >= t.fadesAt() {
		t.takeDown(b.aging.Front().Value.(*pin))
	}
	results := b.queue.Work(t.now)
	for _, progress := range results.Progress {
		p := b.pins[pinKey{roomID(progress.Ticket), ticketKind}]
		t.post(Address{Node: p.from}, errand{Room: p.room, Found: uint8(progress.Found)})
	}
	// All are read off the board first, since running one may change it.
	to, errands := make([]Address, len(results.Matches)), make([]errand, len(results.Matches))
	for i, m := range results.Matches {
		to[i], errands[i] = t.lineUp(m)
	}
	for i, e := range errands {
		t.post(to[i], e)
	}
}

func (t turn) lineUp(m match.Match) (Address, errand) {
	l := &lineup{Running: m.Running}
	for _, place := range m.Places {
		p := t.board.pins[pinKey{roomID(place.Ticket), ticketKind}]
		l.Parties = append(l.Parties, entrant{Room: p.room, Node: p.from, Team: uint8(place.Team), Ticket: *p.Ticket})
		if t.config.Cluster != nil {
			p.hushed = t.now + hushFor
		}
	}
	if m.Running {
		run := t.board.pins[pinKey{roomID(m.Opening), openingKind}]
		return Address{Node: run.from}, errand{Room: run.room, Lineup: l}
	}
	return Address{Node: l.Parties[0].Node, Opens: true}, errand{Room: l.Parties[0].Room, Lineup: l}
}
