package flow

import (
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
)

// match is one that the player has entered, until its report.
type match struct {
	since time.Duration
	// run is zero until the match has begun.
	run    coop.RunID
	report Report
	over   bool
}

// endsWith reports whether an ending is that of the match's run, or of the run that it became.
func (m *match) endsWith(e coop.Ending) bool {
	return m.run != 0 && (e.Run == m.run || e.From == m.run)
}

// running reports whether the player is in a run that has yet to end.
func running(status coop.RunStatus) bool { return status.Run != 0 && status.Run != status.Last.Run }

// account opens and closes the player's match, as the state just entered has it.
func (f *Flow) account() {
	switch m := f.match; {
	case f.state == StateMigrating:
	case f.state == StateLive:
		f.enterMatch()
	case m == nil:
	case f.state == StatePostMatch:
	case m.run == 0 && (f.state == StateLoading || f.state == StateFault):
		f.match = nil // it never began, and may yet
	default:
		f.closeMatch()
	}
}

func (f *Flow) enterMatch() {
	if f.match == nil {
		f.match, f.seat.returned = &match{since: f.now}, false
		r := &f.match.report
		r.Mode, r.Map = f.describe(f.services.Lobby.Room())
	}
}

func (f *Flow) award() {
	m := f.match
	if m.run == f.awarded || m.report.Slot == rules.NoSlot {
		return
	}
	f.awarded = m.run
	f.guard(func() { m.report.Earnings = f.services.Progression.Award(m.report.Result) })
}

func (f *Flow) closeMatch() {
	m := f.match
	if m.report.Abandoned = !m.over; m.report.Abandoned {
		m.report.Run, m.report.Played = m.run, f.now-m.since
	}
	if f.options.Replay != nil && m.run != 0 {
		f.guard(func() { m.report.Replay = f.options.Replay() })
	}
	f.match, f.report = nil, &m.report
	f.tell(m.report)
}

// watchRun ties the player's match to its run, and notes the end of that.
func (f *Flow) watchRun() bool {
	m, status := f.match, f.services.Match.RunStatus()
	if s, last := &f.seat, status.Last; last.Run != s.lastEnded {
		entered := last.Run == s.lastRun || last.From != 0 && last.From == s.lastRun
		s.lastEnded, s.missed = last.Run, last.Run != 0 && !entered
	}
	if m != nil && m.run != 0 && m.run == status.Run {
		m.report.Keys = status.Keys // a match that is abandoned has no ending to give them
	}
	switch {
	case m == nil:
		return false
	case m.run == 0 && f.newRun() != 0:
		m.run = f.newRun()
		f.seat.lastRun, f.seat.missed = m.run, false
		f.watchRun() // an adopted run may have ended already
	case m.run != 0 && !m.over && status.From == m.run:
		m.run, f.seat.lastRun = status.Run, status.Run // the same match, gone on alone
		f.watchRun()
	case !m.over && m.endsWith(status.Last):
		m.report.Ending, m.report.Played, m.over = status.Last, f.now-m.since, true
		m.run, f.seat.lastRun = status.Last.Run, status.Last.Run
		f.award() // at once, since the host's word on what follows may be long in coming
	case m.run != 0 && status.Run != 0 && status.Run != m.run:
		// The room has played on to another run while this player was away.
		f.enterPostMatch()
		f.retreat()
	default:
		return false
	}
	return true
}

// newRun returns the oldest run of the client's that the flow has not entered, or zero. A player
// who comes back for an ending may be past that run before the flow has seen it.
func (f *Flow) newRun() coop.RunID {
	if f.seat.missed {
		return f.seat.lastEnded
	}
	if run := f.services.Match.RunStatus().Run; run != f.seat.lastRun {
		return run
	}
	return 0
}

func (f *Flow) hasNewRun() bool { return f.newRun() != 0 }

// enterPostMatch follows a match that has ended, without the host's word.
func (f *Flow) enterPostMatch() {
	switch {
	case f.match == nil || !f.match.over:
	case f.state == StateLive:
		f.move(EventFinished, StatePostMatch)
	case f.state == StateMigrating:
		f.move(EventResumePostMatch, StatePostMatch)
	}
}
