package flow

import (
	"errors"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/signal"
)

// watchSeat reacts to a seat that is new, has failed or has lost its host.
func (f *Flow) watchSeat() bool {
	was, is := f.seat.SeatStatus, f.env.Services.Lobby.SeatStatus()
	if is.Serial != was.Serial || is.Matched != was.Matched {
		f.changeSeat(is)
		return true
	}
	f.seat.SeatStatus = is
	sameHost := is.Term == was.Term && is.Host == was.Host
	switch {
	case !f.seat.held():
		return false
	case is.Failure != nil:
		f.loseSeat(is.Failure)
	case is.Deserted:
		f.leaveDeserted()
	case is.Alone || !was.Open || sameHost:
		return false
	case is.Matched && f.machine.state == StateAfterAction:
		f.leaveDeserted() // strangers who go home are no reason to take the report away
	default:
		f.follower.dropPending()
		if is.Dedicated {
			f.follower.reset() // the guest who stood in had a flow, and this host may have none
		}
		f.authority.republish()
		if !is.SitsOut { // it waits for no host in particular
			f.machine.fire(EventHostLost)
		}
	}
	return true
}

// changeSeat follows a seat that the game, or a search, has taken or left.
func (f *Flow) changeSeat(is coop.SeatStatus) {
	was, m := *f.seat, f.machine
	f.seat.replace(is)
	switch {
	case is.Serial == 0:
		if was.held() {
			m.retreat(EventAbandon, EventAbort, EventCancel, EventLeave, EventBack, EventToMenu)
			m.leaveLobby()
		}
	case is.Matched:
		f.seat.partySeq = was.seq
		m.walk(StateLoading)
		m.visit.asked, m.visit.seen = false, false // any load so far was the party's own
	case was.Matched && is.Open:
		f.seat.rejoinParty()
		if was.held() {
			m.retreat(EventAbandon, EventAbort)
		}
	default:
		m.retreat(EventAbandon, EventAbort, EventCancel)
		m.walk(StateLobby)
	}
}

// leaveDeserted lets go of a room that has nothing more to offer after its match.
func (f *Flow) leaveDeserted() {
	f.machine.finish()
	text := "The host has left."
	if why := f.seat.NoRematch; why != "" {
		text = "There can be no rematch: " + why + "."
	}
	f.env.news.push(Notice{text})
	f.seat.giveUp()
	f.machine.retreat()
}

// loseSeat answers a seat that has failed.
func (f *Flow) loseSeat(failure *coop.Failed) {
	f.seat.gone = true
	f.machine.finish()
	kind, e := f.classify(failure)
	if f.machine.fail(e, kind, failure.Message, failure) {
		return
	}
	neverJoined := !f.seat.Open && !f.seat.own
	if neverJoined || f.env.Passive {
		f.machine.leaveLobby()
	} else {
		f.pushSnapshot() // the state stays, and gets an offline room
	}
}

// classify returns the kind of a seat's failure, and the event that answers it.
func (f *Flow) classify(failure *coop.Failed) (FaultKind, Event) {
	load := f.env.Services.Loading.LoadStatus().Failure
	ofLoad := load != nil && errors.Is(failure.Err, load.Err)
	ofGame := failure.Reason == coop.ReasonContent || failure.Reason == coop.ReasonBug || failure.Reason == coop.ReasonBadInput
	cutOff := failure.Reason == coop.ReasonRemoved || failure.Cause == signal.Unreachable
	switch state := f.machine.state; {
	case f.env.Services.Match.RunStatus().Failure != nil:
		return FaultStart, EventFail
	case ofLoad && state == StateLoading:
		return FaultLoad, EventLoadFailed
	case ofLoad && state == StateMigrating:
		return FaultLoad, EventMigrateFailed
	case ofLoad:
		return FaultLoad, EventDropped
	case ofGame || !f.seat.Online:
		return FaultGame, EventFail
	case state == StateMigrating && cutOff:
		return FaultNetwork, EventMigrateFailed // a new host may well have taken over
	case state == StateMigrating:
		return FaultMigration, EventMigrateFailed
	case failure.Reason == coop.ReasonDesync:
		return FaultMatch, EventDropped
	}
	return FaultNetwork, EventDropped
}
