package room

import (
	"slices"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/coopkit/coopkit/internal/server/frames"
	"github.com/coopkit/coopkit/signal"
)

const (
	// recordLife bounds how late a room can be restored.
	recordLife = 30 * time.Minute
	// renewAfter is when a room that has not changed signs a record anyway.
	renewAfter = 10 * time.Minute
)

// record is all that a restart must not lose of a room. Its members keep it, as
// CBOR and then a seal. Any of them can read it, so it holds nothing secret.
type record struct {
	ID roomID `cbor:"1,keyasint"`
	// Revision is when it was signed, so that those of different hubs compare.
	Revision stamp `cbor:"2,keyasint"`
	Expires  stamp `cbor:"3,keyasint"`
	// Signer is the epoch of the hub that signed it.
	Signer  stamp   `cbor:"4,keyasint"`
	Charter charter `cbor:"5,keyasint"`
	Orders  orders  `cbor:"6,keyasint"`

	Term uint32 `cbor:"7,keyasint,omitempty"`
	// Since is when the term began.
	Since    stamp           `cbor:"8,keyasint,omitempty"`
	Host     signal.MemberID `cbor:"9,keyasint,omitempty"`
	Members  []signal.Member `cbor:"10,keyasint"`
	Given    idSet           `cbor:"11,keyasint"`
	Oustings []ousting       `cbor:"12,keyasint,omitempty"`
	Party    party           `cbor:"13,keyasint,omitzero"`
	Ending   signal.Ending   `cbor:"14,keyasint,omitzero"`

	Kicks   kicks          `cbor:"15,keyasint,omitempty"`
	Entries []pendingEntry `cbor:"16,keyasint,omitempty"`
}

// charter is what never changes in a room.
type charter struct {
	Grace    time.Duration `cbor:"1,keyasint,omitempty"`
	Migrate  bool          `cbor:"2,keyasint,omitempty"`
	LateJoin bool          `cbor:"3,keyasint,omitempty"`
	// Password is a keyed digest, or nil.
	Password    []byte `cbor:"4,keyasint,omitempty"`
	GameVersion string `cbor:"5,keyasint,omitempty"`
	MaxPlayers  uint8  `cbor:"6,keyasint,omitempty"`
	// Match is nil unless matchmaking opened the room.
	Match *matched `cbor:"7,keyasint,omitempty"`
}

// orders is what a host decides.
type orders struct {
	// At is when a host last gave one.
	At      stamp          `cbor:"1,keyasint,omitempty"`
	Started bool           `cbor:"2,keyasint,omitempty"`
	Locked  bool           `cbor:"3,keyasint,omitempty"`
	Listing signal.Listing `cbor:"4,keyasint,omitzero"`
	// Slots counts the people of each team as a match with bots started.
	Slots []uint8      `cbor:"5,keyasint,omitempty"`
	Setup signal.Setup `cbor:"6,keyasint,omitzero"`
}

// record describes the room as it stands. Only a signed one has an expiry.
func (r *room) record() *record {
	rec := &record{
		ID: r.id, Revision: r.revision, Charter: r.charter, Orders: r.orders,
		Term: r.term, Since: r.since, Members: make([]signal.Member, len(r.members)), Given: r.given, Oustings: r.oustings,
		Party: r.party, Ending: r.ending,
	}
	rec.Kicks, rec.Entries = r.kicks, r.pendingEntries()
	if r.host != nil {
		rec.Host = r.host.ID
	}
	for i, m := range r.members {
		rec.Members[i] = m.Member
		rec.Members[i].Away = m.Away && !m.awaited
		rec.Members[i].Playing = r.party.outing(m.ID) != nil
	}
	return rec
}

// revise returns a stamp above all that the room has given or seen.
func (t turn) revise(r *room) stamp {
	r.revision = max(r.revision+1, t.stamp(t.now))
	return r.revision
}

func (t turn) sign(rec *record) []byte {
	rec.Signer, rec.Expires = t.stamp(0), t.stamp(t.now+recordLife)
	data, err := cbor.Marshal(rec)
	if err != nil {
		panic(err) // a record is plain data
	}
	proof := t.signer.seal(forRecord, data)
	return append(data, proof[:]...)
}

// readRecord returns nil unless the data is an unexpired record of that room.
func (t turn) readRecord(id roomID, data []byte) *record {
	end := len(data) - sealSize
	if end < 0 || !t.signer.seal(forRecord, data[:end]).is(data[end:]) {
		return nil
	}
	var rec record
	if cbor.Unmarshal(data[:end], &rec) != nil || rec.ID != id || rec.Expires <= t.stamp(t.now) || !rec.sound() {
		return nil
	}
	return &rec
}

// sound keeps what another release may have signed from breaking the room's rules.
func (rec *record) sound() bool {
	return frames.Sound(rec.roster()) && (rec.Party.Search.Serial == 0 || frames.Sound(rec.Party.Search)) && rec.Given.sound() &&
		rec.Charter.Grace >= 0 && rec.Charter.Grace <= signal.MaxGraceSeconds*time.Second &&
		!slices.ContainsFunc(rec.Members, func(m signal.Member) bool { return !rec.Given.has(m.ID) })
}

func (rec *record) roster() signal.Roster {
	roster := signal.Roster{
		Host: rec.Host, Members: rec.Members, Term: rec.Term,
		Started: rec.Orders.Started, Locked: rec.Orders.Locked, Listing: rec.Orders.Listing, Search: rec.Party.state(),
		Setup: rec.Orders.Setup, Ending: rec.Ending,
	}
	roster.LastKick = uint64(rec.Kicks.lastUnwanted())
	if m := rec.Charter.Match; m != nil {
		roster.Match = &signal.Match{Playlist: m.Search.Playlist, Seed: m.Seed}
	}
	return roster
}

// ended reports whether the record knows of a seat's end.
func (rec *record) ended(id signal.MemberID) bool {
	return rec.Given.has(id) && !slices.ContainsFunc(rec.Members, func(m signal.Member) bool { return m.ID == id })
}
