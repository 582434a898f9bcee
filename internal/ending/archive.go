package ending

import (
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/run"
	"github.com/coopkit/coopkit/internal/sigclient"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/signal"
)

// Archive holds the runs that the room has moved on from, for the players who were away as they
// ended. Every peer keeps them, since any may be the host when such a player is back.
type Archive struct {
	// runs are in the order in which they ended.
	runs []*archived
}

type archived struct {
	run *run.Run
	// absent had slots, and have not been seen since.
	absent []signal.MemberID
	until  time.Duration
}

// Add keeps a committed run while one of its absent has a seat. The latest is also kept until
// some time, for a guest that has its last step but never heard that it was committed.
func (a *Archive) Add(r *run.Run, absent []signal.MemberID, until time.Duration) {
	a.runs = append(a.runs, &archived{r, absent, until})
}

// Prune forgets the runs that nobody can come back for.
func (a *Archive) Prune(server *sigclient.Client, now time.Duration) {
	if len(a.runs) == 0 {
		return
	}
	latest := a.runs[len(a.runs)-1]
	a.runs = slices.DeleteFunc(a.runs, func(r *archived) bool {
		r.absent = slices.DeleteFunc(r.absent, func(id signal.MemberID) bool { return server.Member(id) == nil })
		return len(r.absent) == 0 && (r != latest || now >= r.until)
	})
}

// NotePresent says that a member is back in the lobby.
func (a *Archive) NotePresent(id signal.MemberID) {
	for _, r := range a.runs {
		r.absent = slices.DeleteFunc(r.absent, func(absent signal.MemberID) bool { return absent == id })
	}
}

// Owes reports whether a member has yet to come back for an ending.
func (a *Archive) Owes(id signal.MemberID) bool {
	return slices.ContainsFunc(a.runs, func(r *archived) bool { return slices.Contains(r.absent, id) })
}

// Missed returns the latest run if a player has yet to come back for its ending, or else nil.
func (a *Archive) Missed() *run.Run {
	if len(a.runs) == 0 {
		return nil
	}
	if latest := a.runs[len(a.runs)-1]; len(latest.absent) > 0 {
		return latest.run
	}
	return nil
}

// Played reports whether a member has a slot in any of the runs.
func (a *Archive) Played(id signal.MemberID) bool {
	return slices.ContainsFunc(a.runs, func(r *archived) bool { return r.run.Holds(id) })
}

// Owed returns the oldest run whose ending a guest has a share in and lacks, or nil. Playing
// says that the guest has a slot in the present run.
func (a *Archive) Owed(id signal.MemberID, hello lobby.Hello, playing bool) *run.Run {
	for _, r := range a.runs {
		stillInIt := hello.Position.Run == r.run.Serial
		missedIt := slices.Contains(r.absent, id) && !playing
		lacksIt := (stillInIt || missedIt) && !r.run.CoveredBy(hello.Finished)
		if r.run.Holds(id) && lacksIt {
			return r.run
		}
	}
	return nil
}
