package desync

import (
	"encoding/binary"
	"time"

	"github.com/coopkit/coopkit/internal/sim"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
)

// resultLimit is longer than any honest host takes, its own healing and the guest's included.
func (c *Check) resultLimit() time.Duration {
	return replyLimit + resimulationLimit + 2*resyncLimit + 3*(c.extraWork()+transferTime(c.size))
}

// guest answers the host's request, if it gets one, and acts on the result.
type guest struct {
	check *Check

	request      *request
	resimulation *resimulation
	reply        reply
	// found says that the reply names the first state that is not the trace's, which is saved.
	found bool
	saved []byte

	resync *resync
}

func (g *guest) limit(lockstep.Peer) int { return maxReply }

func (g *guest) receive(_ lockstep.Peer, m message) {
	switch {
	case g.check.published != nil:
	case m.Request != nil && g.request == nil:
		g.request, g.resimulation = m.Request, g.check.resimulate(m.Step)
		g.reply = reply{Earliest: m.Request.Unproven, Latest: m.Step}
	case m.Result != nil:
		g.hear(m.Result)
	}
}

func (g *guest) hear(r *result) {
	c := g.check
	g.resimulation = nil
	c.report, c.outcome = r.Report, min(r.Outcome, outcomeOver)
	c.report.Step = c.verdict.Step
	if Fatal(c.run.Session) != nil {
		c.outcome = outcomeOver
	}
	c.publish()
	if c.outcome == outcomeResync {
		g.resync = c.newResync(c.run.Host, r.Sound, nil)
	}
	g.conclude()
}

func (g *guest) tick() {
	c, host := g.check, g.check.run.Host
	switch {
	case !c.linked(host) || c.run.Driver.Silent(host) || c.age() >= c.resultLimit():
		c.Close("the host did not answer")
	case c.published != nil:
		g.conclude()
	case g.resimulation != nil && g.resimulation.advance(g.examine):
		g.sendReply()
	}
}

// examine holds one of this guest's states to the host's trace.
func (g *guest) examine(step rules.Step, state *sim.State) {
	asked, r := g.request, &g.reply
	if g.found || step < max(asked.From, asked.Unproven) || uint64(step-asked.From) >= uint64(len(asked.Trace)/8) {
		return
	}
	theirs := rules.Hash(binary.LittleEndian.Uint64(asked.Trace[8*int(step-asked.From):]))
	if theirs == g.check.run.Game.Funcs.Hash(state) {
		r.Earliest = min(step+1, r.Latest)
		return
	}
	g.found = true
	r.Latest, g.saved = step, g.check.save(state)
}

func (g *guest) sendReply() {
	c, r, saved := g.check, g.reply, g.saved
	if !g.resimulation.arrived {
		// What it saw on the way is not what happened the first time.
		r, saved = reply{Earliest: g.request.Unproven, Latest: c.report.Step, Unsteady: g.resimulation.unsteady}, nil
	}
	switch {
	case r.Latest == c.report.Step && c.own != nil:
		saved = c.own.State
	case saved == nil:
		r.Latest, saved = c.report.Step, g.resimulation.saved()
	}
	r.State, r.Platform = c.offer(toCompare, saved), c.run.Header.Platform
	if g.request.WantsSnapshot {
		r.Sound = c.offerSound(c.own, c.endedAt(c.report.Step), c.prior)
	}
	g.resimulation = nil
	c.send(c.run.Host, message{Reply: &r})
}

func (g *guest) conclude() {
	c := g.check
	if g.resync != nil {
		if !g.resync.advance() {
			return
		}
		g.resync.commit()
		if g.resync.state == resyncImpossible {
			c.outcome = outcomeRemoved
		}
	}
	c.send(c.run.Host, message{Ack: &ack{Removed: c.outcome == outcomeRemoved}})
	c.Close("")
}
