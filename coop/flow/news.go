package flow

import (
	"cmp"
	"slices"
	"time"

	"github.com/coopkit/coopkit/coop"
)

// News is what a flow tells the screens: a [Transition], [Snapshot], [Countdown],
// [Search], [LoadProgress], [Fault], [Report] or [Notice]. Any text in it may be another
// player's: show it as plain text.
type News interface{ news() }

// Transition is a change of state. A [Snapshot] follows it.
type Transition struct {
	From, To State
	// Event is empty if a guest adopted a state to which none leads from its own.
	Event Event
}

// Countdown announces each whole second that is left of preMatch or postMatch.
type Countdown struct {
	State   State
	Seconds int
}

// Search is the progress of a search among strangers.
type Search coop.Searching

// LoadProgress is everybody's progress with a load, on each change.
type LoadProgress coop.Loading

// Fault is a failure, whether or not it leads to [StateFault].
type Fault struct {
	Kind FaultKind
	// Headline and Detail are in English.
	Headline, Detail string
	// At is the time since the flow was made.
	At time.Duration
	// CanCarryOn is false if the flow is now in [StateFault].
	CanCarryOn bool
	// Failure is the client's own account, if it failed.
	Failure *coop.Failed
}

// FaultKind is the part of the journey that failed.
type FaultKind string

// The kinds of fault.
const (
	FaultNetwork   FaultKind = "network"
	FaultSearch    FaultKind = "search"
	FaultLoad      FaultKind = "load"
	FaultStart     FaultKind = "start"
	FaultMatch     FaultKind = "match"
	FaultMigration FaultKind = "migration"
	// FaultGame is the game's own: its content, a panic, or a call of [Flow.Fail].
	FaultGame FaultKind = "game"
)

// Report sums up a match. Each that the player entered has exactly one.
type Report struct {
	// Result has only Run and Keys of its Ending if the match was abandoned.
	Result
	// Abandoned says that the player quit or was cut off, and so earned nothing.
	Abandoned bool
	Played    time.Duration
	Earnings
	// Replay is what [Options.Replay] gave.
	Replay string
}

// Notice is a line for the player about something that is no failure.
type Notice struct {
	Text string
}

func (Transition) news()   {}
func (Snapshot) news()     {}
func (Countdown) news()    {}
func (Search) news()       {}
func (LoadProgress) news() {}
func (Fault) news()        {}
func (Report) news()       {}
func (Notice) news()       {}

// maxNews is the most that waits to be read.
const maxNews = 1024

// gauge tells apart the kinds of news that a later one makes stale, and is zero for the rest.
func gauge(n News) int {
	switch n.(type) {
	case Snapshot:
		return 1
	case Search:
		return 2
	case LoadProgress:
		return 3
	}
	return 0
}

// tell queues news. A full queue loses its oldest, and its reports last.
func (f *Flow) tell(n News) {
	for i := len(f.unread) - 1; i >= 0 && gauge(f.unread[i]) != 0; i-- {
		if gauge(f.unread[i]) == gauge(n) {
			f.unread = slices.Delete(f.unread, i, i+1)
		}
	}
	if len(f.unread) >= maxNews {
		i := max(0, slices.IndexFunc(f.unread, func(n News) bool { _, kept := n.(Report); return !kept }))
		f.unread = slices.Delete(f.unread, i, i+1)
	}
	f.unread = append(f.unread, n)
}

func (f *Flow) nextNews() News {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.unread) == 0 {
		return nil
	}
	n := f.unread[0]
	f.unread[0], f.unread = nil, f.unread[1:]
	return n
}

var headlines = map[FaultKind]string{
	FaultNetwork:   "The connection failed",
	FaultSearch:    "No match was found",
	FaultLoad:      "The match did not load",
	FaultStart:     "The match could not start",
	FaultMatch:     "The match broke off",
	FaultMigration: "No new host took over",
	FaultGame:      "Something went wrong",
}

// A seat that the host ended has a network that works.
var dismissals = map[coop.Reason]string{
	coop.ReasonRemoved: "You were removed from the room",
	coop.ReasonLeftOut: "You have no place in the match",
}

// complain tells of a failure that the event is about to answer.
func (f *Flow) complain(e Event, kind FaultKind, detail string, failure *coop.Failed) {
	f.fault = &Fault{Kind: kind, Headline: headlines[kind], Detail: detail, At: f.now, CanCarryOn: e != EventFail, Failure: failure}
	if kind == FaultNetwork && failure != nil {
		f.fault.Headline = cmp.Or(dismissals[failure.Reason], f.fault.Headline)
	}
	f.tell(*f.fault)
}
