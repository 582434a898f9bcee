package coop

import (
	"bytes"
	"time"

	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// SearchOptions describe the match that a party looks for. The zero value asks
// for a full game with anybody.
type SearchOptions struct {
	Playlist Playlist
	// Region is any name that the game gives to players who are near each other,
	// in at most 64 bytes. Only equal ones meet.
	Region string
	// Skill is the party's rating, from 0 to [signal.MaxSkill].
	Skill int
}

// Playlist is a kind of match. Parties meet only if theirs are equal in every
// field, so the server needs to know nothing of a game.
type Playlist struct {
	// Name has at most 64 bytes.
	Name string
	// Players is the size of a full match. The default is the spec's MaxPlayers.
	Players int
	// Teams divides Players evenly, and a party is always on one. The default is 1.
	Teams int
	// Patience is how long a party waits for a full match, before it settles for
	// MinPlayers. The default is 10 s.
	Patience time.Duration
	// MinPlayers is the fewest people in a match. The default is 1 with Bots, and
	// otherwise the spec's MinPlayers, or Teams if that is more.
	MinPlayers int
	// Bots take the slots that are empty at the start.
	Bots bool
	// Timeout ends a search. The default is 2 minutes, and the most an hour.
	Timeout time.Duration
	// SkillWindow is how far from its own skill a party looks at first, and
	// SkillGrowth how much further with each second. The defaults are 100 and 50.
	SkillWindow, SkillGrowth int
	// Settings are the match's, as [HostOptions.Settings] are a room's.
	Settings []byte
	// ManualStart leaves it to the match's host to call [Client.Start], once its
	// [Lobby] says CanStart. Otherwise the run starts by itself at that moment:
	// when all have shown up, or their time is over.
	ManualStart bool
}

// Search looks for a match for the party, which is the members of this player's
// room. With no seat it first hosts one. It is kept while the room opens, and
// otherwise ignored unless the player hosts a party's lobby that is not searching.
//
// Every member gets [Searching], and then either [Matched] or [SearchEnded]. The
// phase stays [PhaseLobby] meanwhile. The error is for options that no match of
// this game could meet, and then no search begins.
func (c *Client[G]) Search(options SearchOptions) error {
	options.Playlist.Settings = bytes.Clone(options.Playlist.Settings)
	return nil
}

// CancelSearch ends the party's search with [SearchCancelled], unless the server
// has just found it a match. It is ignored unless the player hosts.
func (c *Client[G]) CancelSearch() {}

// ReturnToParty leaves the match, at any stage, for the party's lobby. Each
// member does so for itself, and gets [Returned]. It is ignored outside a match
// that a search found. [Client.Leave] leaves both the match and the party.
func (c *Client[G]) ReturnToParty() {}

// Searching is the progress of the party's search: as it begins, each whole
// second, and when Found changes.
type Searching struct {
	// Playlist is the playlist's name. Show it as plain text.
	Playlist string
	Waited   time.Duration
	// Found counts the players who could play together so far, the party among
	// them, and Players those of a full match.
	Found, Players int
}

// Matched ends a search with a match. The events that follow are those of a new
// seat in the match's room, from [PhaseOpening] on, where any member may be the
// host. The seat in the party is kept, and is silent until [Returned].
type Matched struct {
	// Playlist is the playlist's name. Show it as plain text.
	Playlist string
	Team     rules.Team
	// Running says that the player takes an open slot in a run under way.
	Running bool
}

// SearchEnded ends a search without a match. The party is still in its lobby.
type SearchEnded struct {
	Reason SearchReason
	// Cause says why a search was dropped, if the server or its connection did it.
	Cause signal.Cause
	// Message says what happened, in English.
	Message string
}

// SearchReason is why a search came to nothing.
type SearchReason string

const (
	// SearchCancelled is a host that cancelled, or started a run of the party's own.
	SearchCancelled SearchReason = "cancelled"
	// SearchTimeout is a search that lasted the playlist's Timeout.
	SearchTimeout SearchReason = "timeout"
	// SearchUnfillable is a party larger than a team, or a match larger than the
	// server's rooms.
	SearchUnfillable SearchReason = "unfillable"
	// SearchDropped is a search that the server refused, one with no server, or
	// one that went on without this player.
	SearchDropped SearchReason = "dropped"
)

// Returned says that the player is back in its party, whose [Lobby] follows, or
// [Failed] if the party was lost meanwhile. It comes after [Client.ReturnToParty],
// and by itself after the Failed of a match's seat.
type Returned struct{}

func (Searching) event()   {}
func (Matched) event()     {}
func (SearchEnded) event() {}
func (Returned) event()    {}
