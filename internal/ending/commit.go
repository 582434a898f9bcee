// Package ending gives each run id at most one result, and keeps that for the players who
// were away as it came.
//
// Under migration the last step is not enough, since another host may be playing on from an
// earlier one. An ending is committed once the server has recorded it, which it does only for the
// present host, or once every member who could become host has it too. An ending that can
// have neither becomes that of another run id.
package ending

import (
	"cmp"
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/clock"
	"github.com/coopkit/coopkit/internal/run"
	"github.com/coopkit/coopkit/internal/sigclient"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/signal"
)

// AskInterval is how often a host asks the server to record an ending.
const AskInterval = time.Second

// Commit decides when one run's ending is safe to report.
type Commit struct {
	run    *run.Run
	server *sigclient.Client
	clock  *clock.Clock

	// askAt is when the host next asks the server.
	askAt time.Duration
	// quitters have said goodbye for good, though the server may not know.
	quitters []signal.MemberID
	// unheard may have ended the run on a server that has since forgotten it.
	unheard   []signal.MemberID
	doubtedAt time.Duration
	// fork is the ending's id, once that cannot be the run's own.
	fork lobby.RunID
}

// NewCommit begins with the run.
func NewCommit(r *run.Run, server *sigclient.Client, c *clock.Clock) Commit {
	return Commit{run: r, server: server, clock: c}
}

// HasRival reports whether the room has another member whom the server might name host.
func HasRival(server *sigclient.Client) bool {
	return slices.ContainsFunc(server.Room.Members, func(m signal.Member) bool { return isRival(server, m) })
}

func isRival(server *sigclient.Client, m signal.Member) bool {
	return m.ID != server.Seat.Self && !m.Spectator
}

// Overruled reports whether the run has ended with steps that this peer does not have.
func (c *Commit) Overruled() bool {
	recorded := c.server.Room.Ending
	return !c.run.Committed() && c.run.CoveredBy(recorded) && !c.run.Has(recorded)
}

// NewTerm has a new host ask at once. Its steps may be others by then, and so must a fork's id.
func (c *Commit) NewTerm() { c.askAt, c.fork = 0, 0 }

// NoteQuit takes a player's last goodbye.
func (c *Commit) NoteQuit(id signal.MemberID) { c.quitters = append(c.quitters, id) }

// Doubt follows a [sigclient.Restored]. The run may have ended in a record that this peer never had.
func (c *Commit) Doubt() {
	c.doubtedAt = c.clock.Now
	for _, m := range c.server.Room.Members {
		if isRival(c.server, m) && !slices.Contains(c.unheard, m.ID) {
			c.unheard = append(c.unheard, m.ID)
		}
	}
}

// Doubtful reports whether any such doubt is left.
func (c *Commit) Doubtful() bool { return len(c.unheard) > 0 }

// DoubtedAt is when the last doubt began.
func (c *Commit) DoubtedAt() time.Duration { return c.doubtedAt }

// Trust ends the doubt about whoever is known to be in this run still.
func (c *Commit) Trust(heard func(signal.MemberID) bool) {
	c.unheard = slices.DeleteFunc(c.unheard, heard)
}

// Decide is for the host of a run that is pending and not overruled. It returns the id under which
// to commit the ending, if that has become safe. Meanwhile it asks the server.
func (c *Commit) Decide(newID func() lobby.RunID) (id lobby.RunID, safe bool) {
	if !c.Doubtful() && !slices.ContainsFunc(c.server.Room.Members, c.couldOverrule) {
		return c.id(), true
	}
	over := c.run.Session.Status().Phase == lockstep.Over
	givesUp := over && c.hopeless()
	mustFork := givesUp || over && c.forgotten()
	if mustFork && c.fork == 0 {
		c.fork = newID()
	}
	if givesUp {
		return c.fork, true
	}
	// The server records a fork too, since this host may be deposed and not know it yet.
	mayAsk := !c.Doubtful() || c.fork != 0
	if mayAsk && c.server.Connected() && c.clock.Now >= c.askAt {
		c.ask()
	}
	return 0, false
}

func (c *Commit) id() lobby.RunID { return cmp.Or(c.fork, c.run.ID) }

// couldOverrule reports whether the server might name a member host that lacks the last step.
func (c *Commit) couldOverrule(m signal.Member) bool {
	return isRival(c.server, m) && !slices.Contains(c.quitters, m.ID) && !c.run.Agreed(m.ID)
}

func (c *Commit) ask() {
	c.askAt = c.clock.Now + AskInterval
	ending := c.run.Ending()
	ending.ID = uint64(c.id())
	c.server.Send(ending)
	endedAt, _ := c.run.LastStep()
	if c.clock.Since(max(endedAt, c.server.Outage.HeardAt)) >= clock.SuspectAfter {
		c.server.Suspect()
	}
}

// forgotten reports whether it is no use to wait for those who could end the doubt.
func (c *Commit) forgotten() bool {
	return c.Doubtful() && c.server.Connected() && c.clock.Since(c.doubtedAt) >= clock.ReturnLimit
}

// hopeless reports whether it is no use to wait for the server's word.
func (c *Commit) hopeless() bool {
	endedAt, _ := c.run.LastStep()
	waitedOut := c.server.GraceOver(0) || c.clock.Since(endedAt) >= c.server.OutageLimit()
	return c.server.Lost() || waitedOut
}
