package coop

import (
	"bytes"
	"errors"
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

const (
	// maxNotes bounds the unread notes of one sender.
	maxNotes = 16
	// linkingLimit is how long a pilot's load waits for members who have yet to link.
	linkingLimit = 8 * time.Second
)

// piloted is what a seat keeps for a pilot.
type piloted struct {
	notes        []note
	searchStatus SearchStatus
	loadFailure  *Failed
	// ending is of the last run that ended.
	ending Ending
}

type note struct {
	from MemberID
	data []byte
}

// steering is what a pilot has asked of a host.
type steering struct {
	note []byte
	// wanted says that a load is to begin, since wantedAt. Led says that the load under
	// way is the pilot's, and held that its plan must wait.
	wanted, led, held bool
	wantedAt          time.Duration
	// loaded says that only the hold is left to wait for.
	loaded bool
}

// keepNote makes room at the cost of the sender's own oldest.
func (s *seat) keepNote(from MemberID, data []byte) {
	s.notes = slices.DeleteFunc(s.notes, func(n note) bool { return s.member(n.from) == nil })
	oldest, count := 0, 0
	for i, n := range slices.Backward(s.notes) {
		if n.from == from {
			oldest, count = i, count+1
		}
	}
	// A pilot that comes later needs only the last word.
	if count >= maxNotes || count > 0 && s.client.pilot.Load() == nil {
		s.notes = slices.Delete(s.notes, oldest, oldest+1)
	}
	if len(data) > 0 {
		s.notes = append(s.notes, note{from, data})
	}
}

func (h *hostSide) publishNote(data []byte) {
	h.steering.note = data
	for _, p := range h.peers {
		h.repeatNote(p)
	}
}

func (h *hostSide) repeatNote(p *peer) {
	// A guest that is owed an ending hears where the room stands only after that.
	if p.linked && h.steering.note != nil && h.owedRun(p) == nil {
		p.send(lobby.Note{Data: h.steering.note})
	}
}

func (s *seat) setLoadout(loadout []byte) {
	if bytes.Equal(loadout, s.player.Loadout) || !s.fits("loadout", loadout, MaxLoadout) {
		return
	}
	s.player.Loadout = loadout
	hello := lobby.Hello{Fingerprint: s.game.Fingerprint, Loadout: loadout}
	switch side := s.side.(type) {
	case *hostSide:
		if side.lobby != nil {
			side.lobby.Link(s.self, hello)
		}
	case *guestSide:
		if side.greeted {
			side.host.send(lobby.Refit{Loadout: loadout})
		}
	}
}

// refit takes a linked guest's new loadout, if the app admits that. One who has a slot in a
// run is not put out of it: the next lobby's review asks about its loadout.
func (h *hostSide) refit(p *peer, loadout []byte) {
	if p.applying != nil {
		p.applying.hello.Loadout = loadout
	}
	hello, playing := p.hello, h.lobby == nil && h.hasSlot(p.id)
	if hello.Loadout = loadout; !p.linked || !playing && !h.approves(p, hello) {
		return
	}
	if p.hello = hello; h.lobby != nil {
		h.lobby.Link(p.id, hello)
	}
}

func (h *hostSide) wantLoad() {
	if h.reopen(); h.lobby != nil && !h.starting {
		h.steering = steering{note: h.steering.note, wanted: true, held: true, wantedAt: h.now}
		h.loadFailure = nil
	}
}

// startWanted waits until the guests have heard that the room is open, or they would
// take this load for the last one.
func (h *hostSide) startWanted() {
	if !h.steering.wanted || h.lobby == nil || h.reopening || h.changed || h.gathering || h.released {
		return
	}
	if slices.ContainsFunc(h.roster, func(m lobby.Member) bool { return m.Playing && !m.Away }) {
		h.steering.wantedAt = h.now // a start would put it out of the party
		return
	}
	awaited := slices.ContainsFunc(h.roster, func(m lobby.Member) bool {
		return m.ID != h.self && !m.Away && !h.linkedTo(m.ID)
	})
	if awaited && h.now-h.steering.wantedAt < linkingLimit {
		return
	}
	h.steering.wanted, h.steering.led = false, true
	if h.start(); !h.starting {
		h.failLoad(roomFailure(&signal.Error{Cause: signal.TooFewPlayers, Text: "too few players are left to start"}))
	}
}

// holds is asked once a load is done, and reports whether its plan must wait.
func (h *hostSide) holds() bool {
	h.steering.loaded = true
	return h.steering.led && h.steering.held
}

func (h *hostSide) abortLoad() {
	if h.steering = (steering{note: h.steering.note}); h.starting {
		h.lobby, h.starting = nil, false
	}
	h.reopen()
}

// failLoad fails the seat, unless a pilot will carry on from the lobby.
func (s *seat) failLoad(f Failed) {
	s.loadFailure = &f
	if h, ok := s.side.(*hostSide); ok && h.steering.led && h.lobby != nil {
		h.abortLoad()
	} else {
		s.fail(f)
	}
}

// noteSearch follows a search by its events.
func (s *seat) noteSearch(e Event) {
	switch e := e.(type) {
	case Searching:
		s.searchStatus = SearchStatus{Active: true, Searching: e}
	case SearchEnded:
		s.searchStatus = SearchStatus{Ended: &e}
	}
}

// noteEnding keeps a run's end, which a pilot may come for after a rematch.
func (s *seat) noteEnding() {
	if r := s.run; s.ended() && r.started && s.client.pilot.Load() != nil {
		s.ending = Ending{Run: r.id, From: r.ending.forkedFrom, Slot: r.local.Slot, Keys: r.keys, Steps: r.session.Step(), Event: r.ending.event, State: r.current.state}
	}
}

func (s *seat) seatStatus() SeatStatus {
	status := SeatStatus{
		Serial: uint64(s.id), Open: s.side != nil, Online: !s.offline, Matched: s.party != nil,
		Self: s.self, Host: s.hostID, Term: Term(s.term),
	}
	players := s.setup.Bots
	for _, m := range s.roster {
		if !m.Spectator {
			players++
		}
	}
	status.Enough = players >= s.game.MinPlayers
	switch side := s.side.(type) {
	case *hostSide:
		status.InTouch = side.recovery == nil && !side.standing && s.phase != PhaseJoining
		status.Alone = s.lost && s.run != nil && s.run.ending.forkedFrom != 0
	case *guestSide:
		status.InTouch = side.hears()
		silent := !side.host.linked || s.now-side.host.heardAt >= silenceLimit
		status.Deserted = s.phase == PhaseEnded && silent && s.run.ending.noRematch != ""
	}
	if s.run != nil {
		status.NoRematch = s.run.ending.noRematch
	}
	inRoom := s.side != nil && !s.offline && !s.lost
	if inRoom && s.has(rules.Rejoin) {
		status.Outage = !s.connected || s.hostID == 0 || s.run != nil && !status.InTouch
	}
	if s.failure.Reason != "" {
		status.Failure = &s.failure
	}
	return status
}

func (s *seat) loadStatus() LoadStatus {
	status := LoadStatus{Active: s.phase == PhaseLoading || s.phase == PhaseJoining, Failure: s.loadFailure}
	if !status.Active {
		return status
	}
	status.Own = s.ownProgress().Ready
	switch side := s.side.(type) {
	case *hostSide:
		status.Active, status.All = side.starting, side.starting && side.steering.loaded
		status.Players = s.loadingPlayers(side.told.Linked)
	case *guestSide:
		status.Players = s.loadingPlayers(side.status.Linked)
	}
	return status
}

func (s *seat) runStatus() (status RunStatus) {
	if s.phase == PhaseEnded {
		s.noteEnding()
	}
	if status.Last = s.ending; s.run != nil && s.run.started {
		status.Run, status.From = s.run.id, s.run.ending.forkedFrom
		status.Keys = s.run.keys
	}
	if errors.Is(s.failure.Err, errStart) {
		status.Failure = &s.failure
	}
	return status
}

func (s *seat) presentLobby() Lobby {
	switch side := s.side.(type) {
	case *hostSide:
		status := side.told
		if side.lobby == nil { // what it last told is from before the run
			status = lobby.Status{MaxPlayers: s.game.MaxPlayers, Linked: []lobby.Linked{{ID: s.self, Compatible: true}}}
			for _, p := range s.peers {
				if p.linked {
					status.Linked = append(status.Linked, lobby.Linked{ID: p.id, Compatible: p.hello.Fingerprint == s.game.Fingerprint})
				}
			}
		}
		status.Bots, status.Settings = s.setup.Bots, s.setup.Settings
		return s.lobbyOf(RoleHost, status)
	case *guestSide:
		status := side.status
		status.Settings = s.setup.Settings
		return s.lobbyOf(RoleGuest, status)
	}
	return Lobby{}
}
