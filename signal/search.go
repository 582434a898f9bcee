package signal

import (
	"cmp"
	"fmt"
	"slices"
)

// The limits of matchmaking.
const (
	// MaxSettings is the size in bytes of the largest Playlist.Settings.
	MaxSettings = 1024
	// MaxSearchMs is the longest patience or time-out of a playlist.
	MaxSearchMs = 60 * 60 * 1000

	maxFingerprint = 32
)

// Playlist is a kind of match. It has no defaults, and [Playlist.Check] says what
// it may hold.
type Playlist struct {
	Name string `cbor:"1,keyasint,omitempty"`
	// Players is the size of a full match, which Teams divides evenly.
	Players uint8 `cbor:"2,keyasint,omitempty"`
	Teams   uint8 `cbor:"3,keyasint,omitempty"`
	// After PatienceMs a party settles for MinPlayers, with or without Bots.
	PatienceMs uint32 `cbor:"4,keyasint,omitempty"`
	MinPlayers uint8  `cbor:"5,keyasint,omitempty"`
	Bots       bool   `cbor:"6,keyasint,omitempty"`
	TimeoutMs  uint32 `cbor:"7,keyasint,omitempty"`
	// SkillWindow is how far from its skill a party looks, and SkillGrowth how much
	// further with each second.
	SkillWindow uint16 `cbor:"8,keyasint,omitempty"`
	SkillGrowth uint16 `cbor:"9,keyasint,omitempty"`
	// Settings and ManualStart are for the match's host. The server only compares them.
	Settings    []byte `cbor:"10,keyasint,omitempty"`
	ManualStart bool   `cbor:"11,keyasint,omitempty"`
}

// Check returns why no server takes the playlist, or nil.
func (p *Playlist) Check() error {
	switch {
	case p.Players < 1 || p.Players > MaxMembers:
		return fmt.Errorf("a match has 1 to %d players, not %d", MaxMembers, p.Players)
	case p.Teams < 1 || p.Players%p.Teams != 0:
		return fmt.Errorf("%d players do not make %d even teams", p.Players, p.Teams)
	case p.MinPlayers < 1 || p.MinPlayers > p.Players:
		return fmt.Errorf("the fewest players must be from 1 to %d, not %d", p.Players, p.MinPlayers)
	case p.TimeoutMs < 1 || max(p.TimeoutMs, p.PatienceMs) > MaxSearchMs:
		return fmt.Errorf("a time-out is from 1 to %d ms, and a patience no longer", MaxSearchMs)
	case len(p.Settings) > MaxSettings:
		return fmt.Errorf("settings of %d bytes, where the most is %d", len(p.Settings), MaxSettings)
	case checkString("name", p.Name, MaxGame) != nil:
		return fmt.Errorf("a playlist's name is at most %d bytes of UTF-8", MaxGame)
	}
	return nil
}

// Search is how a host queues its room as one party. It is ignored while the room
// searches, and unless Serial is above that of the room's last search.
type Search struct {
	Serial uint32 `cbor:"1,keyasint,omitempty"`
	// Parties meet only if their games, and these three, are equal.
	Fingerprint []byte   `cbor:"2,keyasint,omitempty"`
	Region      string   `cbor:"3,keyasint,omitempty"`
	Playlist    Playlist `cbor:"4,keyasint"`
	// Skill is at most [MaxSkill].
	Skill uint16 `cbor:"5,keyasint,omitempty"`
}

// Cancel is how a host ends the search of that serial, if it still goes on.
type Cancel struct {
	Serial uint32 `cbor:"1,keyasint,omitempty"`
}

// Skip is how a guest stays behind in its party's room, while the search of that serial goes on
// without it. Send it again on each connection.
type Skip struct {
	Serial uint32 `cbor:"1,keyasint,omitempty"`
}

// Progress tells each member of a party how its search goes: as it begins, on each
// connection, and when Found changes.
type Progress struct {
	Serial   uint32 `cbor:"1,keyasint,omitempty"`
	WaitedMs uint32 `cbor:"2,keyasint,omitempty"`
	Found    uint8  `cbor:"3,keyasint,omitempty"`
}

// Found gives a member of a party its seat in a match, to [Join] on another
// connection. It is repeated on each connection until the member's [Return].
type Found struct {
	Code   Code   `cbor:"1,keyasint"`
	Token  Token  `cbor:"2,keyasint"`
	Record []byte `cbor:"3,keyasint,omitempty"`
	// Playlist is the playlist's name.
	Playlist string `cbor:"4,keyasint,omitempty"`
	Team     uint8  `cbor:"5,keyasint,omitempty"`
	// Running says that the seat is an open slot in a run under way.
	Running bool `cbor:"6,keyasint,omitempty"`
}

// Return says that a member of a party is done with the seat that [Found] gave it,
// or will not take it.
type Return struct {
	Token Token `cbor:"1,keyasint,omitempty"`
}

// SearchState is a room's latest search, as its [Roster] shows it.
type SearchState struct {
	// Serial is zero if the room has never searched.
	Serial uint32 `cbor:"1,keyasint,omitempty"`
	// Playlist and Players are the playlist's name and size.
	Playlist string `cbor:"2,keyasint,omitempty"`
	Players  uint8  `cbor:"3,keyasint,omitempty"`
	// Outcome is empty while the search goes on.
	Outcome Outcome `cbor:"4,keyasint,omitempty"`
	// Cause says why it was dropped.
	Cause Cause `cbor:"5,keyasint,omitempty"`
}

// Outcome is how a search ended.
type Outcome string

// The outcomes.
const (
	OutcomeFound      Outcome = "found"
	OutcomeCancelled  Outcome = "cancelled"
	OutcomeTimeout    Outcome = "timeout"
	OutcomeUnfillable Outcome = "unfillable"
	OutcomeDropped    Outcome = "dropped"
)

// Match is what the [Roster] of a room that matchmaking opened tells of it.
type Match struct {
	Playlist Playlist `cbor:"1,keyasint"`
	Seed     uint64   `cbor:"2,keyasint,omitempty"`
}

func checkPlaylist(p *Playlist) error {
	if err := p.Check(); err != nil {
		return malformed(err.Error())
	}
	return checkBytes("playlist's settings", &p.Settings, MaxSettings)
}

func (m *Search) check() error {
	if m.Skill > MaxSkill {
		return malformed(fmt.Sprintf("a skill is at most %d", MaxSkill))
	}
	return cmp.Or(checkBytes("fingerprint", &m.Fingerprint, maxFingerprint), checkString("region", m.Region, MaxGame), checkPlaylist(&m.Playlist))
}

func (m *Found) check() error {
	if m.Token == "" || !m.Code.valid() {
		return malformed("it lacks a token or a code")
	}
	return cmp.Or(checkString("token", string(m.Token), MaxToken), checkBytes("record", &m.Record, MaxRecord), checkString("playlist's name", m.Playlist, MaxGame))
}

func (m *Return) check() error { return checkString("token", string(m.Token), MaxToken) }

func checkMatchmaking(m *Roster) error {
	if m.Match != nil {
		if err := checkPlaylist(&m.Match.Playlist); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(m.Members, func(m Member) bool { return m.Team >= MaxMembers }) {
		return malformed("there are no more teams than members")
	}
	s := m.Search
	return cmp.Or(checkString("playlist's name", s.Playlist, MaxGame), checkString("outcome", string(s.Outcome), maxCause), checkString("cause", string(s.Cause), maxCause))
}
