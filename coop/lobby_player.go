package coop

import (
	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// MemberID names a member of a room for as long as it stays.
type MemberID = signal.MemberID

// LobbyPlayer is a member as the lobby shows it.
type LobbyPlayer struct {
	ID MemberID
	// Key is the one that it has proven, on the host's word. It is zero until the player has
	// linked, and for one without an identity.
	Key PlayerKey
	// Name and Pick are as the player gave them: show them as plain text. Pick
	// may be empty or unknown, and then becomes the fallback at the start.
	Name, Pick string
	// Linked says that the player and the host hear each other.
	Linked bool
	// Compatible says that a linked player has the host's fingerprint. One who
	// does not will refuse to start.
	Compatible bool
	// Ready is the player's own word, for the host to heed as it likes.
	Ready bool
	// Spectator says that it will watch, and take no slot.
	Spectator bool
	// Team is its side, in the room of a match.
	Team rules.Team
	// Playing says that a member of a party has yet to return from a match.
	Playing bool
}

// lobbyPlayers joins a roster with the host's status, which may be older or newer.
func lobbyPlayers(roster []lobby.Member, status lobby.Status) []LobbyPlayer {
	players := make([]LobbyPlayer, len(roster))
	for i, m := range roster {
		players[i] = LobbyPlayer{ID: m.ID, Name: m.Name, Pick: m.Pick, Ready: m.Ready, Spectator: m.Spectator, Team: m.Team, Playing: m.Playing}
		for _, l := range status.Linked {
			if l.ID == m.ID {
				players[i].Linked, players[i].Compatible = true, l.Compatible
			}
		}
	}
	return players
}
