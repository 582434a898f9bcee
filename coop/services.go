package coop

import (
	"bytes"
	"cmp"
	"errors"
	"time"

	"github.com/coopkit/coopkit/internal/member"
	"github.com/coopkit/coopkit/internal/run"
	"github.com/coopkit/coopkit/internal/sigclient"
	"github.com/coopkit/coopkit/internal/wire"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/rules"
)

// services are a client as package flow sees it, which describes them. They read no
// events, which stay the game's, and their commands are ignored where they mean nothing.
type services struct {
	commands
	client *client

	// The statuses are of the seat that was last looked at, all as of one moment.
	looked *seat
	seat   SeatStatus
	search SearchStatus
	load   LoadStatus
	runs   RunStatus
}

// commands are those of a [Client] that serve a flow as they are.
type commands interface {
	Host(HostOptions)
	Join(code string, options JoinOptions)
	Leave() <-chan struct{}
	SetBots(n int)
	Search(SearchOptions) error
	CancelSearch()
	ReturnToParty()
	SitOut()
}

func (v *services) Now() time.Duration         { return v.client.options.Ticker.Now() }
func (v *services) SeatStatus() SeatStatus     { return v.seat }
func (v *services) SearchStatus() SearchStatus { return v.search }
func (v *services) LoadStatus() LoadStatus     { return v.load }
func (v *services) RunStatus() RunStatus       { return v.runs }

// Look brings the four statuses up to date, for the goroutine that calls it.
func (v *services) Look() {
	c := v.client
	c.lockCore()
	defer c.unlockCore()
	// A seat that failed is shown once as such, even if the party's is back already.
	if v.looked == nil || v.looked.failure.Reason == "" || v.seat.Failure != nil {
		v.looked = c.seat
	}
	*v = services{commands: v.commands, client: c, looked: v.looked}
	if s := v.looked; s != nil {
		v.seat, v.search = s.seatStatus(), s.searchStatus()
		v.load, v.runs = s.loadStatus(), s.runStatus()
	}
	v.seat.Connectable = c.options.Rooms != nil
}

func (v *services) Room() Lobby {
	c := v.client
	c.lockCore()
	defer c.unlockCore()
	if c.seat == nil || c.seat.released() || c.seat.phase() == PhaseOpening {
		return Lobby{}
	}
	// The setup may be newer than the last status.
	m := c.seat.member
	status := m.Lobby()
	status.Settings = m.Player.Setup.Settings
	if m.Host() != nil {
		status.Bots = m.Player.Setup.Bots
	}
	return c.seat.lobby(status)
}

func (v *services) SetLoadout(loadout []byte) {
	loadout = bytes.Clone(loadout)
	v.client.order(func(s *seat) {
		if err := checkSize("loadout", loadout, MaxLoadout); err != nil {
			s.fail(failure(ReasonBadInput, err))
		} else if !bytes.Equal(loadout, s.member.Player.Loadout) {
			s.member.SetLoadout(loadout)
		}
	})
}

func (v *services) Publish(note []byte) {
	if len(note) <= wire.MaxNote {
		note = bytes.Clone(note)
		v.client.order(asHost(func(h *member.Host) { h.Publish(note) }))
	}
}

func (v *services) Ask(note []byte) {
	if len(note) <= wire.MaxNote {
		note = bytes.Clone(note)
		v.client.order(func(s *seat) { s.member.Ask(note) })
	}
}

func (v *services) Receive() (from MemberID, note []byte) {
	c := v.client
	c.lockCore()
	defer c.unlockCore()
	if c.seat == nil {
		return 0, nil
	}
	return c.seat.member.Notes.Take()
}

func (v *services) Load() {
	v.client.order(func(s *seat) {
		if h := s.member.Host(); h != nil && h.Preload() {
			s.loadFailure = nil
		}
	})
}

func (v *services) Begin()  { v.client.order(asHost((*member.Host).Release)) }
func (v *services) Reopen() { v.client.order(asHost((*member.Host).Abort)) }

func (s *seat) seatStatus() SeatStatus {
	state, room, standing, r := s.server.State(), &s.server.Room, s.member.Standing(), s.member.Run()
	status := SeatStatus{
		Serial: uint64(s.id), Open: state != sigclient.Entering, Online: !s.offline(), Matched: s.party != nil,
		Self: s.server.Seat.Self, Host: room.Host, Term: Term(room.Term),
		InTouch: standing.InTouch, NoRematch: standing.NoRematch, Deserted: standing.Deserted,
	}
	status.Dedicated = room.Host != 0 && room.Members[0].Dedicated
	status.Alone = state == sigclient.Lost && s.server.Hosting() && r != nil && r.From != 0
	if s.has(rules.Rejoin) {
		hostAway := room.Host != 0 && room.Members[0].Away
		hostless := room.Host == 0 || !standing.InTouch && (r != nil || hostAway)
		status.Outage = state == sigclient.Reconnecting || state == sigclient.Connected && hostless
	}
	status.SitsOut, status.PartySize = s.member.Player.SitsOut, cmp.Or(s.party, s).players()
	status.Enough = s.players()+s.member.Player.Setup.Bots >= s.member.Player.MinPlayers()
	if s.failure.Reason != "" {
		status.Failure = &s.failure
	}
	return status
}

// players counts those in the room. This machine's may be news to the server.
func (s *seat) players() (players int) {
	for _, m := range s.server.Room.Members {
		if m.ID == s.server.Seat.Self {
			m.Couch = s.server.Player.Couch
		}
		if !m.Spectator {
			players += m.Players()
		}
	}
	return players
}

func (s *seat) searchStatus() SearchStatus {
	progress, active, ended := s.search.Status()
	status := SearchStatus{Active: active, Searching: Searching(progress)}
	if ended != nil {
		status.Ended = new(searchEnded(*ended))
	}
	return status
}

func (s *seat) loadStatus() LoadStatus {
	phase := s.phase()
	status := LoadStatus{Active: phase == PhaseLoading || phase == PhaseJoining, Failure: s.loadFailure}
	if !status.Active {
		return status
	}
	status.Own, status.Players = s.member.Player.Progress().Ready, s.loadingPlayers()
	if h := s.member.Host(); h != nil {
		status.Active, status.All = h.State() == lobby.Starting, h.Loaded()
	}
	return status
}

func (s *seat) runStatus() (status RunStatus) {
	if r := s.member.Run(); r != nil && r.Started() {
		status = RunStatus{Run: r.ID, From: r.From, Keys: r.Keys}
		if r.Phase() == run.Ended {
			owner{s}.Retiring(r)
		}
	}
	status.Last = s.ending
	if errors.Is(s.failure.Err, run.ErrStart) {
		status.Failure = &s.failure
	}
	return status
}
