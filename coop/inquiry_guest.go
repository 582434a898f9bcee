package coop

import (
	"encoding/binary"

	"github.com/coopkit/coopkit/rules"
)

// findingsLimit is longer than any honest host takes, its own healing included.
const findingsLimit = evidenceLimit + retraceLimit + 2*cureLimit

// guestInquiry answers the host's question, if it is asked one, and acts on the
// findings.
type guestInquiry struct {
	*inquiry
	host *peer

	question *question
	evidence evidence
	// found says that the evidence holds the first state that is not the trace's.
	found bool
}

func (g *guestInquiry) limit(*peer) int { return maxParcel }

func (g *guestInquiry) receive(_ *peer, m parcel) {
	switch {
	case g.desync != nil:
	case m.Question != nil && g.question == nil:
		g.question, g.retrace = m.Question, g.newRetrace(m.Step)
		g.evidence = evidence{Earliest: m.Question.Unproven, Latest: m.Step}
	case m.Findings != nil:
		g.hear(m.Findings)
	}
}

func (g *guestInquiry) hear(f *findings) {
	g.report, g.fate, g.retrace = f.Report, min(f.Fate, fateOver), nil
	g.report.Step = g.verdict.Step
	if g.run.fatalDesync() != nil {
		g.fate = fateOver
	}
	if g.publish(); g.fate == fateHealed {
		g.mending = g.newMending(f.Cure, nil)
	}
	g.conclude()
}

func (g *guestInquiry) tick() {
	s := g.run.owner
	switch {
	case !g.host.linked || s.now-g.host.heardAt >= silenceLimit || s.now-g.openedAt >= findingsLimit:
		g.run.closeInquiry("the host did not answer")
	case g.desync != nil:
		g.conclude()
	case g.retrace != nil && g.retrace.advance(g.examine):
		g.testify()
	}
}

// examine holds one of this guest's states to the host's trace.
func (g *guestInquiry) examine(step rules.Step, state *box) {
	ask, e := g.question, &g.evidence
	if g.found || step < max(ask.From, ask.Unproven) || uint64(step-ask.From) >= uint64(len(ask.Trace)/8) {
		return
	}
	if theirs := rules.Hash(binary.LittleEndian.Uint64(ask.Trace[8*int(step-ask.From):])); theirs == g.run.state.Hash(state) {
		e.Earliest = min(step+1, e.Latest)
	} else {
		g.found, e.Latest, e.State = true, step, g.save(state)
	}
}

func (g *guestInquiry) testify() {
	t, e := g.retrace, g.evidence
	if !t.arrived {
		// What it saw on the way is not what happened the first time.
		e = evidence{Earliest: g.question.Unproven, Latest: g.report.Step, Unsteady: t.unsteady}
	}
	switch {
	case e.Latest == g.report.Step && g.own != nil:
		e.State = g.own.State
	case e.State == nil:
		e.Latest, e.State = g.report.Step, t.state()
	}
	if len(e.State) > maxEvidence {
		e.State, e.TooLarge = nil, true
	}
	if e.Platform = g.run.header().Platform; g.question.Ill {
		e.Cure = g.newCure(g.own, g.prior)
	}
	g.retrace = nil
	g.send(g.host, parcel{Evidence: &e})
}

func (g *guestInquiry) conclude() {
	if m := g.mending; m != nil {
		if !m.advance() {
			return
		}
		if m.commit(); m.outcome == mendImpossible {
			g.fate = fateRemoved
		}
	}
	g.send(g.host, parcel{Receipt: &receipt{Removed: g.fate == fateRemoved}})
	g.run.closeInquiry("")
}
