package flow

import "github.com/coopkit/coopkit/coop"

// Services are what a flow stands on. [Install] fills the first five from the client,
// and each that is still nil has a local fallback. They are called one at a time, from
// any goroutine, and must not block, call the flow, or call the client's View.
//
// The flow polls the statuses on each tick, and they are of the present seat. A service
// ignores a command that means nothing where the seat stands.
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

// Network carries messages of at most 512 bytes between a host's flow and its guests',
// reliably and in order. The fallback reaches nobody.
type Network interface {
	// Publish sends a host's message to its guests, and to each that links before the next.
	Publish(message []byte)
	// Ask sends a guest's message to its host.
	Ask(message []byte)
	// Receive returns the oldest unread message and its sender, or nil.
	Receive() (from coop.MemberID, message []byte)
}

// Lobby holds the player's seat. The fallback is a room of one.
type Lobby interface {
	// Host leaves any room, and opens one. The next SeatStatus must have the new seat's
	// Serial, though the room may open later.
	Host(coop.HostOptions)
	// Join leaves any room, and takes a seat in the one with a code. If the player does not
	// get in, that seat has a Failure.
	Join(code string, options coop.JoinOptions)
	// Leave gives up the seat, and any party's. The flow does not wait for the channel,
	// which closes once that is done.
	Leave() <-chan struct{}
	// SetBots sets how many bots play in a host's room.
	SetBots(n int)
	// SetLoadout replaces the player's loadout for the runs to come.
	SetLoadout(loadout []byte)
	// SeatStatus says where the seat stands. A change of its Host or Term is a migration.
	SeatStatus() coop.SeatStatus
	// Room returns the lobby as it stands, also during a load or a run. It is empty with no room.
	Room() coop.Lobby
}

// PartyLobby is a [Lobby] whose guest can leave a search, a load or a match and keep its seat. With
// any other, such a guest goes on in an offline room of its own.
type PartyLobby interface {
	// SitOut is as [coop.Client.SitOut]. The seat's status says SitsOut until the room is done with a load or a match.
	SitOut()
}

// Matchmaking finds a match for the room, which is then a party. It has found one when the
// seat is Matched. The fallback finds the player's own room.
type Matchmaking interface {
	// Search puts a host's party in the queue, and clears the last search's Ended. An error
	// ends the search as unfillable.
	Search(coop.SearchOptions) error
	// CancelSearch takes the party out of the queue, which ends the search as cancelled.
	CancelSearch()
	// ReturnToParty gives up the seat in a match, and brings back the party's.
	ReturnToParty()
	// SearchStatus says how far the party's search has come, on its guests too.
	SearchStatus() coop.SearchStatus
}

// Loading loads a match. The fallback is done at once.
type Loading interface {
	// Load has a host's room load the match, and clears the last load's Failure. The run
	// waits for [Match.Begin]. If the host's own load fails, all are back in the lobby.
	Load()
	// Reopen brings a host's room back to the lobby, from a load or a run that has ended.
	Reopen()
	// LoadStatus says how far the load has come. It stays Active until the run begins.
	LoadStatus() coop.LoadStatus
}

// Match plays a match that has loaded. The fallback's goes on until it is abandoned.
type Match interface {
	// Begin starts the run that a host's room has loaded, for all its players.
	Begin()
	// RunStatus says which run the seat is in, and how its last ended. A run that has ended
	// is both Run and Last until the room reopens or loads again.
	RunStatus() coop.RunStatus
}

// Loadout gives what the player takes into the next match. The fallback keeps the one
// that the seat was taken with.
//
// The host's Admit is asked about each change: at the next lobby, if the player is in a run.
type Loadout interface {
	Loadout() []byte
}

// Progression keeps what the player earns. The fallback's matches earn nothing.
type Progression interface {
	// Rank is the player's, for each [Snapshot].
	Rank() int
	// Award is called once for each match in which the player kept its slot to the end. A
	// spectator earns nothing. A program that restarts just after the end is given that
	// match too, so key what is stored by the result's Run.
	Award(Result) Earnings
}

// RankProgression is a [Progression] that knows how near the next rank is.
type RankProgression interface {
	// RankProgress is from 0 to 1, for each [Snapshot].
	RankProgress() float64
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

// fallBack fills in the services that are nil, and returns their names.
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
