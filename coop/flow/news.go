package flow

import (
	"reflect"
	"slices"
	"time"

	"github.com/coopkit/coopkit/coop"
)

// News is what a flow tells the screens: a [Transition], [Snapshot], [Countdown],
// [Search], [LoadProgress], [Fault], [Report] or [Notice]. Any text in it may be another
// player's: show it as plain text.
//
// Unread snapshots and progress coalesce. Past 1,024 unread items the oldest is dropped, and
// reports last.
type News interface{ news() }

// Transition is a change of state. A [Snapshot] follows it.
type Transition struct {
	From, To State
	// Event is empty if a guest adopted a state to which none leads from its own.
	Event Event
	// Reason says why, in English. After a [Fault] it is that one's detail.
	Reason string
	// Number counts this flow's transitions, from 1.
	Number int
	// ByHost says that the host has decided it for the whole room, whether that is this player or another.
	ByHost bool
}

// Countdown announces each whole second that is left of preMatch or postMatch.
type Countdown struct {
	State   State
	Seconds int
	// Total is the whole countdown in seconds, and Label what it leads to, in English.
	Total int
	Label string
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

// Report sums up a match. Each match that the player entered has exactly one, just after the
// [Transition] out of it.
type Report struct {
	// Result has only Run and Keys of its Ending if the match was abandoned.
	Result
	// Abandoned says that the player quit, or was cut off for longer than the grace, and so earned
	// nothing.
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

// feed is the news that the screens have yet to read.
type feed struct{ unread []News }

// coalesces reports whether later news of the same type makes this stale.
func coalesces(n News) bool {
	switch n.(type) {
	case Snapshot, Search, LoadProgress:
		return true
	}
	return false
}

// push queues news. A full queue loses its oldest, and its reports last.
func (q *feed) push(n News) {
	for i := len(q.unread) - 1; i >= 0 && coalesces(q.unread[i]); i-- {
		if reflect.TypeOf(q.unread[i]) == reflect.TypeOf(n) {
			q.unread = slices.Delete(q.unread, i, i+1)
		}
	}
	if len(q.unread) >= maxNews {
		i := max(0, slices.IndexFunc(q.unread, func(n News) bool { _, kept := n.(Report); return !kept }))
		q.unread = slices.Delete(q.unread, i, i+1)
	}
	q.unread = append(q.unread, n)
}

// pop returns nil if all has been read.
func (q *feed) pop() News {
	if len(q.unread) == 0 {
		return nil
	}
	n := q.unread[0]
	q.unread[0], q.unread = nil, q.unread[1:]
	return n
}

var countdownLabels = map[State]string{StatePreMatch: "Starting in", StatePostMatch: "Report in"}

var headlines = map[FaultKind]string{
	FaultNetwork:   "The connection failed",
	FaultSearch:    "No match was found",
	FaultLoad:      "The match did not load",
	FaultStart:     "The match could not start",
	FaultMatch:     "The match broke off",
	FaultMigration: "No new host took over",
	FaultGame:      "Something went wrong",
}

// removalHeadlines are for a seat that the host ended, where the network is not to blame.
var removalHeadlines = map[coop.Reason]string{
	coop.ReasonRemoved: "You were removed from the room",
	coop.ReasonLeftOut: "You have no place in the match",
}
