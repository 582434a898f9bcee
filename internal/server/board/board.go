// Package board is where rooms find players, as a pure state machine. A room pins a notice:
// a matchmaking ticket, an opening for backfill, or a listing. The board answers with pages
// of public rooms, and proposes matches. It knows rooms only by their requests, so in a
// cluster it can be on another node.
package board

import (
	"cmp"
	"container/list"
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/server/match"
	"github.com/coopkit/coopkit/internal/server/record"
	"github.com/coopkit/coopkit/signal"
)

const (
	// RepeatEvery is how often a room in a cluster repeats its notices. Nothing else
	// fills a shard again after its owner has changed.
	RepeatEvery = 3 * time.Second
	// noticeLife is how long a notice in a cluster lasts unless it is repeated.
	noticeLife = 3 * RepeatEvery
	// ignoreFor is how long the repeats of a matched ticket are ignored, since its party
	// has yet to hear of the match.
	ignoreFor = 2 * time.Second
	// maxScan is the most listings that one page looks at, since every room waits meanwhile.
	maxScan = 2048
)

// Board holds the notices of the shards that one node owns.
type Board struct {
	epoch     record.Stamp
	clustered bool

	notices map[noticeKey]*notice
	// aging holds every notice, the longest unrepeated first.
	aging list.List
	queue match.Queue
	// listed holds each release's listings by rising cursor, so that a page is one slice.
	listed      map[release][]*notice
	lastCursor  signal.Cursor
	whereabouts whereabouts
}

type noticeKey struct {
	room record.RoomID
	kind Kind
}

type release struct{ game, version string }

type notice struct {
	noticeKey
	Request

	from         NodeID
	expires      time.Duration
	age          *list.Element
	ignoredUntil time.Duration
	cursor       signal.Cursor // a listing's place among the public rooms
}

// New returns an empty board, whose time counts from epoch. In a cluster requests take time
// and may be lost, so there notices expire.
func New(epoch record.Stamp, clustered bool) *Board {
	return &Board{epoch: epoch, clustered: clustered, notices: map[noticeKey]*notice{}, listed: map[release][]*notice{}, whereabouts: whereabouts{}}
}

// Pin puts up a request that is a notice, in place of its room's last of that kind.
func (b *Board) Pin(now time.Duration, from NodeID, r Request) {
	key := noticeKey{r.Room, r.Kind()}
	n := b.notices[key]
	if n == nil {
		n = &notice{noticeKey: key}
		b.notices[key], n.age = n, b.aging.PushBack(n)
	} else if now < n.ignoredUntil {
		return
	}
	b.whereabouts.remove(n)
	n.Request = r
	n.from, n.expires = from, now+noticeLife
	b.aging.MoveToBack(n.age)
	switch key.kind {
	case ticketKind:
		t, c := r.Ticket, &r.Ticket.Criteria
		b.queue.Put(now, r.Room, match.Ticket{
			Pool: c.pool(), Players: t.Players(), Skill: int(c.Search.Skill), Since: t.Since.Sub(b.epoch), Shuns: t.Last, Members: t.Blocks,
		})
	case openingKind:
		c := &r.Opening.Criteria
		b.queue.Offer(r.Room, match.Opening{
			Pool: c.pool(), Free: r.Opening.Free, Skill: int(c.Search.Skill), Since: r.Room.Born().Sub(b.epoch), Members: r.Opening.Blocks,
		})
	case listingKind:
		b.whereabouts.add(n)
		if k := n.release(); n.cursor == 0 { // one that is listed keeps its place
			b.lastCursor++
			n.cursor, b.listed[k] = b.lastCursor, append(b.listed[k], n)
		}
	}
}

func (n *notice) release() release { return release{n.Listing.Game, n.Listing.Version} }

// Unpin takes down a notice, unless another node has pinned it since.
func (b *Board) Unpin(from NodeID, room record.RoomID, kind Kind) {
	if n := b.notices[noticeKey{room, kind}]; n != nil && n.from == from {
		b.remove(n)
	}
}

// UnpinAll takes down the notices of a node that has fallen silent.
func (b *Board) UnpinAll(from NodeID) {
	for e := b.aging.Front(); e != nil; {
		n := e.Value.(*notice)
		e = e.Next()
		b.Unpin(from, n.room, n.kind)
	}
}

func (b *Board) remove(n *notice) {
	delete(b.notices, n.noticeKey)
	b.aging.Remove(n.age)
	b.whereabouts.remove(n)
	if n.kind != listingKind {
		b.queue.Remove(n.room)
		return
	}
	k := n.release()
	i := seek(b.listed[k], n.cursor)
	b.listed[k] = slices.Delete(b.listed[k], i, i+1)
	if len(b.listed[k]) == 0 {
		delete(b.listed, k)
	}
}

// seek returns how many rooms were listed before a cursor.
func seek(listed []*notice, cursor signal.Cursor) int {
	i, _ := slices.BinarySearchFunc(listed, cursor, func(n *notice, c signal.Cursor) int { return cmp.Compare(n.cursor, c) })
	return i
}

// Page answers a List. A room that stays listed is on exactly one page, whatever comes and
// goes between them.
func (b *Board) Page(m signal.List) (page signal.Page) {
	of := release{m.Game, m.GameVersion}
	listed, size := b.listed[of], signal.PageSize
	if m.Ties != nil {
		listed, size = b.whereabouts.withFriends(of, m.Ties), friendsPageSize
	}
	if m.From != 0 {
		listed = listed[:seek(listed, m.From)]
	}
	rest, last := len(listed), max(0, len(listed)-maxScan)
	for ; rest > last && len(page.Rooms) < size; rest-- {
		listing := listed[rest-1].Listing
		if !m.Filter.Matches(&listing.Line) {
			continue
		}
		line := listing.Line
		if m.Ties != nil {
			line.Friends = listing.friendsOf(m.Ties)
		}
		page.Rooms = append(page.Rooms, line)
	}
	if rest > 0 {
		page.Next = listed[rest].cursor
	}
	return page
}

// Next returns when [Board.Work] is due, if there is any to come.
func (b *Board) Next() (at time.Duration, waits bool) {
	at, waits = b.queue.Next()
	if n := b.nextToExpire(); n != nil && (!waits || n.expires < at) {
		return n.expires, true
	}
	return at, waits
}

func (b *Board) nextToExpire() *notice {
	if oldest := b.aging.Front(); oldest != nil && b.clustered {
		return oldest.Value.(*notice)
	}
	return nil
}

// Work drops the notices that have expired, does a slice of matchmaking if one is due, and
// posts what comes of that. Post may call the board.
func (b *Board) Work(now time.Duration, post func(Address, Request)) {
	for n := b.nextToExpire(); n != nil && now >= n.expires; n = b.nextToExpire() {
		b.remove(n)
	}
	results := b.queue.Work(now)
	for _, progress := range results.Progress {
		n := b.notices[noticeKey{progress.Ticket, ticketKind}]
		post(Address{Node: n.from}, Request{Room: n.room, Found: uint8(progress.Found)})
	}
	// All are read off the board first, since posting one may change it.
	to, proposals := make([]Address, len(results.Matches)), make([]Request, len(results.Matches))
	for i, m := range results.Matches {
		to[i], proposals[i] = b.propose(now, m)
	}
	for i, proposal := range proposals {
		post(to[i], proposal)
	}
}

func (b *Board) propose(now time.Duration, m match.Match) (Address, Request) {
	p := &Proposal{Backfill: m.Running}
	for _, place := range m.Places {
		n := b.notices[noticeKey{place.Ticket, ticketKind}]
		p.Parties = append(p.Parties, Party{Room: n.room, Node: n.from, Team: uint8(place.Team), Ticket: *n.Ticket})
		if b.clustered {
			n.ignoredUntil = now + ignoreFor
		}
	}
	if m.Running {
		run := b.notices[noticeKey{m.Opening, openingKind}]
		return Address{Node: run.from}, Request{Room: run.room, Proposal: p}
	}
	return Address{Node: p.Parties[0].Node, Opens: true}, Request{Room: p.Parties[0].Room, Proposal: p}
}
