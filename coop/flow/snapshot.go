package flow

import (
	"bytes"
	"slices"
	"strconv"
	"time"

	"github.com/coopkit/coopkit/coop"
)

// Snapshot is all that a screen draws. It comes four times a second, and after each transition.
type Snapshot struct {
	State         State
	Label, Screen string
	// Status is one line, in English.
	Status string
	// Events are the requests that this player can make now, in the table's order.
	Events []Event

	// Room has the members, the code and the settings. It is empty with no seat.
	Room       coop.Lobby
	Self, Host coop.MemberID
	Hosting    bool
	Connection Connection
	Mode, Map  string
	Loadout    []byte
	Rank       int

	// Elapsed is the time in the state, and Left that to its countdown's end or its time-out.
	Elapsed, Left time.Duration
	Search        Search
	Load          LoadProgress
	// Fault and Report are the latest, until the next search or load. Neither is to be changed.
	Fault  *Fault
	Report *Report
	// Fallbacks are the services that are local for now.
	Fallbacks []Service
}

// Connection is how a player stands with the others.
type Connection string

// The connections.
const (
	ConnectionOffline      Connection = "offline"
	ConnectionConnecting   Connection = "connecting"
	ConnectionOnline       Connection = "online"
	ConnectionReconnecting Connection = "reconnecting"
)

const snapshotInterval = 250 * time.Millisecond

// pulse is what was last told of all that changes by itself.
type pulse struct {
	next   time.Duration
	search Search
	load   []coop.LoadingPlayer
}

// Snapshot returns the flow as it stands, which may be ahead of the news read.
func (f *Flow) Snapshot() Snapshot {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.advance()
	return f.snapshot()
}

func (f *Flow) beat() {
	if f.state == StateShutdown {
		return
	}
	search, load := f.progress()
	if search != f.pulse.search && search != (Search{}) {
		f.tell(search)
	}
	if !slices.Equal(load.Players, f.pulse.load) && len(load.Players) > 0 {
		f.tell(LoadProgress{slices.Clone(load.Players)})
	}
	if f.pulse.search, f.pulse.load = search, load.Players; f.now >= f.pulse.next {
		f.tellSnapshot()
	}
}

func (f *Flow) progress() (search Search, load LoadProgress) {
	switch f.state {
	case StateMatchmaking:
		if status := f.services.Matchmaking.SearchStatus(); status.Active {
			search = Search(status.Searching)
		}
	case StateLoading, StatePreMatch:
		load.Players = slices.Clone(f.services.Loading.LoadStatus().Players)
	}
	return search, load
}

func (f *Flow) tellSnapshot() {
	f.pulse.next = f.now - f.now%snapshotInterval + snapshotInterval
	f.refit()
	f.tell(f.snapshot())
}

func (f *Flow) snapshot() Snapshot {
	s := Snapshot{
		State: f.state, Label: f.state.Label(), Screen: f.state.Screen(), Events: f.offered(),
		Hosting: !f.guest(), Connection: f.connection(), Loadout: bytes.Clone(f.loadout),
		Elapsed: f.now - f.stay.since, Left: f.left(), Fault: f.fault, Report: f.report, Fallbacks: f.fallbacks(),
	}
	if f.guard(func() { s.Rank = f.services.Progression.Rank() }); f.seated() {
		s.Room, s.Self, s.Host = f.services.Lobby.Room(), f.seat.Self, f.seat.Host
		s.Mode, s.Map = f.describe(s.Room)
	}
	s.Search, s.Load = f.progress()
	s.Status = f.status(s)
	return s
}

func (f *Flow) connection() Connection {
	switch s := &f.seat; {
	case !f.seated() || !s.Online:
		return ConnectionOffline
	case s.InTouch:
		return ConnectionOnline
	case s.led || f.state == StateMigrating || f.match != nil:
		return ConnectionReconnecting
	}
	return ConnectionConnecting
}

func (f *Flow) left() time.Duration {
	end := f.stay.deadline
	switch f.state {
	case StateMatchmaking:
		end = f.stay.since + f.searchLimit()
	case StateLoading:
		end = f.stay.since + f.loadLimit()
	case StateMigrating:
		end = f.stay.since + f.migrationLimit()
	}
	return max(0, end-f.now)
}

// fallbacks counts the network and matchmaking of a player who has only an offline room.
func (f *Flow) fallbacks() []Service {
	services := slices.Clone(f.missing)
	if !f.seat.Connectable || f.seated() && !f.seat.Online {
		for _, s := range []Service{ServiceNetwork, ServiceMatchmaking} {
			if !f.lacks(s) {
				services = append(services, s)
			}
		}
	}
	return services
}

func hostIsInMatch(room coop.Lobby, host coop.MemberID) bool {
	return slices.ContainsFunc(room.Players, func(p coop.LobbyPlayer) bool { return p.ID == host && p.Playing })
}

func (f *Flow) status(s Snapshot) string {
	count := func(n, of int) string { return strconv.Itoa(n) + " of " + strconv.Itoa(of) }
	switch {
	case s.State == StateMigrating:
		return "Waiting for a new host"
	case hostIsInMatch(s.Room, s.Host):
		return "The host is still in a match"
	case s.Connection == ConnectionConnecting:
		return "Connecting"
	case s.Connection == ConnectionReconnecting:
		return "Reconnecting"
	case s.Fault != nil && !s.State.InMatch():
		return s.Fault.Headline + ": " + s.Fault.Detail
	case s.Search.Players > 0:
		return "Found " + count(s.Search.Found, s.Search.Players) + " players"
	case s.State == StateLoading && len(s.Load.Players) > 0:
		ready := 0
		for _, p := range s.Load.Players {
			if p.Ready {
				ready++
			}
		}
		return count(ready, len(s.Load.Players)) + " have loaded"
	case s.State == StatePreMatch && s.Left > 0:
		return "Starting in " + strconv.Itoa(f.secondsLeft())
	case s.State == StatePostMatch && s.Left > 0:
		return "Report in " + strconv.Itoa(f.secondsLeft())
	case s.Room.MaxPlayers > 0 && (s.State == StateParty || s.State == StateLobby):
		return count(len(s.Room.Players)+s.Room.Bots, s.Room.MaxPlayers) + " players"
	}
	return s.Label
}
