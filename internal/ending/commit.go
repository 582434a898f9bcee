// Package ending gives each run id at most one result, and keeps that for the players who
// were away as it came.
//
// Under migration the last step is not enough, since another host may be playing on from an
// earlier one. An ending is committed once the server has recorded it, which it does only for the
// present host, or once every member who could become host has it too. An ending that can
// have neither becomes that of another run id.
package ending

import (
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/clock"
	"github.com/coopkit/coopkit/internal/run"
	"github.com/coopkit/coopkit/internal/sigclient"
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
}

// Decision is what a host does with a pending ending.
type Decision uint8

const (
	// Wait leaves it pending.
	Wait Decision = iota
	// Safe commits it.
	Safe
	// Fork commits it under a new run id.
	Fork
)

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

// NewTerm has a new host ask at once.
func (c *Commit) NewTerm() { c.askAt = 0 }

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

// Decide is for the host of a run that is pending and not overruled. Meanwhile it asks the server.
func (c *Commit) Decide() Decision {
	switch {
	case !c.Doubtful() && !slices.ContainsFunc(c.server.Room.Members, c.couldOverrule):
		return Safe
	case c.run.Session.Status().Phase == lockstep.Over && c.hopeless():
		return Fork
	case !c.Doubtful() && c.server.Connected() && c.clock.Now >= c.askAt:
		c.ask()
	}
	return Wait
}

// couldOverrule reports whether the server might name a member host that lacks the last step.
func (c *Commit) couldOverrule(m signal.Member) bool {
	return isRival(c.server, m) && !slices.Contains(c.quitters, m.ID) && !c.run.Agreed(m.ID)
}

func (c *Commit) ask() {
	c.askAt = c.clock.Now + AskInterval
	c.server.Send(c.run.Ending())
	endedAt, _ := c.run.LastStep()
	if c.clock.Since(max(endedAt, c.server.Outage.HeardAt)) >= clock.SuspectAfter {
		c.server.Suspect()
	}
}

// hopeless reports whether it is no use to wait for the server's word.
func (c *Commit) hopeless() bool {
	endedAt, _ := c.run.LastStep()
	forgotten := c.Doubtful() && c.server.Connected() && c.clock.Since(c.doubtedAt) >= clock.ReturnLimit
	waitedOut := c.server.GraceOver(0) || c.clock.Since(endedAt) >= c.server.OutageLimit()
	return c.server.Lost() || forgotten || waitedOut
}
