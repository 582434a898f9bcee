package room

import (
	"encoding/binary"
	"io"
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/match"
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

// matchmake does a slice of the queue's work, and acts on what comes of it.
func (t turn) matchmake() {
	results := t.queue.Work(t.now)
	for _, p := range results.Progress {
		r := t.rooms[roomID(p.Ticket)]
		r.ticket.found = p.Found
		t.tellParty(r)
	}
	for _, m := range results.Matches {
		parties := make([]*room, len(m.Places))
		for i, place := range m.Places {
			parties[i] = t.rooms[roomID(place.Ticket)]
		}
		t.seatParties(m, parties)
		for _, party := range parties {
			t.settle(party)
		}
	}
}

func (t turn) seatParties(m match.Match, parties []*room) {
	r := t.rooms[roomID(m.Opening)]
	if !m.Running {
		var err error
		if r, err = t.openMatch(parties); err != nil {
			for _, party := range parties {
				t.endSearch(party, signal.OutcomeDropped, err)
			}
			return
		}
	}
	for i, party := range parties {
		t.seatParty(r, party, uint8(m.Places[i].Team))
	}
	if !m.Running {
		r.host = r.members[0] // the host of the party that waited longest
	}
	t.settle(r)
}

func (t turn) openMatch(parties []*room) (*room, error) {
	first := parties[0]
	r, err := t.newRoom(first.key.game)
	if err != nil {
		return nil, err
	}
	var seed [8]byte
	if _, err := io.ReadFull(t.config.Rand, seed[:]); err != nil {
		return nil, &signal.Error{Cause: signal.Unavailable}
	}
	r.charter = charter{
		Grace: first.Grace, Migrate: first.Migrate, LateJoin: first.LateJoin,
		Match: &matched{Search: first.party.Search, Seed: binary.BigEndian.Uint64(seed[:])},
	}
	// One party's address may be at its limit, which must not cost the others their match.
	for _, party := range parties {
		if r.ended, err = t.config.Gate.Open(party.host.conn, false); err == nil {
			t.rooms[r.id] = r
			break
		}
	}
	return r, err
}

// seatParty keeps a seat for each member. If the room cannot number them all just
// now, the party searches on.
func (t turn) seatParty(r, party *room, team uint8) {
	searchers := party.searchers()
	next, _ := r.after(uint32(r.given.last()))
	if uint64(next)+uint64(len(searchers)) > uint64(r.ceiling(t.now)) {
		return
	}
	outings := slices.DeleteFunc(slices.Clone(party.party.Outings), func(o outing) bool { return party.byID(o.Member) == nil })
	for i, m := range searchers {
		id := signal.MemberID(next) + signal.MemberID(i)
		line := signal.Member{ID: id, Name: m.Name, Pick: m.Pick, Claim: 1, Team: team, Away: true, Expected: true}
		if isDefaultName(m.Name) { // or every party would bring a "Host"
			line.Name = r.defaultName()
		}
		r.members, r.given = append(r.members, &member{Member: line, expires: t.now + showUpLimit}), r.given.with(span{First: id, Last: id})
		outings = append(outings, outing{Member: m.ID, Seat: id, Room: r.id, Code: r.key.code, Team: team, Running: r.orders.Started})
	}
	r.changed, party.party.Outings, party.party.Last = true, outings, r.id
	t.endSearch(party, signal.OutcomeFound, nil)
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

// settleOpening offers the open slots of a match's run to the queue.
func (t turn) settleOpening(r *room) {
	if r.Match == nil {
		return
	}
	search := &r.Match.Search
	opening := match.Opening{Skill: int(search.Skill), Since: t.time(r.id.born())}
	if r.orders.Started && r.admits() && r.host != nil && r.host.connected() && !r.held(t.now) {
		opening.Pool = r.pool(search)
		for team, taken := range r.teamCounts() {
			slots := search.Playlist.Players / search.Playlist.Teams
			if team < len(r.orders.Slots) {
				slots = min(slots, r.orders.Slots[team])
			}
			opening.Free[team] = slots - min(slots, taken)
		}
	}
	t.queue.Offer(match.ID(r.id), opening)
}

// handsOver says that the room outlives its host. Any lobby that matchmaking has a
// part in does, since that needs nothing of the game.
func (r *room) handsOver() bool {
	return r.Migrate || r.matchmade() && !r.orders.Started
}

func (r *room) matchmade() bool { return r.Match != nil || r.party.Search.Serial != 0 }

func (m *member) expected() bool { return m.Expected }
