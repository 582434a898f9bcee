package flow

import (
	"cmp"
	"time"

	"github.com/coopkit/coopkit/coop"
)

// machine is where a flow stands in the table. Only move changes its state.
type machine struct {
	*env
	seat    *seat
	matches *matches
	onMove  func()

	state State
	visit visit
	// fault is the latest, until the player sets out again.
	fault *Fault
	// answers is the event that is about to answer that.
	answers Event
	moves   int
}

// visit is one stay in a state. A transition starts the next.
type visit struct {
	since time.Duration
	// from is the state before, and by the event that led here.
	from State
	by   Event
	// deadline ends a countdown of that total, and announced is the last second of it that the screens were told.
	deadline, total time.Duration
	announced       int
	// outageEnd is when the last outage of this visit ended.
	outageEnd time.Duration
	// asked says that the state's search or load was asked for, and seen that it was under way.
	asked, seen bool
}

// longestTick is the most that one tick counts towards a wait for another player.
const longestTick = time.Second

// excuseSleep leaves the rest of a longer tick out. The program was suspended, and its
// client needs time to find out whom it can still reach.
func (v *visit) excuseSleep(tick time.Duration) { v.outageEnd += max(0, tick-longestTick) }

// move changes the state and announces it. It starts and ends nothing.
func (m *machine) move(e Event, to State) {
	movesRoom := m.state.has(hosted|recovery) && to.has(hosted) || e == EventDisband
	m.moveAs(movesRoom && m.seat.hosting(), e, to)
}

func (m *machine) moveAs(byHost bool, e Event, to State) {
	from := m.state
	m.moves++
	transition := Transition{From: from, To: to, Event: e, Reason: m.reason(e), Number: m.moves, ByHost: byHost}
	m.answers = ""
	m.state = to
	m.visit = visit{since: m.now, outageEnd: m.now, from: from, by: e}
	switch to {
	case StateMatchmaking, StateLoading:
		m.fault, m.matches.report = nil, nil
	case StatePreMatch:
		m.visit.deadline, m.visit.total = m.now+m.PreMatch, m.PreMatch
	case StatePostMatch:
		m.visit.deadline, m.visit.total = m.now+m.PostMatch, m.PostMatch
	}
	if e == EventRecover || e == EventPlay || e == EventParty {
		m.fault = nil
	}
	if from.has(final) {
		m.guard.takeCrash() // a panic during a fault is not a new fault
	}
	m.news.push(transition)
	m.matches.follow(to)
	m.onMove()
}

// fire follows an event if the table has it, and does what the new state needs done.
func (m *machine) fire(e Event) bool {
	to, ok := m.state.Next(e)
	if ok {
		m.move(e, to)
		m.arrive()
	}
	return ok
}

// walk moves through the states on the way to one that the client has reached already.
func (m *machine) walk(to State) bool {
	route, _ := Route(m.state, to)
	for _, e := range route {
		next, _ := m.state.Next(e)
		m.move(e, next)
	}
	return len(route) > 0
}

// retreat moves by the first of some events that is legal, or else as a seat that dropped.
func (m *machine) retreat(events ...Event) {
	for _, e := range append(events, EventDropped, EventMigrateFailed) {
		if to, ok := m.state.Next(e); ok {
			m.move(e, to)
			return
		}
	}
}

func (m *machine) leaveLobby() {
	if m.state.is(StateLobby, StateParty) {
		m.walk(StateMainMenu)
	}
}

// arrive gives the services the commands of the state just entered.
func (m *machine) arrive() {
	if m.Passive {
		return
	}
	if m.seat.Alone && m.state.has(needsRoom) {
		m.seat.giveUp() // it has no room to reopen
	}
	switch m.state {
	case StateMainMenu, StateFault, StateShutdown:
		m.seat.leave()
	case StateParty, StateLobby:
		m.arriveInLobby()
	case StateLive:
		if m.visit.by == EventGo && m.seat.hosting() {
			m.Services.Match.Begin()
		}
	}
}

func (m *machine) arriveInLobby() {
	switch s := m.seat; {
	case m.visit.from == StateMainMenu, m.visit.by == EventParty && s.wantsOnline():
		s.openRoom(m.Setup.Room.Offline)
	case s.Matched:
		s.giveUp()
	case s.hosting() && m.visit.from == StateMatchmaking:
		s.cancelSearch()
	case s.hosting():
		if m.visit.by == EventResumeLobby && m.Services.Matchmaking.SearchStatus().Active {
			s.cancelSearch() // the search has outlived the host before
		}
		m.Services.Loading.Reopen()
	}
}

// keepRoom makes a player who has no seat its own offline host, where a state needs a room.
func (m *machine) keepRoom() bool {
	seatless := !m.seat.held() && !m.seat.Matched // after a match's seat the party's comes back
	if !seatless || !m.state.has(needsRoom) || m.Passive {
		return false
	}
	m.seat.openRoom(true)
	return true
}

// watchRun keeps the match up with the client's runs, and reports whether anything changed.
func (m *machine) watchRun() bool {
	switch m.matches.track() {
	case runUnchanged:
		return false
	case runEntered:
		m.watchRun() // an adopted run may have ended already
	case runOvertaken:
		m.enterPostMatch()
		m.retreat()
	}
	return true
}

// enterPostMatch follows a match that has ended, without waiting for the host to say so.
func (m *machine) enterPostMatch() {
	switch {
	case !m.matches.over():
	case m.state == StateLive:
		m.move(EventFinished, StatePostMatch)
	case m.state == StateMigrating:
		m.move(EventResumePostMatch, StatePostMatch)
	}
}

// finish takes any ending before the seat goes, so that a finished match is not abandoned.
func (m *machine) finish() {
	m.watchRun()
	m.enterPostMatch()
}

// watchCrash turns a panic of the game's into a fault.
func (m *machine) watchCrash() bool {
	crash := m.guard.takeCrash()
	return crash != nil && !m.state.has(final) && m.fail(EventFail, FaultGame, crash.Message, crash)
}

// fail announces a fault, and fires the event that answers it.
func (m *machine) fail(e Event, kind FaultKind, detail string, failure *coop.Failed) bool {
	m.setFault(e, kind, detail, failure)
	defer func() { m.answers = "" }()
	return m.fire(e)
}

// setFault announces a fault that the event is about to answer.
func (m *machine) setFault(e Event, kind FaultKind, detail string, failure *coop.Failed) {
	m.fault = &Fault{Kind: kind, Headline: headlines[kind], Detail: detail, At: m.now, CanCarryOn: e != EventFail, Failure: failure}
	m.answers = e
	if kind == FaultNetwork && failure != nil {
		m.fault.Headline = cmp.Or(removalHeadlines[failure.Reason], m.fault.Headline)
	}
	m.news.push(*m.fault)
}
