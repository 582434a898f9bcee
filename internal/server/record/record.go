// Package record is what a server gives its clients to keep, so that it need store nothing:
// the signed record from which a room is restored, and the token that takes a seat back.
package record

import (
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/server/frames"
	"github.com/coopkit/coopkit/signal"
)

// Life is how long after it was signed a record can restore its room.
const Life = 30 * time.Minute

// Stamp is a wall time in microseconds since 1970. Unlike a hub's own time, it means
// the same after a restart.
type Stamp int64

// Add returns the stamp that is d later.
func (s Stamp) Add(d time.Duration) Stamp { return s + Stamp(d.Microseconds()) }

// Sub returns the time from another stamp to s.
func (s Stamp) Sub(other Stamp) time.Duration { return time.Duration(s-other) * time.Microsecond }

// Record is all that a restart must not lose of a room. Any member can read it, so it
// holds nothing secret.
type Record struct {
	ID RoomID `cbor:"1,keyasint"`
	// Revision is when it was signed, so that the records of different hubs compare.
	Revision Stamp `cbor:"2,keyasint"`
	Expires  Stamp `cbor:"3,keyasint"`
	// Signer is the epoch of the hub that signed it.
	Signer  Stamp   `cbor:"4,keyasint"`
	Charter Charter `cbor:"5,keyasint"`
	Orders  Orders  `cbor:"6,keyasint"`

	Term uint32 `cbor:"7,keyasint,omitempty"`
	// Since is when the term began.
	Since    Stamp           `cbor:"8,keyasint,omitempty"`
	Host     signal.MemberID `cbor:"9,keyasint,omitempty"`
	Members  []signal.Member `cbor:"10,keyasint"`
	Given    IDSet           `cbor:"11,keyasint"`
	Removals Removals        `cbor:"12,keyasint,omitempty"`
	Party    Party           `cbor:"13,keyasint,omitzero"`
	Ending   signal.Ending   `cbor:"14,keyasint,omitzero"`
	Kicks    Kicks           `cbor:"15,keyasint,omitempty"`
	Joins    []PendingJoin   `cbor:"16,keyasint,omitempty"`
}

// Charter is what never changes in a room.
type Charter struct {
	Grace    time.Duration `cbor:"1,keyasint,omitempty"`
	Migrate  bool          `cbor:"2,keyasint,omitempty"`
	LateJoin bool          `cbor:"3,keyasint,omitempty"`
	// Password is a keyed digest, or nil.
	Password    []byte `cbor:"4,keyasint,omitempty"`
	GameVersion string `cbor:"5,keyasint,omitempty"`
	MaxPlayers  uint8  `cbor:"6,keyasint,omitempty"`
	// Match is nil unless matchmaking opened the room.
	Match *Match `cbor:"7,keyasint,omitempty"`
	// Owner is the digest of a dedicated host's secret, or zero.
	Owner signal.MAC `cbor:"8,keyasint,omitzero"`
}

// Match is the part of a charter that only a match's room has.
type Match struct {
	// Search is that of its oldest party, and decides who may backfill it.
	Search signal.Search `cbor:"1,keyasint"`
	Seed   uint64        `cbor:"2,keyasint"`
}

// Orders are what a host decides.
type Orders struct {
	// At is when a host last gave one.
	At      Stamp          `cbor:"1,keyasint,omitempty"`
	Started bool           `cbor:"2,keyasint,omitempty"`
	Locked  bool           `cbor:"3,keyasint,omitempty"`
	Listing signal.Listing `cbor:"4,keyasint,omitzero"`
	// Slots counts the people of each team as a match with bots started.
	Slots []uint8      `cbor:"5,keyasint,omitempty"`
	Setup signal.Setup `cbor:"6,keyasint,omitzero"`
}

// PendingJoin lets a client whose Welcome was lost retry its Join after a restart.
type PendingJoin struct {
	_      struct{} `cbor:",toarray"`
	Member signal.MemberID
	Digest NonceDigest
}

// Party is a room's latest search. It is recorded so that a search keeps its age.
type Party struct {
	// At is when it last changed. Of two, the later holds.
	At      Stamp          `cbor:"1,keyasint"`
	Search  signal.Search  `cbor:"2,keyasint"`
	Since   Stamp          `cbor:"3,keyasint"`
	Outcome signal.Outcome `cbor:"4,keyasint,omitempty"`
	Cause   signal.Cause   `cbor:"5,keyasint,omitempty"`
	// Reservations are never changed in place.
	Reservations []Reservation `cbor:"6,keyasint,omitempty"`
	// Last is the room of its last match.
	Last RoomID `cbor:"7,keyasint,omitzero"`
}

// Reservation is the seat that a party's member has in a match, until it says that it is back.
type Reservation struct {
	_            struct{} `cbor:",toarray"`
	Member, Seat signal.MemberID
	Room         RoomID
	Code         signal.Code
	Team         uint8
	Running      bool
}

// Searching reports whether a search has begun and not ended.
func (p *Party) Searching() bool { return p.Search.Serial != 0 && p.Outcome == "" }

// Reservation returns a member's, or nil.
func (p *Party) Reservation(id signal.MemberID) *Reservation {
	if i := slices.IndexFunc(p.Reservations, func(r Reservation) bool { return r.Member == id }); i >= 0 {
		return &p.Reservations[i]
	}
	return nil
}

// Roster returns what the members are told, but for the signed record itself.
func (rec *Record) Roster() signal.Roster {
	party, playlist := &rec.Party, &rec.Party.Search.Playlist
	roster := signal.Roster{
		Host: rec.Host, Members: rec.Members, Term: rec.Term, Ending: rec.Ending, LastKick: uint64(rec.Kicks.lastUnwanted()),
		Started: rec.Orders.Started, Locked: rec.Orders.Locked, Listing: rec.Orders.Listing, Setup: rec.Orders.Setup,
		Search: signal.SearchState{Serial: party.Search.Serial, Playlist: playlist.Name, Players: playlist.Players, Outcome: party.Outcome, Cause: party.Cause},
	}
	if m := rec.Charter.Match; m != nil {
		roster.Match = &signal.Match{Playlist: m.Search.Playlist, Seed: m.Seed}
	}
	return roster
}

// Ended reports whether the record knows of a seat's end.
func (rec *Record) Ended(id signal.MemberID) bool {
	return rec.Given.Has(id) && !slices.ContainsFunc(rec.Members, func(m signal.Member) bool { return m.ID == id })
}

// sound keeps what another release may have signed from breaking the room's rules.
func (rec *Record) sound() bool {
	search := rec.Party.Search.Serial == 0 || frames.Sound(rec.Party.Search)
	grace := rec.Charter.Grace >= 0 && rec.Charter.Grace <= signal.MaxGraceSeconds*time.Second
	ids := rec.Given.sound() && !slices.ContainsFunc(rec.Members, func(m signal.Member) bool { return !rec.Given.Has(m.ID) })
	limits := search && frames.Sound(rec.Roster())
	return limits && grace && ids
}
