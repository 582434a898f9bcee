package room

import (
	"errors"
	"slices"
	"time"

	"github.com/coopkit/coopkit/signal"
)

const (
	// blipLimit is how long a search waits for a member that has lost its
	// connection, before it goes on without.
	blipLimit = 3 * time.Second
	// outingGrace is the least grace of a member that is out in a match.
	outingGrace = 30 * time.Second
)

// party is what matchmaking keeps of a room that has searched. It is in the record,
// so a search keeps its age through a restart.
type party struct {
	// At is when it last changed. Of two, the later holds.
	At      stamp          `cbor:"1,keyasint"`
	Search  signal.Search  `cbor:"2,keyasint"`
	Since   stamp          `cbor:"3,keyasint"`
	Outcome signal.Outcome `cbor:"4,keyasint,omitempty"`
	Cause   signal.Cause   `cbor:"5,keyasint,omitempty"`
	// Outings are never changed in place.
	Outings []outing `cbor:"6,keyasint,omitempty"`
	// Last is the room of its last match.
	Last roomID `cbor:"7,keyasint,omitzero"`
}

// outing is a member's seat in a match, until it says that it is back.
type outing struct {
	_            struct{} `cbor:",toarray"`
	Member, Seat signal.MemberID
	Room         roomID
	Code         signal.Code
	Team         uint8
	Running      bool
}

// ticket is what a hub holds for a room while it searches.
type ticket struct {
	ended func() // from Gate.Search; nil until the room first queues
	found int
}

// venue is where a party's last match is. A restart loses it.
type venue struct {
	node   NodeID
	record []byte
}

func (p *party) searching() bool { return p.Search.Serial != 0 && p.Outcome == "" }

func (p *party) outing(id signal.MemberID) *outing {
	if i := slices.IndexFunc(p.Outings, func(o outing) bool { return o.Member == id }); i >= 0 {
		return &p.Outings[i]
	}
	return nil
}

func (p *party) state() signal.SearchState {
	playlist := &p.Search.Playlist
	return signal.SearchState{Serial: p.Search.Serial, Playlist: playlist.Name, Players: playlist.Players, Outcome: p.Outcome, Cause: p.Cause}
}

func (t turn) changeParty(r *room) { r.party.At, r.changed = t.revise(r), true }

func (t turn) search(r *room, m signal.Search) {
	if p := &r.party; r.Match == nil && !p.searching() && m.Serial > p.Search.Serial {
		p.Search, p.Since, p.Outcome, p.Cause = m, t.stamp(t.now), "", ""
		if t.changeParty(r); t.cutOff {
			t.endSearch(r, signal.OutcomeDropped, signal.Unavailable)
		}
	}
}

// endSearch does nothing to a search that has ended.
func (t turn) endSearch(r *room, outcome signal.Outcome, why signal.Cause) {
	if !r.party.searching() {
		return
	}
	r.party.Outcome, r.party.Cause = outcome, why
	t.changeParty(r)
	t.config.Gate.Searched(outcome, t.now-t.time(r.party.Since))
}

func causeOf(err error) signal.Cause {
	if refusal, ok := errors.AsType[*signal.Error](err); ok {
		return refusal.Cause
	}
	return ""
}

// place takes a party's seats in a match, or gives them back if it has changed or
// ended meanwhile, when r may be nil.
func (t turn) place(r *room, from NodeID, p *placing) {
	asked := r != nil && r.party.searching() && r.party.Search.Serial == p.Serial
	switch {
	case asked && p.Cause != "":
		t.endSearch(r, signal.OutcomeDropped, p.Cause)
	case asked && len(p.Outings) > 0 && slices.EqualFunc(r.searchers(), p.Outings, func(m signal.Member, o outing) bool { return m.ID == o.Member }):
		outings := slices.DeleteFunc(slices.Clone(r.party.Outings), func(o outing) bool { return r.byID(o.Member) == nil })
		r.party.Outings, r.party.Last, r.venue = slices.Concat(outings, p.Outings), p.Outings[0].Room, venue{from, p.Record}
		t.endSearch(r, signal.OutcomeFound, "")
	default:
		for _, o := range p.Outings {
			t.post(Address{Node: from}, errand{Room: o.Room, Release: o.Seat})
		}
	}
	if r != nil {
		t.settle(r)
	}
}

// comeBack ends an outing. A seat that was never taken ends with it, so that the
// match does not wait.
func (t turn) comeBack(r *room, m *member, token signal.Token) {
	o := r.party.outing(m.ID)
	if o == nil || token != t.outingToken(r, o) {
		return
	}
	if t.config.Cluster == nil || r.venue.node != "" {
		t.post(Address{Node: r.venue.node}, errand{Room: o.Room, Release: o.Seat})
	}
	r.party.Outings = slices.DeleteFunc(slices.Clone(r.party.Outings), func(o outing) bool { return o.Member == m.ID })
	t.changeParty(r)
}

func (h *Hub) outingToken(r *room, o *outing) signal.Token {
	return h.signer.token(key{r.key.game, o.Code}, seatID{o.Room, o.Seat})
}

// searchers returns the members that a match would take.
func (r *room) searchers() (lines []signal.Member) {
	for _, m := range r.members {
		if m.connected() && m.plays() {
			lines = append(lines, signal.Member{ID: m.ID, Name: m.Name, Pick: m.Pick})
		}
	}
	return lines
}

// gathered reports whether a match now would leave behind nobody who is on the way.
func (r *room) gathered(now time.Duration) bool {
	return r.host != nil && r.host.connected() && !r.has(func(m *member) bool {
		return m.plays() && (m.awaited || m.Away && now < m.missedUntil || m.connected() && r.party.outing(m.ID) != nil)
	})
}

// timesOutAt spares a restored room, to which a newer record may bring a match.
func (h *Hub) timesOutAt(r *room) time.Duration {
	at := h.time(r.party.Since) + time.Duration(r.party.Search.Playlist.TimeoutMs)*time.Millisecond
	if r.restored != nil {
		return max(at, r.restored.heldUntil)
	}
	return at
}

// searchDeadline returns when a settled room's search must settle again.
func (t turn) searchDeadline(r *room) time.Duration {
	if !r.party.searching() {
		return never
	}
	due := t.timesOutAt(r)
	for _, m := range r.members {
		if m.Away && t.now < m.missedUntil {
			due = min(due, m.missedUntil)
		}
	}
	return due
}

// settleSearch keeps a room's ticket in the queue for just as long as it could
// take a match.
func (t turn) settleSearch(r *room) {
	if r.party.searching() {
		t.requeue(r)
	}
	if !r.party.searching() && r.ticket.ended != nil {
		t.withdraw(r)
	}
}

func (t turn) requeue(r *room) {
	search, players := &r.party.Search, r.searchers()
	var err error
	switch playlist := &search.Playlist; {
	case r.orders.Started:
		t.endSearch(r, signal.OutcomeCancelled, "")
	case len(players) > int(playlist.Players/playlist.Teams) || int(playlist.Players) > t.config.RoomSize:
		t.endSearch(r, signal.OutcomeUnfillable, "")
	case t.now >= t.timesOutAt(r):
		t.endSearch(r, signal.OutcomeTimeout, "")
	case !r.gathered(t.now):
		t.unpin(r, ticketKind)
		r.ticket.found = 0
	default:
		if r.ticket.ended == nil {
			r.ticket.ended, err = t.config.Gate.Search(r.host.conn)
		}
		if err != nil {
			t.endSearch(r, signal.OutcomeDropped, causeOf(err))
			return
		}
		q := r.quest(*search)
		t.pin(r, q.desk(), errand{Ticket: &ticketNotice{q, players, r.party.Since, r.party.Last}})
	}
}

func (t turn) withdraw(r *room) {
	if t.unpin(r, ticketKind); r.ticket.ended != nil {
		r.ticket.ended()
	}
	r.ticket = ticket{}
}

// tellParty sends each connection what it has yet to hear of the search, after the roster.
func (t turn) tellParty(r *room) {
	if r.party.Search.Serial == 0 || r.changed {
		return
	}
	progress := signal.Progress{Serial: r.party.Search.Serial, Found: uint8(max(r.ticket.found, len(r.searchers())))}
	for _, m := range r.members {
		if m.Away {
			continue
		}
		if o := r.party.outing(m.ID); o != nil && m.toldOuting != *o {
			m.toldOuting = *o
			t.out.Send(m.conn, signal.Encode(t.found(r, o)))
		}
		if r.party.searching() && m.toldProgress != progress {
			m.toldProgress = progress
			timed := progress
			timed.WaitedMs = uint32(max(0, t.now-t.time(r.party.Since)) / time.Millisecond)
			t.out.Send(m.conn, signal.Encode(timed))
		}
	}
}

func (t turn) found(r *room, o *outing) signal.Found {
	found := signal.Found{Code: o.Code, Token: t.outingToken(r, o), Playlist: r.party.Search.Playlist.Name, Team: o.Team, Running: o.Running}
	if away := t.rooms[o.Room]; away != nil {
		found.Record = t.sign(away.record())
	} else if t.config.Cluster != nil && o.Room == r.party.Last {
		found.Record = r.venue.record
	}
	return found
}
