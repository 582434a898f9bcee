package run

import (
	"github.com/coopkit/coopkit/internal/desync"
	"github.com/coopkit/coopkit/internal/peerlink"
	"github.com/coopkit/coopkit/internal/wire"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
)

// checker opens a desync check on each verdict, and is its [desync.Driver].
type checker struct {
	run *Run
	// check is nil unless one is open.
	check *desync.Check
}

func (c *checker) tick() {
	c.noteVerdict()
	if c.check != nil && !c.run.left {
		c.check.Tick(c.run.stepper.steps)
		c.collect()
	}
}

func (c *checker) noteVerdict() {
	if verdict := c.run.Session.Checks().Verdict(); verdict != nil {
		c.close("another desync followed")
		c.open(verdict)
	} else if own := desync.Fatal(c.run.Session); own != nil && c.check == nil && !c.run.left {
		c.open(own)
		c.close("the host did not answer")
	}
}

func (c *checker) open(verdict *lockstep.DesyncError) {
	r := c.run
	c.check = desync.Open(desync.Run{
		Game: r.Game, Session: r.Session, Clock: r.env.Clock, Header: r.header(), Self: r.env.Player.Self, Host: r.host, Driver: c,
	}, verdict)
}

func (c *checker) close(note string) {
	if c.check != nil {
		c.check.Close(note)
		c.collect()
	}
}

// collect lets go of a check that has closed, and of the seat if that is its outcome.
func (c *checker) collect() {
	closed, err := c.check.Closed()
	if closed {
		c.check = nil
	}
	if err != nil {
		c.run.env.Owner.Fail(err)
	}
}

func (c *checker) abandon() {
	if c.check != nil {
		c.check.Abandon()
	}
}

func (c *checker) addStep(record []byte) {
	if c.check != nil {
		c.check.AddStep(record)
	}
}

// ReceiveDesync takes a chunk of a message about a desync. It keeps only those that are awaited.
func (r *Run) ReceiveDesync(from *peerlink.Peer, chunk wire.Chunk) {
	c := &r.checker
	c.noteVerdict() // it may have come in this same tick
	if c.check == nil {
		from.Desync = peerlink.Download{}
		return
	}
	data, whole, err := from.Desync.Add(chunk, c.check.Limit(from.ID))
	if whole || err != nil {
		from.Desync = peerlink.Download{}
	}
	if whole {
		c.check.Receive(from.ID, data)
		c.collect()
	}
}

func (c *checker) Peers() (linked []lockstep.Peer) {
	for _, p := range c.run.env.Links.Peers() {
		if p.Linked() {
			linked = append(linked, p.ID)
		}
	}
	return linked
}

func (c *checker) Silent(peer lockstep.Peer) bool {
	return c.run.env.Links.Peer(peer).Silence() >= lockstep.SilenceLimit
}

func (c *checker) Send(to lockstep.Peer, data []byte) {
	if p := c.run.env.Links.Peer(to); p != nil {
		p.SendDesync(data)
	}
}

func (c *checker) Remove(peer lockstep.Peer) {
	r := c.run
	r.Remove(peer, rules.Desynced)
	r.Send()
	r.departures = append(r.departures, Departure{peer, rules.Desynced})
}

func (c *checker) Reported(report *desync.Report, goesOn bool) {
	c.run.recording.report(&report.Report)
	if goesOn && c.run.Started() {
		c.run.env.Owner.Desynced(report)
	}
}

func (c *checker) Resynced(checkpoints []lockstep.Checkpoint, ended rules.Event) {
	r := c.run
	if ended != nil {
		r.end.event = ended
	}
	for _, point := range checkpoints {
		r.stepper.noteHash(point)
	}
	r.replacedState(r.Session.Status().Step)
}

func (c *checker) Warn(err error) { c.run.env.Owner.Warn(err) }
