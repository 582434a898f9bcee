package flow

import (
	"github.com/coopkit/coopkit/coop"
)

// Services are what a flow stands on. [Install] fills the first five from the client,
// and each that is still nil has a local fallback. They are called one at a time, from
// any goroutine, and must not block, call the flow, or call the client's View.
type Services struct {
	Network     Network
	Lobby       Lobby
	Matchmaking Matchmaking
	Loading     Loading
	Match       Match
	Loadout     Loadout
	Progression Progression
}

// Service names one of [Services].
type Service string

// The services.
const (
	ServiceNetwork     Service = "network"
	ServiceLobby       Service = "lobby"
	ServiceMatchmaking Service = "matchmaking"
	ServiceLoading     Service = "loading"
	ServiceMatch       Service = "match"
	ServiceLoadout     Service = "loadout"
	ServiceProgression Service = "progression"
)

// Network carries notes between a host and its guests, as [coop.Helm] does. The
// fallback reaches nobody.
type Network interface {
	Publish(note []byte)
	Ask(note []byte)
	Receive() (from coop.MemberID, note []byte)
}

// Lobby holds the player's seat, as [coop.Helm] does. The fallback is a room of one.
type Lobby interface {
	Host(coop.HostOptions)
	Join(code string, options coop.JoinOptions)
	Leave() <-chan struct{}
	SetBots(n int)
	SetLoadout(loadout []byte)
	SeatStatus() coop.SeatStatus
	Room() coop.Lobby
}

// Matchmaking finds a match for the room, as [coop.Helm] does. It has found one when the
// seat is Matched. The fallback finds the player's own room.
type Matchmaking interface {
	Search(coop.SearchOptions) error
	CancelSearch()
	ReturnToParty()
	SearchStatus() coop.SearchStatus
}

// Loading loads a match, as [coop.Helm] does. The fallback is done at once.
type Loading interface {
	Load()
	Reopen()
	LoadStatus() coop.LoadStatus
}

// Match plays a match that has loaded, as [coop.Helm] does. The fallback's goes on until
// it is abandoned.
type Match interface {
	Begin()
	RunStatus() coop.RunStatus
}

// Loadout gives what the player takes into the next match. The fallback keeps the one
// that the seat was taken with.
type Loadout interface {
	Loadout() []byte
}

// Progression keeps what the player earns. The fallback's matches earn nothing.
type Progression interface {
	Rank() int
	// Award is called once for each match in which the player kept its slot to the end. A
	// spectator earns nothing. A program that restarts just after the end is given that
	// match too, so key what is stored by the result's Run.
	Award(Result) Earnings
}

// Result is a match that was played to its end. Its Run is the same for all who played it,
// and keys a reward.
type Result struct {
	Mode, Map string
	coop.Ending
}

// Earnings are what a match earned.
type Earnings struct {
	Experience, RankGained int
	Unlocks                []string
}

// fallBack fills what is missing, and says what was.
func (s *Services) fallBack() (missing []Service) {
	l := &local{}
	if s.Network == nil {
		s.Network, missing = l, append(missing, ServiceNetwork)
	}
	if s.Lobby == nil {
		s.Lobby, missing = l, append(missing, ServiceLobby)
	}
	if s.Matchmaking == nil {
		s.Matchmaking, missing = l, append(missing, ServiceMatchmaking)
	}
	if s.Loading == nil {
		s.Loading, missing = l, append(missing, ServiceLoading)
	}
	if s.Match == nil {
		s.Match, missing = l, append(missing, ServiceMatch)
	}
	if s.Loadout == nil {
		missing = append(missing, ServiceLoadout)
	}
	if s.Progression == nil {
		s.Progression, missing = l, append(missing, ServiceProgression)
	}
	return missing
}
