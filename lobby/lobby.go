// Package lobby holds the pure rules of what comes before a run: the view of a
// room, the host's plan, the guest's check of it, and the start barrier.
// Games use this package through package coop.
package lobby

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/rules"
)

// Sizes in bytes. Together they keep a full plan within one link message.
const (
	// MaxLoadout is the size of a player's largest loadout.
	MaxLoadout = 768
	// MaxSettings is the size of the host's largest settings.
	MaxSettings = 1024

	maxText = 64
)

// MemberID names a member of a room for as long as it stays.
type MemberID uint32

// Member is a line of the room's roster.
type Member struct {
	ID         MemberID
	Name, Pick string
	// Claim numbers the programs that have held the seat.
	Claim            uint32
	Ready, Spectator bool
	// Away says that it has lost the server, and may come back.
	Away bool
	Team rules.Team
	// Expected says that it has yet to show up for a match, and Playing that it
	// has yet to return to its party from one.
	Expected, Playing bool
}

// Game is what one peer brings to a lobby.
type Game struct {
	MinPlayers, MaxPlayers int
	// Picks is never empty, and its first is the fallback.
	Picks       []string
	Fingerprint Fingerprint
}

// NewGame describes a game from its resolved spec, its content and its picks.
func NewGame(spec rules.Spec, c *content.Set, picks []string) (Game, error) {
	if len(picks) == 0 {
		return Game{}, errors.New("the game offers no picks")
	}
	for _, pick := range picks {
		if len(pick) > maxText || !utf8.ValidString(pick) {
			return Game{}, fmt.Errorf("the pick %.80q is not UTF-8 of at most %d bytes", pick, maxText)
		}
	}
	return Game{spec.MinPlayers, spec.MaxPlayers, picks, fingerprintOf(spec, c)}, nil
}

// Settle returns a pick, or the fallback if the game does not offer it.
func (g Game) Settle(pick string) string {
	if slices.Contains(g.Picks, pick) {
		return pick
	}
	return g.Picks[0]
}

// Player is a member as the lobby shows it.
type Player struct {
	ID MemberID
	// Key is the one that it has proven, on the host's word. It is zero until the player has
	// linked, and for one without an identity.
	Key PlayerKey
	// Name and Pick are as the player gave them: show them as plain text. Pick
	// may be empty or unknown, and then becomes the fallback at the start.
	Name, Pick string
	// Linked says that the player and the host hear each other.
	Linked bool
	// Matches says that a linked player has the host's fingerprint. One who
	// does not will refuse to start.
	Matches bool
	// Ready is the player's own word, for the host to heed as it likes.
	Ready bool
	// Spectator says that it will watch, and take no slot.
	Spectator bool
	// Team is its side, in the room of a match.
	Team rules.Team
	// Playing says that a member of a party has yet to return from a match.
	Playing bool
}

// Players joins a roster with the host's status, which may be older or newer.
func Players(roster []Member, status Status) []Player {
	players := make([]Player, len(roster))
	for i, m := range roster {
		players[i] = Player{ID: m.ID, Name: m.Name, Pick: m.Pick, Ready: m.Ready, Spectator: m.Spectator, Team: m.Team, Playing: m.Playing}
		for _, l := range status.Linked {
			if l.ID == m.ID {
				players[i].Linked, players[i].Matches = true, l.Matches
			}
		}
	}
	return players
}
