package run

import (
	"slices"
	"time"

	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// end holds a run's last step until its ending is committed.
type end struct {
	// events are the last step's, from the one that ended the run. The app has them once it is committed.
	events    []Event
	event     rules.Event
	at        time.Duration
	links     []Link
	committed bool
}

// reachEnd follows the run's last step.
func (r *Run) reachEnd(step rules.Step) {
	r.end.links = slices.Collect(r.presentLinks)
	r.end.at, r.end.event = r.env.Clock.Now, r.end.events[0].Event
	if !r.Started() && r.Holds(r.env.Player.Self) {
		r.start(step) // it came back too late to play
	}
	if !r.env.Spec.Netcode.Has(rules.Migration) {
		r.Commit(r.ID) // no other host can end it in another way
	}
}

// Pending reports whether the run has had its last step, and may yet be overruled.
func (r *Run) Pending() bool { return r.Game.Over && !r.end.committed }

// Committed reports whether the run has its one result.
func (r *Run) Committed() bool { return r.end.committed }

// LastStep returns when the run had that, and the event that ended it.
func (r *Run) LastStep() (at time.Duration, event rules.Event) { return r.end.at, r.end.event }

// Commit makes a pending ending the result of a run id, and tells the app.
func (r *Run) Commit(id lobby.RunID) {
	r.rename(id)
	r.end.committed = true
	// A migration may undo a newcomer's entry. If it was told of the start, it is told of the end.
	if r.Started() {
		for _, e := range r.end.events {
			r.show(e)
		}
	}
	r.end.events = nil
}

// Fork has the run go on as another, in a term of this peer's own.
func (r *Run) Fork(id lobby.RunID, term lockstep.Term) {
	r.rename(id)
	r.told.term = term // that is no migration
}

func (r *Run) rename(id lobby.RunID) {
	if id == r.ID {
		return
	}
	r.ID, r.From = id, r.ID
	if r.Started() {
		r.env.Owner.Started(r, r.Session.Status().Step)
	}
}

// Ending describes the run as far as this peer has its steps, in the room's present term.
func (r *Run) Ending() signal.Ending {
	return signal.Ending{Run: uint32(r.Serial), ID: uint64(r.ID), Digest: r.digest(), Term: r.env.Player.Roster.Term}
}

// Has reports whether this peer's steps are those of an ending.
func (r *Run) Has(e signal.Ending) bool { return r.Is(e) && e.Digest == r.digest() }

// Is reports whether an ending is of this run.
func (r *Run) Is(e signal.Ending) bool { return e.Run == uint32(r.Serial) }

// CoveredBy reports whether an ending is of this run or a later one.
func (r *Run) CoveredBy(e signal.Ending) bool { return e.Covers(uint32(r.Serial)) }

func (r *Run) digest() uint64 { return r.Session.Position().Digest }
