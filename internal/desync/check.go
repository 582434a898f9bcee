// Package desync explains a desync, and heals it, as a pure machine.
//
// Package lockstep's vote says who is odd, and at which hash. A [Check] then finds the first
// step and the fields that differ: the host resimulates the suspect steps and sends their
// hashes, and a guest of each other hash replies with its first state that is not among them.
// The host gives everybody the report. Under healing each odd peer takes a sound snapshot, and
// resimulates from there to the present.
//
// Of a large state only the blocks travel that its receiver's own state of that step lacks.
package desync

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"github.com/coopkit/coopkit/internal/clock"
	"github.com/coopkit/coopkit/internal/sim"
	"github.com/coopkit/coopkit/internal/tape"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
)

// Run is what a check works on.
type Run struct {
	Game    *sim.Game
	Session *lockstep.Session
	Clock   *clock.Clock
	// Header is that of a replay of the run.
	Header     replay.Header
	Self, Host lockstep.Peer
	Driver     Driver
}

// Driver carries a check's messages, and acts on what it finds.
type Driver interface {
	// Peers returns those that are linked.
	Peers() []lockstep.Peer
	// Silent reports whether a linked peer has said nothing for too long.
	Silent(peer lockstep.Peer) bool
	// Send sends a message reliably, in place of any that is still on its way.
	Send(to lockstep.Peer, data []byte)
	// Remove takes a guest that cannot be kept in sync out of the run.
	Remove(peer lockstep.Peer)

	// Reported comes once. GoesOn says that the run does, for this peer.
	Reported(report *Report, goesOn bool)
	// Resynced says that the game has a sound state, with these checkpoints. Ended is the
	// event by which that state has ended the run, if it has.
	Resynced(checkpoints []lockstep.Checkpoint, ended rules.Event)
	// Warn is told of an error that the check goes on from.
	Warn(err error)
}

// Report explains states that differ, as coop.Desync describes it.
type Report struct {
	replay.Report
	File []byte
}

// Error is a desync that this peer cannot go on from.
type Error struct {
	Report *Report
	Err    error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Check looks into one verdict.
type Check struct {
	run      Run
	role     role
	verdict  *lockstep.DesyncError
	openedAt time.Duration
	state    state
	outcome  outcome

	// file is a replay up to the verdict's step, which the report is added to.
	file   bytes.Buffer
	writer *tape.Writer
	report replay.Report
	// published is nil until the report is final.
	published *Report

	// own is this peer's run at the verdict's step, if that is kept, and prior the hash before it.
	own   *lockstep.Snapshot
	prior rules.Hash
	// since holds the run's steps from sinceStep on.
	since     sim.Records
	sinceStep rules.Step
	// size is that of a saved state, by which the time limits grow.
	size    int
	offered [toResync + 1]offered
	fetch   fetch
	// unsaved says that the game's Save has failed.
	unsaved bool
	// pace is the number of steps that the run took in the last tick.
	pace rules.Step
}

type state uint8

const (
	checking state = iota
	// abandoned closes on its next tick, since the host has changed.
	abandoned
	closed
)

// role is what the host and a guest do differently.
type role interface {
	limit(from lockstep.Peer) int
	receive(from lockstep.Peer, m message)
	tick()
}

// Open begins a check. It takes what it needs of the game's history, which the run goes on reusing.
func Open(run Run, verdict *lockstep.DesyncError) *Check {
	c := &Check{run: run, verdict: verdict, state: checking, openedAt: run.Clock.Now}
	c.report = replay.Report{Step: verdict.Step, Earliest: verdict.Earliest, Latest: verdict.Step}
	for _, h := range verdict.Hashes {
		claim := replay.Claim{Slot: h.Slot, Hash: h.Hash, Odd: h.Odd}
		if int(h.Slot) < len(run.Header.Names) {
			claim.Name = run.Header.Names[h.Slot]
		}
		c.report.Claims = append(c.report.Claims, claim)
	}
	c.writer = tape.NewWriter(&c.file, run.Header.StepRate, run.Header)
	c.writer.Hurried = true
	c.preserve(run.Game.History.From(verdict.Earliest))
	if run.Self == run.Host {
		c.role = newHost(c)
	} else {
		c.role = &guest{check: c}
	}
	return c
}

func (c *Check) preserve(marks []*sim.Mark) {
	step, last := marks[0].Step, c.report.Step
	first := c.restorable(marks[0])
	c.writer.Jump(first)
	c.sinceStep, c.size = step, len(first.State)
	for i, m := range marks {
		if i > 0 && m.Step <= last {
			c.writer.Hash(m.Checkpoint.Hash)
		}
		if m.Step == last && !m.Stateless {
			c.own, c.prior = c.restorable(m), m.Prior.Hash
			if i > 0 {
				c.writer.Seek(c.own)
			}
		}
		c.since = append(c.since, m.Steps...)
		for steps := m.Steps; len(steps) > 0 && step < last; step++ {
			c.writer.Step(steps.Take())
		}
	}
	c.writer.Flush()
}

func (c *Check) restorable(m *sim.Mark) *lockstep.Snapshot {
	snapshot, err := c.run.Game.Restorable(m)
	c.noteUnsaved(err)
	return snapshot
}

// save returns nil if the game cannot. The report is worth having all the same.
func (c *Check) save(state *sim.State) []byte {
	saved, err := c.run.Game.Funcs.Save(state)
	if err != nil {
		c.noteUnsaved(err)
		return nil
	}
	return append([]byte{}, saved...)
}

func (c *Check) noteUnsaved(err error) {
	if err != nil {
		c.unsaved = true
		c.run.Driver.Warn(fmt.Errorf("saving the state: %w", err))
	}
}

// AddStep takes the record of each step that the run simulates meanwhile.
func (c *Check) AddStep(record []byte) { c.since.Add(record) }

// Limit returns the size of the largest message that a peer has reason to send.
func (c *Check) Limit(from lockstep.Peer) int {
	if c.fetch.awaits(from) {
		return maxMessage
	}
	return c.role.limit(from)
}

// Receive takes a message. One that is unreadable, or of another desync, is ignored.
func (c *Check) Receive(from lockstep.Peer, data []byte) {
	switch m, err := decode(data); {
	case err != nil || m.Step != c.report.Step:
	case m.Want != nil:
		c.serve(from, m.Want)
	case m.Blocks != nil && c.fetch.awaits(from):
		c.fetch.fill(m.Blocks)
	default:
		c.role.receive(from, m)
	}
}

// Tick follows the session's, in which the run took so many steps.
func (c *Check) Tick(steps rules.Step) {
	c.pace = steps
	if c.state == abandoned {
		c.Close("the host changed")
	} else {
		c.role.tick()
	}
}

// Abandon says that the host has changed.
func (c *Check) Abandon() { c.state = abandoned }

// Unpublished returns the report so far, with a note, or nil if the driver has had it.
func (c *Check) Unpublished(note string) *replay.Report {
	if c.published != nil {
		return nil
	}
	c.report.Note = note
	return &c.report
}

// Close ends the check. The note is for a report that is not yet published.
func (c *Check) Close(note string) {
	if Fatal(c.run.Session) != nil {
		c.outcome = outcomeOver
	}
	if c.Unpublished(note) != nil {
		c.publish()
	}
	c.state = closed
}

// Closed reports whether the check is over, and returns an [*Error] if the run is too.
func (c *Check) Closed() (bool, error) {
	if c.state != closed || c.outcome < outcomeRemoved {
		return c.state == closed, nil
	}
	var err error = c.verdict
	if compared := c.report.Comparison; compared != nil && len(compared.Fields) > 0 {
		err = fmt.Errorf("%w; at step %d, %v", err, c.report.Latest, compared.Fields[0])
	}
	if c.outcome == outcomeRemoved {
		err = fmt.Errorf("this player could not be kept in sync: %w", err)
	}
	return true, &Error{c.published, err}
}

// Fatal returns the desync that has ended a session, if one has.
func Fatal(session *lockstep.Session) *lockstep.DesyncError {
	verdict, _ := errors.AsType[*lockstep.DesyncError](session.Status().Err)
	return verdict
}

// publish closes the file on the report as it stands.
func (c *Check) publish() {
	c.writer.Report(&c.report)
	c.writer.End(c.endedAt(c.report.Step))
	c.published = &Report{Report: c.report, File: c.file.Bytes()}
	c.run.Driver.Reported(c.published, c.outcome < outcomeRemoved)
}

func (c *Check) step() rules.Step { return c.run.Session.Status().Step }

func (c *Check) endedAt(step rules.Step) bool { return c.run.Game.Over && c.step() == step }

func (c *Check) has(netcode rules.Netcode) bool { return c.run.Header.Netcode.Has(netcode) }

func (c *Check) age() time.Duration { return c.run.Clock.Since(c.openedAt) }

// extraWork is how much longer a resimulation may take for the size of the state, which it hashes on each step.
func (c *Check) extraWork() time.Duration { return time.Duration(c.size>>20) * time.Second / 2 }
