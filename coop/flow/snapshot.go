package flow

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/coopkit/coopkit/coop"
)

// Snapshot is all that a screen draws. It comes four times a second, and after each transition.
type Snapshot struct {
	// Previous is the state before, or empty in the first.
	State, Previous State
	Label, Screen   string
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
	// PartySize counts the players of the party, also in a match among strangers, and Humans those of the room.
	PartySize, Humans int
	// RankProgress is from 0 to 1, with a [RankProgression].
	Rank         int
	RankProgress float64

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

// shown is what the screens were last told of the things that change between transitions.
type shown struct {
	nextSnapshot time.Duration
	search       Search
	load         []coop.LoadingPlayer
}

// Snapshot returns the flow as it stands, which may be ahead of the news read.
func (f *Flow) Snapshot() Snapshot {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.advance()
	return f.snapshot()
}

// pushProgress tells the screens of a search or a load that has changed, and of a snapshot that is due.
func (f *Flow) pushProgress() {
	search, load := f.progress()
	if search != f.shown.search && search != (Search{}) {
		f.env.news.push(search)
	}
	if !slices.Equal(load.Players, f.shown.load) && len(load.Players) > 0 {
		f.env.news.push(LoadProgress{slices.Clone(load.Players)})
	}
	f.shown.search, f.shown.load = search, load.Players
	if f.env.now >= f.shown.nextSnapshot {
		f.pushSnapshot()
	}
}

func (f *Flow) progress() (search Search, load LoadProgress) {
	switch f.machine.state {
	case StateMatchmaking:
		if status := f.env.Services.Matchmaking.SearchStatus(); status.Active {
			search = Search(status.Searching)
		}
	case StateLoading, StatePreMatch:
		load.Players = slices.Clone(f.env.Services.Loading.LoadStatus().Players)
	}
	return search, load
}

func (f *Flow) pushSnapshot() {
	f.shown.nextSnapshot = f.env.now.Truncate(snapshotInterval) + snapshotInterval
	f.seat.syncLoadout()
	f.env.news.push(f.snapshot())
}

func (f *Flow) snapshot() Snapshot {
	m := f.machine
	s := Snapshot{
		State: m.state, Previous: m.visit.from, Label: m.state.Label(), Screen: m.state.Screen(), Events: f.authority.offered(),
		Hosting: !f.seat.guest(), Connection: f.connection(), Loadout: bytes.Clone(f.seat.loadout),
		Elapsed: m.now - m.visit.since, Left: max(0, f.director.left()),
		Fault: m.fault, Report: f.matches.report, Fallbacks: f.fallbacks(),
	}
	f.env.guard.call(func() {
		s.Rank = f.env.Services.Progression.Rank()
		if ranks, ok := f.env.Services.Progression.(RankProgression); ok {
			s.RankProgress = ranks.RankProgress()
		}
	})
	if f.seat.held() {
		s.Room = f.env.Services.Lobby.Room()
		s.Self, s.Host = f.seat.Self, f.seat.Host
		s.Mode, s.Map = f.seat.describe(s.Room)
		for _, p := range s.Room.Players {
			if !p.Spectator {
				s.Humans++
			}
		}
		s.PartySize = cmp.Or(f.seat.PartySize, s.Humans)
	}
	s.Search, s.Load = f.progress()
	s.Status = statusLine(s)
	return s
}

func (f *Flow) connection() Connection {
	switch {
	case !f.seat.held() || !f.seat.Online:
		return ConnectionOffline
	case f.seat.InTouch:
		return ConnectionOnline
	case f.follower.led() || f.machine.state == StateMigrating || f.matches.playing():
		return ConnectionReconnecting
	}
	return ConnectionConnecting
}

// fallbacks counts the network and matchmaking of a player who has only an offline room.
func (f *Flow) fallbacks() []Service {
	services := slices.Clone(f.env.missing)
	if !f.seat.Connectable || f.seat.held() && !f.seat.Online {
		for _, s := range []Service{ServiceNetwork, ServiceMatchmaking} {
			if !f.env.lacks(s) {
				services = append(services, s)
			}
		}
	}
	return services
}

// wholeSeconds rounds up, as a countdown does.
func wholeSeconds(d time.Duration) int { return int((d + time.Second - 1) / time.Second) }

func hostIsInMatch(room coop.Lobby, host coop.MemberID) bool {
	return slices.ContainsFunc(room.Players, func(p coop.LobbyPlayer) bool { return p.ID == host && p.Playing })
}

func statusLine(s Snapshot) string {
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
	case s.Search.Reconnecting:
		return "The server is lost. Reconnecting"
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
	case s.State.is(StatePreMatch, StatePostMatch) && s.Left > 0:
		return countdownLabels[s.State] + " " + strconv.Itoa(wholeSeconds(s.Left))
	case s.Room.Waits && s.State == StateLobby:
		return "Waiting for the party to finish its match"
	case s.Room.MaxPlayers > 0 && s.State.is(StateParty, StateLobby):
		return count(len(s.Room.Players)+s.Room.Bots, s.Room.MaxPlayers) + " players"
	}
	return s.Label
}
