package room

import (
	"encoding/binary"
	"io"
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/server/match"
	"github.com/coopkit/coopkit/signal"
)

// showUpLimit is how long a match keeps a seat for a player who has yet to come.
const showUpLimit = 10 * time.Second

// matched is the part of a charter that only a match's room has.
type matched struct {
	// Search is its oldest party's, which says whom it takes later.
	Search signal.Search `cbor:"1,keyasint"`
	Seed   uint64        `cbor:"2,keyasint"`
}

// lineup is parties that the queue has matched, the oldest first.
type lineup struct {
	Running bool      `cbor:"1,keyasint,omitempty"`
	Parties []entrant `cbor:"2,keyasint"`
}

type entrant struct {
	Room   roomID       `cbor:"1,keyasint"`
	Node   NodeID       `cbor:"2,keyasint"`
	Team   uint8        `cbor:"3,keyasint,omitempty"`
	Ticket ticketNotice `cbor:"4,keyasint"`
}

func (l *lineup) sound() bool {
	players := 0
	for _, p := range l.Parties {
		if players += len(p.Ticket.Members); !p.Ticket.sound() || p.Team >= match.MaxPlayers {
			return false
		}
	}
	return players > 0 && players <= signal.MaxMembers
}

// placing is what came of a party's match: seats, a refusal, or neither, and then
// it searches on.
type placing struct {
	Serial  uint32       `cbor:"1,keyasint"`
	Outings []outing     `cbor:"2,keyasint,omitempty"`
	Record  []byte       `cbor:"3,keyasint,omitempty"`
	Cause   signal.Cause `cbor:"4,keyasint,omitempty"`
}

// seatParties keeps seats in r, or in a new room if r is the first of the parties.
func (t turn) seatParties(r *room, l *lineup) {
	var refusal signal.Cause
	if !l.Running {
		r, refusal = t.openMatch(l.Parties)
	}
	placings := make([]placing, len(l.Parties))
	for i, party := range l.Parties {
		placings[i].Serial = party.Ticket.Quest.Search.Serial
		if t.rooms[party.Room] != nil { // a party at another hub has not been tried, and searches on
			placings[i].Cause = refusal
		}
		// A desk elsewhere may not have heard that a run has filled.
		if r != nil && (!l.Running || int(t.freeSlots(r)[party.Team]) >= len(party.Ticket.Members)) {
			placings[i].Outings = t.seatParty(r, party)
		}
	}
	var record []byte
	if r != nil {
		if !l.Running {
			r.host = r.members[0] // the host of the party that waited longest
		}
		if t.settle(r); t.config.Cluster != nil { // for the parties at other hubs, which cannot ask the room
			record = t.sign(r.record())
		}
	}
	for i, party := range l.Parties {
		placings[i].Record = record
		t.post(Address{Node: party.Node}, errand{Room: party.Room, Placing: &placings[i]})
	}
}

// openMatch gives no cause if another try may do better.
func (t turn) openMatch(parties []entrant) (*room, signal.Cause) {
	var ended func()
	var err error
	// One party's address may be at its limit, which must not cost the others their match.
	for _, p := range parties {
		if party := t.rooms[p.Room]; ended == nil && party != nil && party.party.searching() && party.gathered(t.now) {
			ended, err = t.config.Gate.Open(party.host.conn, false)
		}
	}
	if ended == nil {
		return nil, causeOf(err)
	}
	first := parties[0].Ticket.Quest
	var seed [8]byte
	var r *room
	if _, err = io.ReadFull(t.config.Rand, seed[:]); err == nil {
		r, err = t.newRoom(first.Game)
	}
	if err != nil {
		if ended(); t.config.Cluster != nil {
			return nil, ""
		}
		return nil, signal.Unavailable
	}
	r.charter = charter{
		Grace: first.Grace, Migrate: first.Migrate, LateJoin: first.LateJoin,
		Match: &matched{Search: first.Search, Seed: binary.BigEndian.Uint64(seed[:])},
	}
	t.keep(r, ended)
	return r, ""
}

// seatParty keeps a seat for each member, or none if the room cannot number them all
// just now.
func (t turn) seatParty(r *room, party entrant) (outings []outing) {
	next, _ := r.after(uint32(r.given.last()))
	if uint64(next)+uint64(len(party.Ticket.Members)) > uint64(r.ceiling(t.now)) {
		return nil
	}
	for i, m := range party.Ticket.Members {
		id := signal.MemberID(next) + signal.MemberID(i)
		line := signal.Member{ID: id, Name: m.Name, Pick: m.Pick, Claim: 1, Team: party.Team, Away: true, Expected: true}
		if isDefaultName(m.Name) { // or every party would bring a "Host"
			line.Name = r.defaultName()
		}
		r.members, r.given = append(r.members, &member{Member: line, expires: t.now + showUpLimit}), r.given.with(span{First: id, Last: id})
		outings = append(outings, outing{Member: m.ID, Seat: id, Room: r.id, Code: r.key.code, Team: party.Team, Running: r.orders.Started})
	}
	r.changed = true
	return outings
}

// teamCounts counts the members of each team.
func (r *room) teamCounts() []uint8 {
	counts := make([]uint8, r.Match.Search.Playlist.Teams)
	for _, m := range r.members {
		counts[int(m.Team)%len(counts)]++
	}
	return counts
}

// start notes what bots leave to people, since they keep their slots for the run.
func (r *room) start() {
	if r.Match != nil && r.Match.Search.Playlist.Bots && !r.orders.Started {
		r.orders.Slots = r.teamCounts()
	}
	r.orders.Started, r.changed = true, true
}

// freeSlots counts the slots of each team that a match's run has open.
func (t turn) freeSlots(r *room) (free [match.MaxPlayers]uint8) {
	if r.Match == nil || !r.orders.Started || !r.admits() || r.host == nil || r.host.Away || r.held(t.now) {
		return free
	}
	playlist := &r.Match.Search.Playlist
	for team, taken := range r.teamCounts() {
		slots := playlist.Players / playlist.Teams
		if team < len(r.orders.Slots) {
			slots = min(slots, r.orders.Slots[team])
		}
		free[team] = slots - min(slots, taken)
	}
	return free
}

// settleOpening offers those slots to the queue.
func (t turn) settleOpening(r *room) {
	if free := t.freeSlots(r); slices.Max(free[:]) > 0 {
		q := r.quest(r.Match.Search)
		t.pin(r, q.desk(), errand{Opening: &openingNotice{q, free}})
	} else {
		t.unpin(r, openingKind)
	}
}

// handsOver says that the room outlives its host. Any lobby that matchmaking has a
// part in does, since that needs nothing of the game.
func (r *room) handsOver() bool {
	return r.Migrate || r.matchmade() && !r.orders.Started
}

func (r *room) matchmade() bool { return r.Match != nil || r.party.Search.Serial != 0 }

func (m *member) expected() bool { return m.Expected }
