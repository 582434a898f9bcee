package coop

import (
	"bytes"
	"cmp"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// SearchOptions describe the match that a party looks for. The zero value asks
// for a full game with anybody.
//
// Parties meet only if their game, Region, Playlist and fingerprint are equal. The fingerprint
// covers the version, the lockstep settings, the content and, without the spec's AnyIntSize, the
// size of int. Skill and Region are the client's own claims.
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
//
// Each search is a ticket. The server passes over all tickets about four times a second, the oldest
// first, and tries these in order:
//
//   - Backfill: the party takes open slots on one team of a matched run within its skill window,
//     but never in the run of its last match. A run has open slots under late join, until it ends:
//     those that were empty at the start, and those whose players left for good. A bot keeps its
//     slot.
//   - A full match: the oldest parties within the window are fitted into full teams.
//   - Once Patience has run out, the fullest match that was found, with teams as even as the order
//     of the parties allows. Without bots each team needs a player.
//
// In a long queue a ticket sees only those nearest in skill: for each size of party, about 16 more
// than it could use. That keeps a pass linear.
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
	// SkillGrowth how much further with each second. The defaults are 100 and 50,
	// and -1 is none.
	SkillWindow, SkillGrowth int
	// Settings are the match's, as [HostOptions.Settings] are a room's.
	Settings []byte
	// ManualStart leaves it to the match's host to call [Client.Start], once its
	// [Lobby] says CanStart. Otherwise the run starts by itself at that moment:
	// when all have shown up, or their time is over.
	ManualStart bool
}

// ticket gives the options their defaults, and refuses what the game or the server would.
func (o SearchOptions) ticket(spec rules.Spec) (signal.Search, error) {
	p := o.Playlist
	p.Players, p.Teams = cmp.Or(p.Players, spec.MaxPlayers), cmp.Or(p.Teams, 1)
	fewest := max(spec.MinPlayers, p.Teams)
	if p.Bots {
		fewest = 1
	}
	p.MinPlayers = cmp.Or(p.MinPlayers, fewest)
	p.Patience, p.Timeout = cmp.Or(p.Patience, 10*time.Second), cmp.Or(p.Timeout, 2*time.Minute)
	p.SkillWindow, p.SkillGrowth = cmp.Or(p.SkillWindow, 100), cmp.Or(p.SkillGrowth, 50)
	if err := cmp.Or(
		within("Players", p.Players, spec.MinPlayers, spec.MaxPlayers), within("Teams", p.Teams, 1, p.Players),
		within("MinPlayers", p.MinPlayers, fewest, p.Players), within("Skill", o.Skill, 0, signal.MaxSkill),
		within("Patience", p.Patience, 0, time.Hour), within("Timeout", p.Timeout, time.Millisecond, time.Hour),
		within("SkillWindow", p.SkillWindow, -1, signal.MaxSkill), within("SkillGrowth", p.SkillGrowth, -1, signal.MaxSkill),
	); err != nil {
		return signal.Search{}, err
	}
	if len(o.Region) > signal.MaxGame || !utf8.ValidString(o.Region) {
		return signal.Search{}, fmt.Errorf("a region is at most %d bytes of UTF-8", signal.MaxGame)
	}
	ticket := signal.Search{Region: o.Region, Skill: uint16(o.Skill), Playlist: signal.Playlist{
		Name: p.Name, Players: uint8(p.Players), Teams: uint8(p.Teams), MinPlayers: uint8(p.MinPlayers), Bots: p.Bots,
		PatienceMs: uint32(p.Patience.Milliseconds()), TimeoutMs: uint32(p.Timeout.Milliseconds()),
		SkillWindow: uint16(max(0, p.SkillWindow)), SkillGrowth: uint16(max(0, p.SkillGrowth)),
		Settings: bytes.Clone(p.Settings), ManualStart: p.ManualStart,
	}}
	return ticket, ticket.Playlist.Check()
}

func within[N int | time.Duration](field string, value, least, most N) error {
	if value < least || value > most {
		return fmt.Errorf("%s must be from %v to %v, not %v", field, least, most, value)
	}
	return nil
}
