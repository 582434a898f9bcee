package room

import (
	"errors"
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/server/board"
	"github.com/coopkit/coopkit/internal/server/record"
	"github.com/coopkit/coopkit/signal"
)

const (
	// blipLimit is how long a search waits for a member that has lost its
	// connection, before it goes on without.
	blipLimit = 3 * time.Second
	// inMatchGrace is the least grace of a member that is out in a match.
	inMatchGrace = 30 * time.Second
)

// party is a room's search for a match, and its members' seats in the one that it found.
type party struct {
	record.Party

	room   *room
	ticket notice
	ended  func() // from Gate.Search; nil until the search first queues
	found  int    // the players that it could play with so far

	// In a cluster, these say where its last match is. A restart loses them.
	matchNode   board.NodeID
	matchRecord []byte
}

func (p *party) touch() { p.At, p.room.changed = p.room.revise(), true }

func (p *party) waited() time.Duration { return p.room.hub.now - p.Since.Sub(p.room.hub.epoch) }

func (p *party) search(m signal.Search) {
	if p.room.Match != nil || p.Searching() || m.Serial <= p.Search.Serial {
		return
	}
	p.Party = record.Party{Search: m, Since: p.room.hub.stamp(), Reservations: p.Reservations, Last: p.Last}
	p.touch()
	if p.room.hub.cutOff {
		p.endSearch(signal.OutcomeDropped, signal.Unavailable)
	}
}

// endSearch does nothing to a search that has ended.
func (p *party) endSearch(outcome signal.Outcome, why signal.Cause) {
	if p.Searching() {
		p.Outcome, p.Cause = outcome, why
		p.touch()
		p.room.hub.config.Gate.Searched(outcome, p.waited())
	}
}

func causeOf(err error) signal.Cause {
	if refusal, ok := errors.AsType[*signal.Error](err); ok {
		return refusal.Cause
	}
	return ""
}

// accept ends the search with what came of its match. It returns false if the party has
// changed since its ticket was matched, or the assignment holds nothing for it.
func (p *party) accept(from board.NodeID, a *board.Assignment) bool {
	reserves := func(s *seat, r record.Reservation) bool { return s.ID == r.Member }
	switch {
	case !p.Searching() || p.Search.Serial != a.Serial:
		return false
	case a.Cause != "":
		p.endSearch(signal.OutcomeDropped, a.Cause)
		return true
	case len(a.Reservations) == 0 || !slices.EqualFunc(p.members(), a.Reservations, reserves):
		return false
	}
	gone := func(r record.Reservation) bool { return p.room.seats.byID(r.Member) == nil }
	p.Reservations = append(slices.DeleteFunc(slices.Clone(p.Reservations), gone), a.Reservations...)
	p.Last = a.Reservations[0].Room
	p.matchNode, p.matchRecord = from, a.Record
	p.endSearch(signal.OutcomeFound, "")
	return true
}

// comeBack ends a member's reservation. A seat that was never taken ends with it, so that
// the match does not wait.
func (p *party) comeBack(s *seat, token signal.Token) {
	reserved := p.Reservation(s.ID)
	if reserved == nil || token != p.token(reserved) {
		return
	}
	p.tellMatch(board.Request{Room: reserved.Room, Release: reserved.Seat})
	p.Reservations = slices.DeleteFunc(slices.Clone(p.Reservations), func(r record.Reservation) bool { return r.Member == s.ID })
	p.touch()
}

// tellMatch posts to the party's last match, if it still knows where that is.
func (p *party) tellMatch(request board.Request) {
	if h := p.room.hub; !h.clustered() || p.matchNode != "" {
		h.post(board.Address{Node: p.matchNode}, request)
	}
}

func (p *party) token(r *record.Reservation) signal.Token {
	return p.room.hub.signer.Token(record.Key{Game: p.room.key.Game, Code: r.Code}, r.Room, r.Seat)
}

// members returns those that a match would take.
func (p *party) members() (members seats) {
	for _, s := range p.room.seats {
		if s.connected() && p.includes(s) {
			members = append(members, s)
		}
	}
	return members
}

func (p *party) includes(s *seat) bool {
	return s.plays() && (s.skips != p.Search.Serial || s == p.room.host())
}

func (p *party) newTicket() *board.Ticket {
	members := p.members()
	ticket := &board.Ticket{Criteria: p.room.criteria(p.Search), Since: p.Since, Last: p.Last, Blocks: members.blocks()}
	for _, s := range members {
		ticket.Members = append(ticket.Members, signal.Member{ID: s.ID, Name: s.Name, Pick: s.Pick, Couch: s.Couch, Subject: s.Subject})
	}
	return ticket
}

// gathered reports whether a match now would leave behind nobody who is on the way.
func (p *party) gathered() bool {
	return p.room.hostConnected() && !p.room.seats.has(func(s *seat) bool {
		returning := s.awaited || s.Away && p.room.hub.now < s.missedUntil
		inMatch := s.connected() && p.Reservation(s.ID) != nil
		return p.includes(s) && (returning || inMatch)
	})
}

// timesOutAt spares a restored room, to which a newer record may bring a match.
func (p *party) timesOutAt() time.Duration {
	at := p.Since.Sub(p.room.hub.epoch) + time.Duration(p.Search.Playlist.TimeoutMs)*time.Millisecond
	return max(at, p.room.restored.heldUntil())
}

// deadline returns when a settled search must settle again.
func (p *party) deadline() time.Duration {
	if !p.Searching() {
		return never
	}
	due := min(p.timesOutAt(), p.ticket.deadline())
	for _, s := range p.room.seats {
		if s.Away && p.room.hub.now < s.missedUntil {
			due = min(due, s.missedUntil)
		}
	}
	return due
}

// settle keeps the ticket in the queue for just as long as the party could take a match.
func (p *party) settle() {
	if p.Searching() {
		p.requeue()
	}
	if !p.Searching() && p.ended != nil {
		p.withdraw()
	}
}

func (p *party) requeue() {
	r, h := p.room, p.room.hub
	playlist, ticket := &p.Search.Playlist, p.newTicket()
	switch {
	case r.orders.Started:
		p.endSearch(signal.OutcomeCancelled, "")
	case ticket.Players() > int(playlist.Players/playlist.Teams) || int(playlist.Players) > h.config.RoomSize:
		p.endSearch(signal.OutcomeUnfillable, "")
	case h.now >= p.timesOutAt():
		p.endSearch(signal.OutcomeTimeout, "")
	case !p.gathered():
		p.ticket.unpin(r)
		p.found = 0
	default:
		if p.ended == nil {
			var err error
			if p.ended, err = h.config.Gate.Search(r.host().conn); err != nil {
				p.endSearch(signal.OutcomeDropped, causeOf(err))
				return
			}
		}
		p.ticket.pin(r, ticket.Criteria.Shard(), board.Request{Ticket: ticket})
	}
}

func (p *party) withdraw() {
	p.ticket.unpin(p.room)
	if p.ended != nil {
		p.ended()
	}
	p.ended, p.found = nil, 0
}

// tell sends each connection what it has yet to hear of the search, after the roster.
func (p *party) tell() {
	if p.Search.Serial == 0 || p.room.changed {
		return
	}
	progress := signal.Progress{Serial: p.Search.Serial, Found: uint8(max(p.found, p.newTicket().Players()))}
	for _, s := range p.room.seats {
		if s.Away {
			continue
		}
		if reserved := p.Reservation(s.ID); reserved != nil && s.toldReservation != *reserved {
			s.toldReservation = *reserved
			p.room.hub.send(s.conn, p.describe(reserved))
		}
		if p.Searching() && s.toldProgress != progress {
			s.toldProgress = progress
			timed := progress
			timed.WaitedMs = uint32(max(0, p.waited()) / time.Millisecond)
			p.room.hub.send(s.conn, timed)
		}
	}
}

func (p *party) describe(r *record.Reservation) signal.Found {
	h := p.room.hub
	found := signal.Found{Code: r.Code, Token: p.token(r), Playlist: p.Search.Playlist.Name, Team: r.Team, Running: r.Running}
	if match := h.rooms[r.Room]; match != nil {
		found.Record = h.signer.Sign(match.record(), h.stamp())
	} else if r.Room == p.Last {
		found.Record = p.matchRecord
	}
	return found
}
