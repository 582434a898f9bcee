package flow

import (
	"cmp"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
)

// matches ties the player's matches to the client's runs. It gives each match one report,
// and pays for each run once.
type matches struct {
	*env
	seat *seat

	// current is nil unless a report is owed.
	current *match
	// report is the latest, until the next search or load.
	report *Report
	// awarded is the last run that was paid. A seat that is taken back is shown its ending again.
	awarded coop.RunID

	// Of this seat's runs, lastEntered is the last that became a match and lastEnded the last
	// that ended. missed is lastEnded if that has yet to become a match, and otherwise zero.
	lastEntered, lastEnded, missed coop.RunID
}

// match is one that the player has entered, until its report.
type match struct {
	since time.Duration
	// run is zero until the match has begun.
	run coop.RunID
	// report gets its Ending when the run ends.
	report Report
}

// running reports whether the player is in a run that has yet to end.
func running(status coop.RunStatus) bool { return status.Run != 0 && status.Run != status.Last.Run }

// continues reports whether an ending is that of a run, or of the run that it became.
func continues(e coop.Ending, run coop.RunID) bool {
	return run != 0 && (e.Run == run || e.From == run)
}

// reset starts on a new seat's runs.
func (ms *matches) reset() {
	ms.lastEntered, ms.missed = 0, 0
	ms.lastEnded = ms.Services.Match.RunStatus().Last.Run
}

func (ms *matches) playing() bool { return ms.current != nil }

// over reports whether the current match has been played to its end.
func (ms *matches) over() bool { return ms.playing() && ms.current.report.Run != 0 }

// newRun returns the oldest run of the client's that has not become a match, or zero. A player
// who comes back for an ending may be past that run before the flow has seen it.
func (ms *matches) newRun() coop.RunID {
	run := ms.Services.Match.RunStatus().Run
	if run == ms.lastEntered {
		run = 0
	}
	return cmp.Or(ms.missed, run)
}

func (ms *matches) hasNewRun() bool { return ms.newRun() != 0 }

// follow opens or closes the match, as the state just entered requires.
func (ms *matches) follow(state State) {
	switch m := ms.current; {
	case m == nil && state == StateLive:
		ms.current, ms.seat.returned = &match{since: ms.now}, false
		report := &ms.current.report
		report.Mode, report.Map = ms.seat.describe(ms.Services.Lobby.Room())
	case m == nil, state.is(StateLive, StatePostMatch, StateMigrating):
	case m.run == 0 && state.is(StateLoading, StateFault):
		ms.current = nil // it never began, and may yet
	default:
		ms.close()
	}
}

func (ms *matches) close() {
	m := ms.current
	if !ms.over() {
		m.report.Abandoned = true
		m.report.Run, m.report.Played = m.run, ms.now-m.since
	}
	if ms.Replay != nil && m.run != 0 {
		ms.guard.call(func() { m.report.Replay = ms.Replay() })
	}
	ms.current, ms.report = nil, &m.report
	ms.news.push(m.report)
}

// runChange is what has become of the current match's run.
type runChange uint8

const (
	runUnchanged runChange = iota
	runEntered
	runEnded
	// runOvertaken says that the room has played on to another run while this player was away.
	runOvertaken
)

// track takes in one change of the client's runs.
func (ms *matches) track() runChange {
	m, status := ms.current, ms.Services.Match.RunStatus()
	if last := status.Last; last.Run != ms.lastEnded {
		ms.lastEnded, ms.missed = last.Run, last.Run
		if continues(last, ms.lastEntered) {
			ms.missed = 0
		}
	}
	if m == nil {
		if status.Run == 0 && !continues(status.Last, ms.lastEntered) {
			ms.lastEntered = 0 // the room has lost that run, and a later host may find it again
		}
		return runUnchanged
	}
	if m.run == 0 {
		if !ms.hasNewRun() {
			return runUnchanged
		}
		ms.enter(ms.newRun())
		ms.missed = 0
		return runEntered
	}
	if m.run == status.Run {
		m.report.Keys = status.Keys // a match that is abandoned has no ending to give them
	}
	switch {
	case !ms.over() && status.From == m.run:
		ms.enter(status.Run) // the same match, gone on alone
		return runEntered
	case !ms.over() && continues(status.Last, m.run):
		ms.end(status.Last)
		return runEnded
	case status.Run != 0 && status.Run != m.run:
		return runOvertaken
	}
	return runUnchanged
}

func (ms *matches) enter(run coop.RunID) {
	ms.current.run, ms.lastEntered = run, run
	ms.Setup.Room.Resume = nil // a room that the flow opens later must not undo what has been played since
}

// end pays at once, since the host may take long to say what follows.
func (ms *matches) end(ending coop.Ending) {
	ms.enter(ending.Run)
	report := &ms.current.report
	report.Ending, report.Played = ending, ms.now-ms.current.since
	if ending.Run != ms.awarded && ending.Slot != rules.NoSlot {
		ms.awarded = ending.Run
		ms.guard.call(func() { report.Earnings = ms.Services.Progression.Award(report.Result) })
	}
}
