package coop

import (
	"bytes"
	"maps"
	"slices"

	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// MemberID names a member of a room for as long as it stays.
type MemberID = signal.MemberID

// LobbyPlayer is a member as the lobby shows it.
type LobbyPlayer struct {
	// ID is the same for all the players at one machine, and LocalIndex tells them apart.
	ID         MemberID
	LocalIndex rules.LocalIndex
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
	// SitsOut says that it has no part in the load or the run under way.
	SitsOut bool
}

// lobby joins the roster with the host's status, which may be older or newer.
func (s *seat) lobby(status lobby.Status) Lobby {
	room, player := &s.server.Room, s.member.Player
	l := Lobby{
		Role: RoleGuest, Code: s.server.Seat.Code, Matched: s.party != nil, Self: player.Self,
		Bots: status.Bots, MaxPlayers: status.MaxPlayers, Settings: bytes.Clone(status.Settings), CanStart: status.CanStart,
		Picks: slices.Clone(player.Game.Picks), Locked: room.Locked, Public: room.Listing.Public, Info: bytes.Clone(room.Listing.Info),
	}
	l.Resumed, l.Saved = status.Resumed, slices.Clone(status.Saved)
	l.Waits, l.Attributes = s.member.Waits(), maps.Clone(room.Listing.Attributes)
	if s.server.Hosting() {
		l.Role = RoleHost
	}
	if s.party != nil && room.Match != nil {
		l.Code = s.party.server.Seat.Code
		l.MaxPlayers, l.Settings = int(room.Match.Playlist.Players), bytes.Clone(player.Setup.Settings)
	}
	for _, m := range room.Members {
		if m.Dedicated {
			l.Dedicated = true
			continue
		}
		link, linked := status.Link(m.ID)
		line := LobbyPlayer{
			ID: m.ID, Key: player.KeyOf(m.ID), Name: m.Name, Pick: m.Pick, Linked: linked, Compatible: link.Compatible,
			Ready: m.Ready, Spectator: m.Spectator, Team: rules.Team(m.Team), Playing: m.Playing, SitsOut: link.SitsOut,
		}
		l.Players = append(l.Players, line)
		for _, p := range status.Couches[m.ID] {
			line.LocalIndex++
			line.Name, line.Pick = signal.CleanName(p.Name), p.Pick
			l.Players = append(l.Players, line)
		}
	}
	return l
}

// loadingPlayers lists the members who load, with this player's progress as it is now.
func (s *seat) loadingPlayers() (players []LoadingPlayer) {
	status, player := s.member.Lobby(), s.member.Player
	for _, m := range s.server.Room.Members {
		link, _ := status.Link(m.ID)
		if m.ID == player.Self {
			link.Progress = player.Progress()
		}
		if progress := link.Progress; link.Compatible && !m.Dedicated && !link.SitsOut {
			share := float64(min(progress.Permille, 1000)) / 1000
			players = append(players, LoadingPlayer{m.ID, m.Name, share, progress.Ready, signal.CleanName(progress.Stage)})
		}
	}
	return players
}
