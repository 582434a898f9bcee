package flow

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/signal"
)

// seat is what a flow forgets when the player's seat changes.
type seat struct {
	coop.SeatStatus
	// own says that the flow opened the room, and gone that it has let go of the seat.
	own, gone bool
	// returned says that the seat is the party's, and the last match was played elsewhere.
	returned bool
	// cancelling says that a search which the flow has left may have yet to end.
	cancelling bool
	// lastRun is the last run that the flow has entered.
	lastRun coop.RunID
	// lastEnded is the client's last ending. Missed says that the flow has yet to enter that run.
	lastEnded coop.RunID
	missed    bool
	authority
}

func (f *Flow) seated() bool  { return f.seat.Serial != 0 && !f.seat.gone }
func (f *Flow) hosting() bool { return f.seated() && f.seat.Open && f.seat.Self == f.seat.Host }
func (f *Flow) guest() bool   { return f.seated() && !f.hosting() && (f.seat.Open || !f.seat.own) }

// wantsOnline reports whether the player has an offline room, and could have better.
func (f *Flow) wantsOnline() bool {
	return !f.seat.Online && f.seat.Connectable && !f.options.Setup.Room.Offline
}

func (f *Flow) openRoom(offline bool) {
	room := f.options.Setup.Room
	room.Offline, room.Loadout = offline, f.takeLoadout(room.Loadout)
	f.services.Lobby.Host(room)
	f.services.Lobby.SetBots(f.options.Setup.Bots)
	f.refresh()
	f.seat = seat{SeatStatus: f.services.Lobby.SeatStatus(), own: true}
}

func (f *Flow) takeLoadout(fallback []byte) []byte {
	if f.loadout = fallback; f.services.Loadout != nil {
		f.guard(func() { f.loadout = bytes.Clone(f.services.Loadout.Loadout()) })
	}
	return f.loadout
}

// refit passes on a loadout that has changed since the seat was taken.
func (f *Flow) refit() {
	if had := f.loadout; !bytes.Equal(had, f.takeLoadout(had)) && f.seated() && !f.options.Passive {
		f.services.Lobby.SetLoadout(f.loadout)
	}
}

func (f *Flow) needsRoom() bool {
	return slices.Contains([]State{StateParty, StateLobby, StateMatchmaking, StateLoading}, f.state)
}

// keepRoom makes a player who has no seat its own offline host, where a state needs one.
func (f *Flow) keepRoom() bool {
	if !f.needsRoom() || f.seated() || f.seat.Matched || f.options.Passive {
		return false
	}
	f.openRoom(true)
	return true
}

// giveUpSeat leaves the room, and keeps the party if the room is a match's.
func (f *Flow) giveUpSeat() {
	switch s := &f.seat; {
	case !f.seated() || s.Failure != nil || f.options.Passive:
	case s.Matched:
		f.services.Matchmaking.ReturnToParty()
	default:
		f.services.Lobby.Leave()
	}
	f.seat.gone = true
}

func (f *Flow) watchSeat() bool {
	was, is := f.seat.SeatStatus, f.services.Lobby.SeatStatus()
	if is.Serial != was.Serial || is.Matched != was.Matched {
		f.changeSeat(is)
		return true
	}
	f.seat.SeatStatus = is
	switch {
	case !f.seated():
		return false
	case is.Failure != nil:
		f.loseSeat(is.Failure)
	case is.Deserted:
		f.desert()
	case is.Alone || !was.Open || is.Term == was.Term && is.Host == was.Host:
		return false
	case is.Matched && f.state == StateAfterAction:
		f.desert() // strangers who go home are no reason to take the report away
	default:
		f.seat.pending, f.seat.published = nil, false
		f.fire(EventHostLost)
	}
	return true
}

// changeSeat follows a seat that the game, or a search, has taken or left.
func (f *Flow) changeSeat(is coop.SeatStatus) {
	was, had := f.seat, f.seated()
	f.seat = seat{SeatStatus: is, lastEnded: f.services.Match.RunStatus().Last.Run}
	switch {
	case is.Serial == 0:
		if had {
			f.retreat(EventAbandon, EventAbort, EventCancel, EventLeave, EventBack, EventToMenu)
			f.leaveLobby()
		}
	case is.Matched:
		f.partySeq = was.seq
		f.walk(StateLoading)
		f.stay.asked, f.stay.seen = false, false // any load so far was the party's own
	case was.Matched && is.Open:
		f.seat.returned, f.seat.seq = true, f.partySeq
		f.refitParty()
		if had {
			f.retreat(EventAbandon, EventAbort)
		}
	default:
		f.retreat(EventAbandon, EventAbort, EventCancel)
		f.walk(StateLobby)
	}
}

// refitParty tells the party's seat of a loadout that changed while it was set aside.
func (f *Flow) refitParty() {
	if f.services.Loadout != nil && !f.options.Passive {
		f.services.Lobby.SetLoadout(f.loadout)
	}
}

// retreat announces the first of some events that is legal, or else that the seat dropped.
func (f *Flow) retreat(events ...Event) {
	for _, e := range append(events, EventDropped, EventMigrateFailed) {
		if to, ok := f.state.Next(e); ok {
			f.move(e, to)
			return
		}
	}
}

func (f *Flow) leaveLobby() {
	if f.state == StateLobby || f.state == StateParty {
		f.walk(StateMainMenu)
	}
}

// desert lets go of a room that has nothing more to offer after its match.
func (f *Flow) desert() {
	f.finish()
	text := "The host has left."
	if why := f.seat.NoRematch; why != "" {
		text = "There can be no rematch: " + why + "."
	}
	f.tell(Notice{text})
	f.giveUpSeat()
	f.retreat()
}

// finish enters postMatch if the run has ended, for a player who cannot wait for its host's word.
func (f *Flow) finish() {
	f.watchRun()
	f.enterPostMatch()
}

// loseSeat answers a seat that has failed.
func (f *Flow) loseSeat(failure *coop.Failed) {
	f.seat.gone = true
	f.finish()
	kind, e := f.classify(failure)
	f.complain(e, kind, failure.Message, failure)
	switch {
	case f.fire(e):
	case f.options.Passive || !f.seat.Open && !f.seat.own:
		f.leaveLobby() // it never got in, or is not to open a room of its own
	default:
		f.tellSnapshot()
	}
}

func (f *Flow) classify(failure *coop.Failed) (FaultKind, Event) {
	load := f.services.Loading.LoadStatus().Failure
	switch reason := failure.Reason; {
	case f.services.Match.RunStatus().Failure != nil:
		return FaultStart, EventFail
	case load != nil && errors.Is(failure.Err, load.Err):
		if f.state == StateLoading {
			return FaultLoad, EventLoadFailed
		}
		return FaultLoad, f.dropEvent()
	case reason == coop.ReasonContent || reason == coop.ReasonBug || reason == coop.ReasonBadInput || !f.seat.Online:
		return FaultGame, EventFail
	case f.state == StateMigrating && (reason == coop.ReasonRemoved || failure.Cause == signal.Unreachable):
		return FaultNetwork, EventMigrateFailed // a new host may well have taken over
	case f.state == StateMigrating:
		return FaultMigration, EventMigrateFailed
	case reason == coop.ReasonDesync:
		return FaultMatch, EventDropped
	}
	return FaultNetwork, EventDropped
}

func (f *Flow) dropEvent() Event {
	if f.state == StateMigrating {
		return EventMigrateFailed
	}
	return EventDropped
}

// describe names the room's mode and map.
func (f *Flow) describe(room coop.Lobby) (mode, mapName string) {
	if f.options.Describe != nil && room.Role != "" {
		f.guard(func() { mode, mapName = f.options.Describe(room.Settings) })
	}
	return mode, mapName
}

func detailOf(failure *coop.Failed) string { return cmp.Or(failure.Message, string(failure.Reason)) }
