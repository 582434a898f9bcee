package flow

import (
	"cmp"
	"time"

	"github.com/coopkit/coopkit/coop"
)

const (
	// timeoutMargin lets another's time-out come first: a playlist's, or the host's.
	timeoutMargin           = 5 * time.Second
	defaultPlaylistTimeout  = 2 * time.Minute
	defaultMigrationTimeout = 20 * time.Second
)

// director does each state's work: it starts the search or the load, and raises the event
// that the services or the clock call for. Its methods report whether they did anything.
type director struct {
	*env
	seat     *seat
	matches  *matches
	machine  *machine
	follower *follower
}

// decides reports whether no host's flow decides for this one.
func (d *director) decides() bool { return !d.seat.guest() || !d.follower.led() }

// acts reports whether this flow is the one to search, load and start.
func (d *director) acts() bool { return d.seat.hosting() && !d.Passive }

// deadline is when the state's time-out or countdown ends.
func (d *director) deadline() time.Duration {
	v := &d.machine.visit
	switch d.machine.state {
	case StateMatchmaking:
		playlist := defaultPlaylistTimeout
		if search := d.Setup.Search; search != nil {
			playlist = cmp.Or(search.Playlist.Timeout, playlist)
		}
		return v.since + cmp.Or(d.SearchTimeout, playlist+timeoutMargin)
	case StateLoading:
		if d.seat.guest() { // it outwaits its host, so that the room stays whole
			return v.outageEnd + d.LoadTimeout + timeoutMargin
		}
		return v.since + d.LoadTimeout
	case StateMigrating:
		if d.MigrationTimeout != 0 {
			return v.since + d.MigrationTimeout
		}
		return v.outageEnd + defaultMigrationTimeout
	}
	return v.deadline
}

// left is the time to the deadline. A difference stays right where a huge time-out overflows the sum.
func (d *director) left() time.Duration { return d.deadline() - d.now }

func (d *director) expired() bool { return d.left() <= 0 }

// catchUp follows a client that is further than the flow: one that was adopted, that the
// game drives itself, or whose host has no flow.
func (d *director) catchUp() bool {
	m := d.machine
	if !d.decides() || !d.seat.held() || m.state == StateMigrating {
		return false
	}
	search := d.Services.Matchmaking.SearchStatus()
	if search.Ended != nil {
		d.seat.cancelling = false
	}
	idle := m.state.is(StateParty, StateLobby, StateAfterAction)
	switch {
	case m.state != StateLive && d.matches.hasNewRun():
		return m.walk(StateLive)
	case m.state == StateAfterAction && !d.seat.returned && d.Services.Match.RunStatus().Run == 0:
		return m.fire(EventToLobby)
	case (idle || m.state == StateMatchmaking) && d.Services.Loading.LoadStatus().Active:
		m.walk(StateLoading)
	case idle && !d.seat.cancelling && search.Active:
		m.walk(StateMatchmaking)
	default:
		return false
	}
	m.visit.asked, m.visit.seen = true, true
	return true
}

func (d *director) decide() bool {
	switch d.machine.state {
	case StateMatchmaking:
		return d.search()
	case StateLoading:
		return d.load()
	case StatePreMatch:
		return d.countDown() && d.acts() && d.machine.fire(EventGo)
	case StateLive:
		return d.decides() && d.play()
	case StatePostMatch:
		return d.countDown() && d.decides() && d.machine.fire(EventReport)
	case StateMigrating:
		return d.migrate()
	}
	return false
}

// countDown announces each whole second, and reports whether none is left.
func (d *director) countDown() bool {
	m := d.machine
	if seconds := wholeSeconds(d.left()); seconds > 0 && seconds != m.visit.announced {
		m.visit.announced = seconds
		d.news.push(Countdown{State: m.state, Seconds: seconds, Total: max(seconds, wholeSeconds(m.visit.total)), Label: countdownLabels[m.state]})
	}
	return d.expired()
}

func (d *director) search() bool {
	m, status := d.machine, d.Services.Matchmaking.SearchStatus()
	inRoom := d.seat.held() && d.seat.Open
	switch {
	case status.Ended != nil && m.visit.asked:
		return d.endSearch(*status.Ended)
	case !d.decides():
	case d.expired():
		return m.fail(EventTimeout, FaultSearch, "the search took too long", nil)
	case m.visit.asked || d.Passive || !inRoom:
	case status.Active: // one that was cancelled has yet to end
	case d.seat.guest():
		return m.fire(EventCancel) // it asked on its way back to a party that it does not lead
	case d.seat.queues() && d.seat.wantsOnline():
		d.seat.openRoom(false)
		return true
	case d.seat.queues():
		return d.beginSearch()
	case d.seat.Enough:
		return m.fire(EventFound)
	default:
		return m.fail(EventUnfillable, FaultSearch, "the room needs more players", nil)
	}
	return false
}

func (d *director) beginSearch() bool {
	options := *d.Setup.Search
	options.Playlist.ManualStart = true // the match's host loads and counts down first
	d.machine.visit.asked = true
	if err := d.Services.Matchmaking.Search(options); err != nil {
		return d.machine.fail(EventUnfillable, FaultSearch, err.Error(), nil)
	}
	return true
}

func (d *director) endSearch(ended coop.SearchEnded) bool {
	e := EventDropped
	switch ended.Reason {
	case coop.SearchCancelled:
		return d.machine.fire(EventCancel)
	case coop.SearchTimeout:
		e = EventTimeout
	case coop.SearchUnfillable:
		e = EventUnfillable
	}
	return d.machine.fail(e, FaultSearch, ended.Message, nil)
}

func (d *director) load() bool {
	m, status := d.machine, d.Services.Loading.LoadStatus()
	m.visit.seen = m.visit.seen || status.Active
	switch {
	case d.acts() && !m.visit.asked && d.seat.InTouch:
		m.visit.asked = true
		d.Services.Loading.Load()
		return true
	case d.seat.hosting() && m.visit.asked && status.Failure != nil:
		return m.fail(EventLoadFailed, FaultLoad, detailOf(status.Failure), status.Failure)
	case d.acts() && status.All:
		return m.fire(EventLoaded)
	case d.decides() && m.visit.seen && !status.Active:
		return m.fire(EventAbort)
	case d.seat.guest() && d.seat.Outage:
		m.visit.outageEnd = d.now // the client has its own time-out for an outage
		return false
	case d.Passive || !d.expired():
		return false
	case d.seat.guest():
		d.seat.giveUp()
	}
	return m.fail(EventLoadFailed, FaultLoad, "the load took too long", nil)
}

func (d *director) play() bool {
	m, status := d.machine, d.Services.Match.RunStatus()
	begun := d.matches.current.run != 0
	switch {
	case d.matches.over():
		return m.fire(EventFinished)
	case !begun && status.Failure != nil:
		return m.fail(EventFail, FaultStart, detailOf(status.Failure), status.Failure)
	case !begun && d.now-m.visit.since >= d.LoadTimeout:
		return m.fail(EventFail, FaultStart, "the start took too long", nil)
	case begun && status.Run == 0:
		return m.fail(EventDropped, FaultMatch, "the room went on without this run", nil)
	}
	return false
}

func (d *director) migrate() bool {
	switch m, s := d.machine, d.seat; {
	case d.decides() && s.Host != 0 && s.InTouch:
		if s.hosting() && !s.Alone {
			d.news.push(Notice{"You are now the host."})
		}
		return m.fire(d.resumeEvent())
	case hostIsInMatch(d.Services.Lobby.Room(), s.Host):
		return m.fire(EventResumeLobby) // a party's host says nothing until it is back
	case s.Outage && d.MigrationTimeout == 0:
		m.visit.outageEnd = d.now
	case d.expired() && !d.Passive:
		s.giveUp()
		return m.fail(EventMigrateFailed, FaultMigration, "the wait for a new host took too long", nil)
	}
	return false
}

// resumeEvent is the table's, unless the run that the new host found says otherwise.
func (d *director) resumeEvent() Event {
	switch e := d.machine.visit.from.row().resume; {
	case running(d.Services.Match.RunStatus()):
		return EventResumeLive
	case e != EventResumeLive || d.matches.over():
		return e
	case d.matches.current.run == 0:
		return EventResumeLoading // the plan went down with the host
	}
	return EventResumeLobby
}

func detailOf(failure *coop.Failed) string { return cmp.Or(failure.Message, string(failure.Reason)) }
