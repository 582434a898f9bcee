package flow

import (
	"cmp"
	"time"

	"github.com/coopkit/coopkit/coop"
)

const (
	// searchGrace lets a playlist's own time-out come first.
	searchGrace           = 5 * time.Second
	defaultPlaylistLimit  = 2 * time.Minute
	defaultMigrationLimit = 20 * time.Second
)

// excuse starts the state's time-out afresh. For an outage the client has its own, the game's grace.
func (f *Flow) excuse() { f.stay.excused = f.now - f.stay.since }

// decides reports whether no other flow does it for this one.
func (f *Flow) decides() bool { return !f.guest() || !f.seat.led }

// acts reports whether the flow is to search, load and start.
func (f *Flow) acts() bool { return f.hosting() && !f.options.Passive }

func (f *Flow) waited(limit time.Duration) bool { return f.now-f.stay.since >= limit }

// catchUp follows a client that is further than the flow: one that was adopted, that the
// game drives itself, or whose host has no flow.
func (f *Flow) catchUp() bool {
	if !f.decides() || !f.seated() || f.state == StateMigrating {
		return false
	}
	search := f.services.Matchmaking.SearchStatus()
	f.seat.cancelling = f.seat.cancelling && search.Ended == nil
	idle := f.state == StateParty || f.state == StateLobby || f.state == StateAfterAction
	switch {
	case f.state != StateLive && f.hasNewRun():
		return f.walk(StateLive)
	case f.state == StateAfterAction && !f.seat.returned && f.services.Match.RunStatus().Run == 0:
		return f.fire(EventToLobby)
	case (idle || f.state == StateMatchmaking) && f.services.Loading.LoadStatus().Active:
		f.walk(StateLoading)
	case idle && !f.seat.cancelling && search.Active:
		f.walk(StateMatchmaking)
	default:
		return false
	}
	f.stay.asked, f.stay.seen = true, true
	return true
}

// decide raises the event that the services or the clock call for, if any.
func (f *Flow) decide() bool {
	switch f.state {
	case StateMatchmaking:
		return f.search()
	case StateLoading:
		return f.load()
	case StatePreMatch:
		return f.countDown() && f.acts() && f.fire(EventGo)
	case StateLive:
		return f.decides() && f.play()
	case StatePostMatch:
		return f.countDown() && f.decides() && f.fire(EventReport)
	case StateMigrating:
		return f.migrate()
	}
	return false
}

// fail tells of a failure and answers it.
func (f *Flow) fail(e Event, kind FaultKind, detail string, failure *coop.Failed) bool {
	f.complain(e, kind, detail, failure)
	return f.fire(e)
}

// countDown announces each whole second, and reports whether none is left.
func (f *Flow) countDown() bool {
	if seconds := f.secondsLeft(); seconds > 0 && seconds != f.stay.announced {
		f.stay.announced = seconds
		f.tell(Countdown{State: f.state, Seconds: seconds})
	}
	return f.now >= f.stay.deadline
}

func (f *Flow) secondsLeft() int {
	return int((f.stay.deadline - f.now + time.Second - 1) / time.Second)
}

// queues reports whether a search is among strangers.
func (f *Flow) queues() bool {
	setup := f.options.Setup
	return setup.Search != nil && !setup.Room.Offline && f.seat.Connectable && !f.lacks(ServiceMatchmaking)
}

func (f *Flow) searchLimit() time.Duration {
	limit := defaultPlaylistLimit
	if search := f.options.Setup.Search; search != nil {
		limit = cmp.Or(search.Playlist.Timeout, limit)
	}
	return cmp.Or(f.options.SearchTimeout, limit+searchGrace)
}

func (f *Flow) search() bool {
	status := f.services.Matchmaking.SearchStatus()
	switch ended := status.Ended; {
	case ended != nil && f.stay.asked:
		return f.endSearch(*ended)
	case !f.decides():
	case f.waited(f.searchLimit()):
		return f.fail(EventTimeout, FaultSearch, "the search took too long", nil)
	case f.stay.asked || f.options.Passive || !f.seated() || !f.seat.Open:
	case status.Active: // one that was cancelled has yet to end
	case f.guest():
		return f.fire(EventCancel) // it asked on its way back to a party that it does not lead
	case f.queues() && f.wantsOnline():
		f.openRoom(false)
		return true
	case f.queues():
		return f.beginSearch()
	case f.seat.Enough:
		return f.fire(EventFound)
	default:
		return f.fail(EventUnfillable, FaultSearch, "the room needs more players", nil)
	}
	return false
}

func (f *Flow) beginSearch() bool {
	options := *f.options.Setup.Search
	options.Playlist.ManualStart = true // the match's host loads and counts down first
	f.stay.asked = true
	if err := f.services.Matchmaking.Search(options); err != nil {
		return f.fail(EventUnfillable, FaultSearch, err.Error(), nil)
	}
	return true
}

func (f *Flow) cancelSearch() {
	f.seat.cancelling = f.queues() || f.services.Matchmaking.SearchStatus().Active
	f.services.Matchmaking.CancelSearch()
}

func (f *Flow) endSearch(ended coop.SearchEnded) bool {
	e := EventDropped
	switch ended.Reason {
	case coop.SearchCancelled:
		return f.fire(EventCancel)
	case coop.SearchTimeout:
		e = EventTimeout
	case coop.SearchUnfillable:
		e = EventUnfillable
	}
	return f.fail(e, FaultSearch, ended.Message, nil)
}

func (f *Flow) load() bool {
	status := f.services.Loading.LoadStatus()
	f.stay.seen = f.stay.seen || status.Active
	switch {
	case f.acts() && !f.stay.asked && f.seat.InTouch:
		f.stay.asked = true
		f.services.Loading.Load()
		return true
	case f.hosting() && f.stay.asked && status.Failure != nil:
		return f.fail(EventLoadFailed, FaultLoad, detailOf(status.Failure), status.Failure)
	case f.acts() && status.All:
		return f.fire(EventLoaded)
	case f.decides() && f.stay.seen && !status.Active:
		return f.fire(EventAbort)
	case f.guest() && f.seat.Outage:
		f.excuse()
		return false
	case f.options.Passive || !f.waited(f.loadLimit()):
		return false
	case f.guest():
		f.giveUpSeat()
	}
	return f.fail(EventLoadFailed, FaultLoad, "the load took too long", nil)
}

// loadLimit gives a guest longer, so that its host's word comes first and the room stays whole.
func (f *Flow) loadLimit() time.Duration {
	if f.guest() {
		return f.stay.excused + f.options.LoadTimeout + searchGrace
	}
	return f.options.LoadTimeout
}

func (f *Flow) play() bool {
	m, status := f.match, f.services.Match.RunStatus()
	switch {
	case m.over:
		return f.fire(EventFinished)
	case m.run == 0 && status.Failure != nil:
		return f.fail(EventFail, FaultStart, detailOf(status.Failure), status.Failure)
	case m.run == 0 && f.waited(f.options.LoadTimeout):
		return f.fail(EventFail, FaultStart, "the start took too long", nil)
	case m.run != 0 && status.Run == 0:
		return f.fail(EventDropped, FaultMatch, "the room went on without this run", nil)
	}
	return false
}

func (f *Flow) migrate() bool {
	switch {
	case f.decides() && f.seat.Host != 0 && f.seat.InTouch:
		if f.hosting() && !f.seat.Alone {
			f.tell(Notice{"You are now the host."})
		}
		return f.fire(f.resumption())
	case hostIsInMatch(f.services.Lobby.Room(), f.seat.Host):
		return f.fire(EventResumeLobby) // a party's host says nothing until it is back
	case f.seat.Outage && f.options.MigrationTimeout == 0:
		f.excuse()
	case f.waited(f.migrationLimit()) && !f.options.Passive:
		f.giveUpSeat()
		return f.fail(EventMigrateFailed, FaultMigration, "the wait for a new host took too long", nil)
	}
	return false
}

func (f *Flow) migrationLimit() time.Duration {
	return cmp.Or(f.options.MigrationTimeout, f.stay.excused+defaultMigrationLimit)
}

// resumption is the table's, unless the run that the new host found says otherwise.
func (f *Flow) resumption() Event {
	e, status := f.stay.from.row().resume, f.services.Match.RunStatus()
	switch m := f.match; {
	case running(status):
		return EventResumeLive
	case e != EventResumeLive || m.over:
		return e
	case m.run == 0:
		return EventResumeLoading // the plan went down with the host
	}
	return EventResumeLobby
}
