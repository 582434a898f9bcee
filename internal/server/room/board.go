package room

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/server/board"
	"github.com/coopkit/coopkit/internal/server/record"
	"github.com/coopkit/coopkit/signal"
)

// showUpLimit is how long a match keeps a seat for a player who has yet to come.
const showUpLimit = 10 * time.Second

// notice is what a room remembers of its ticket, opening or listing on a board.
type notice struct {
	kind  board.Kind // zero unless it is pinned
	shard board.Shard
	data  []byte // as it was last posted, in a cluster
	due   time.Duration
}

// pin posts a notice. In a cluster it does so only if that has changed or is due again.
func (n *notice) pin(r *room, shard board.Shard, request board.Request) {
	h := r.hub
	request.Room = r.id
	n.kind, n.shard = request.Kind(), shard
	if !h.clustered() {
		h.board.Pin(h.now, "", request)
	} else if data := request.Encode(); h.now >= n.due || !bytes.Equal(data, n.data) {
		n.data, n.due = data, h.now+board.RepeatEvery
		h.config.Cluster.Post(board.Address{Shard: shard}, data)
	}
}

func (n *notice) unpin(r *room) {
	if n.kind != 0 {
		r.hub.post(board.Address{Shard: n.shard}, board.Request{Room: r.id, Unpin: n.kind})
		*n = notice{}
	}
}

func (n *notice) deadline() time.Duration { return cmp.Or(n.due, never) }

// settleListing lists a public room while it can be joined, which takes a host to link to. In a
// restored room that host has brought its own record, so a stale one cannot list a private room.
func (r *room) settleListing() {
	public := r.orders.Listing.Public && r.Match == nil && r.hub.codes[r.key] == r
	if !public || r.hub.policy.Unlisted[r.key.Code] || !r.admits() || !r.hostConnected() {
		r.listing.unpin(r)
		return
	}
	size := uint8(max(0, r.hub.config.RoomSize-r.spectators()))
	listing := &board.Listing{Game: r.key.Game, Version: r.GameVersion, Present: r.seats.present(), Line: signal.PublicRoom{
		Code: r.key.Code, Host: r.host().Name, Info: r.orders.Listing.Info, MaxPlayers: min(size, cmp.Or(r.MaxPlayers, size)),
		HasPassword: r.Password != nil, Started: r.orders.Started, Attributes: r.orders.Listing.Attributes,
	}}
	for _, s := range r.seats {
		if s.plays() {
			listing.Line.Players += uint8(s.Players())
		}
	}
	r.listing.pin(r, board.ListShard(listing.Game, listing.Version), board.Request{Listing: listing})
}

// spectators counts those whose seats no player can have.
func (r *room) spectators() (n int) {
	for _, s := range r.seats {
		if s.Spectator && !s.Dedicated {
			n++
		}
	}
	return n
}

// settleOpening offers a match's free slots for backfill.
func (r *room) settleOpening() {
	if free := r.freeSlots(); slices.Max(free[:]) > 0 {
		opening := &board.Opening{Criteria: r.criteria(r.Match.Search), Free: free, Blocks: r.seats.blocks()}
		r.opening.pin(r, opening.Criteria.Shard(), board.Request{Opening: opening})
	} else {
		r.opening.unpin(r)
	}
}

func (r *room) criteria(s signal.Search) board.Criteria {
	return board.Criteria{Game: r.key.Game, Grace: r.Grace, Migrate: r.Migrate, LateJoin: r.LateJoin, Search: s}
}

// freeSlots counts the slots of each team that a match's run has open.
func (r *room) freeSlots() (free [signal.MaxMembers]uint8) {
	running := r.Match != nil && r.orders.Started && r.hostConnected()
	if !running || !r.admits() || r.held() {
		return free
	}
	playlist := &r.Match.Search.Playlist
	for team, taken := range r.seats.perTeam(r.Match) {
		slots := playlist.Players / playlist.Teams
		if team < len(r.orders.Slots) {
			slots = min(slots, r.orders.Slots[team])
		}
		free[team] = slots - min(slots, taken)
	}
	return free
}

// perTeam counts the players of each team of a match.
func (ss seats) perTeam(match *record.Match) []uint8 {
	counts := make([]uint8, match.Search.Playlist.Teams)
	for _, s := range ss {
		counts[int(s.Team)%len(counts)] += uint8(s.Players())
	}
	return counts
}

// post handles a request at once in a hub that is alone.
func (h *Hub) post(to board.Address, request board.Request) {
	if h.clustered() {
		h.config.Cluster.Post(to, request.Encode())
	} else {
		h.handle("", request)
	}
}

func (h *Hub) handle(from board.NodeID, request board.Request) {
	switch r := h.rooms[request.Room]; {
	case request.Kind() != 0:
		h.board.Pin(h.now, from, request)
	case request.Unpin != 0:
		h.board.Unpin(from, request.Room, request.Unpin)
	case request.Assignment != nil:
		if r == nil || !r.party.accept(from, request.Assignment) {
			for _, unwanted := range request.Assignment.Reservations {
				h.post(board.Address{Node: from}, board.Request{Room: unwanted.Room, Release: unwanted.Seat})
			}
		}
		if r != nil {
			r.settle()
		}
	case r == nil:
	case request.Found != 0 && r.party.Searching():
		r.party.found = int(request.Found)
		r.party.tell()
	case request.Proposal != nil:
		h.seatParties(r, request.Proposal)
	default:
		s := r.seats.byID(cmp.Or(request.Forfeit, request.Release))
		if s != nil && (request.Forfeit != 0 || s.Expected) {
			r.expel(s, &signal.Error{Cause: signal.Replaced})
			r.settle()
		}
	}
}

// seatParties reserves seats in r if the proposal backfills it, and else in a new room.
func (h *Hub) seatParties(r *room, p *board.Proposal) {
	var refusal signal.Cause
	if !p.Backfill {
		r, refusal = h.openMatch(p.Parties)
	}
	assignments := make([]board.Assignment, len(p.Parties))
	for i, party := range p.Parties {
		assignments[i].Serial = party.Ticket.Criteria.Search.Serial
		if h.rooms[party.Room] != nil { // a party at another hub has not been tried, and searches on
			assignments[i].Cause = refusal
		}
		// A board elsewhere may not have heard that a run has filled.
		if r != nil && (!p.Backfill || int(r.freeSlots()[party.Team]) >= party.Ticket.Players()) {
			assignments[i].Reservations = r.reserve(party)
		}
	}
	var signed []byte
	if r != nil {
		if !p.Backfill {
			r.election.host = r.seats[0] // the host of the party that waited longest
		}
		r.settle()
		if h.clustered() { // for the parties at other hubs, which cannot ask the room
			signed = h.signer.Sign(r.record(), h.stamp())
		}
	}
	for i, party := range p.Parties {
		assignments[i].Record = signed
		h.post(board.Address{Node: party.Node}, board.Request{Room: party.Room, Assignment: &assignments[i]})
	}
}

// openMatch gives neither a room nor a cause if another try may do better.
func (h *Hub) openMatch(parties []board.Party) (*room, signal.Cause) {
	var ended func()
	var err error
	// One party's address may be at its limit, which must not cost the others their match.
	for _, p := range parties {
		r := h.rooms[p.Room]
		if r == nil || !r.party.Searching() || !r.party.gathered() {
			continue
		}
		if ended, err = h.config.Gate.Open(r.host().conn, false); err == nil {
			break
		}
	}
	if ended == nil {
		return nil, causeOf(err)
	}
	first := parties[0].Ticket.Criteria
	var seed [8]byte
	var r *room
	if _, err = io.ReadFull(h.config.Rand, seed[:]); err == nil {
		r = h.drawRoom(record.Key{Game: first.Game, Code: h.freeCode(first.Game)})
	}
	if r == nil {
		ended()
		if h.clustered() {
			return nil, ""
		}
		return nil, signal.Unavailable
	}
	r.Charter = record.Charter{
		Grace: first.Grace, Migrate: first.Migrate, LateJoin: first.LateJoin,
		Match: &record.Match{Search: first.Search, Seed: binary.BigEndian.Uint64(seed[:])},
	}
	h.keep(r, ended)
	return r, ""
}

// reserve keeps a seat for each member of a party, or none if the room cannot number them
// all just now.
func (r *room) reserve(party board.Party) (reservations []record.Reservation) {
	next, _ := r.numbers.after(uint32(r.given.Last()))
	if uint64(next)+uint64(len(party.Ticket.Members)) > uint64(r.numbers.ceiling(r.hub.now)) {
		return nil
	}
	for i, m := range party.Ticket.Members {
		if isDefaultName(m.Name) { // or every party would bring a "Host"
			m.Name = ""
		}
		s := r.add(next+uint32(i), signal.Member{Name: m.Name, Pick: m.Pick, Couch: m.Couch, Subject: m.Subject, Team: party.Team, Away: true, Expected: true})
		if i < len(party.Ticket.Blocks) {
			s.ties.blocks = party.Ticket.Blocks[i]
		}
		s.expires = r.hub.now + showUpLimit
		reservations = append(reservations, record.Reservation{Member: m.ID, Seat: s.ID, Room: r.id, Code: r.key.Code, Team: party.Team, Running: r.orders.Started})
	}
	return reservations
}
