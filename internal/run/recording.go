package run

import (
	"io"
	"runtime"

	"github.com/coopkit/coopkit/internal/tape"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
)

// File is where a replay goes. None of its methods blocks.
type File interface {
	io.Writer
	// Fail is told, once, why the replay ends early. Close follows.
	Fail(err error)
	Close()
}

// recording writes a run's replay. Its methods do nothing if there is none.
type recording struct {
	run  *Run
	file File
	// writer is nil once the recording has failed.
	writer *tape.Writer
}

func (r *Run) header() replay.Header {
	spec := r.env.Spec
	return replay.Header{
		Game: spec.Name, Version: spec.Version, Content: r.Game.Content.Hash(), Settings: r.Settings,
		StepRate: spec.StepRate, HashInterval: spec.HashInterval, InputDelay: spec.InputDelay, Netcode: spec.Netcode.Shared(),
		Names: r.Names(), Slot: r.Local.Slot, Platform: runtime.GOOS + "/" + runtime.GOARCH + " " + runtime.Version(),
		Run: r.ID, Resumed: r.Resumed,
	}
}

func (c *recording) begin() {
	r := c.run
	if c.file != nil || r.left {
		return
	}
	c.file = r.env.Owner.Record()
	if c.file != nil {
		c.writer = tape.NewWriter(c.file, r.env.Spec.StepRate, r.header())
	}
}

// going reports whether the recording goes on.
func (c *recording) going() bool {
	if c.writer != nil && c.writer.Err() != nil {
		c.fail(c.writer.Err())
	}
	return c.writer != nil
}

func (c *recording) fail(err error) {
	c.writer = nil
	c.file.Fail(err)
}

func (c *recording) setup(plan lobby.Plan) {
	c.begin()
	if c.going() {
		c.writer.Setup(plan.Seed, plan.Settings, c.run.Game.Hashed(c.run.Session))
	}
}

// jump follows a state that did not come from the one before.
func (c *recording) jump() {
	c.begin()
	if c.going() {
		c.writeState(c.writer.Jump)
	}
}

func (c *recording) step(record []byte) {
	if c.going() {
		c.writer.Step(record)
	}
}

func (c *recording) hash(hash rules.Hash) {
	if !c.going() {
		return
	}
	c.writer.Hash(hash)
	if c.writer.WantsSeek() {
		c.writeState(c.writer.Seek)
	}
}

func (c *recording) writeState(write func(*lockstep.Snapshot)) {
	snapshot, err := c.run.Game.Snapshot(c.run.Session)
	if err != nil {
		c.fail(err)
		return
	}
	write(snapshot)
}

func (c *recording) report(report *replay.Report) {
	if report != nil && c.going() {
		c.writer.Report(report)
	}
}

func (c *recording) end() {
	if c.file == nil {
		return
	}
	if check := c.run.checker.check; check != nil {
		c.report(check.Unpublished("the player left"))
	}
	if c.going() {
		c.writer.End(c.run.Game.Over)
	}
	c.going() // the last write may have failed
	c.file.Close()
	c.file, c.writer = nil, nil
}
