package member

import (
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/clock"
	"github.com/coopkit/coopkit/internal/ending"
	"github.com/coopkit/coopkit/internal/fault"
	"github.com/coopkit/coopkit/internal/peerlink"
	"github.com/coopkit/coopkit/internal/run"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// outage is a host's watch on whether it still is one.
type outage struct {
	h *Host
	// heardAt is when a guest or the server last spoke.
	heardAt time.Duration
	// aliveAt is when the host last told the server unasked that it runs, by the wall clock.
	aliveAt time.Duration
	// holding says that the run stands still, since the others may have a new host by now.
	holding bool
	// resigned says that the host has asked the server to name another.
	resigned bool
}

func (o *outage) reconnected() {
	m := o.h.m
	o.resigned = false
	if m.has(rules.Migration) {
		// Should it be unseated, it may yet be the only one left with the run.
		m.Server.Send(signal.Report{Term: m.Server.Room.Term, Able: true})
	}
}

// watchServer dials the server again when everybody has fallen silent.
func (o *outage) watchServer() {
	m := o.h.m
	o.heardAt = max(o.heardAt, m.Server.Outage.HeardAt)
	for _, g := range o.h.guests {
		o.heardAt = max(o.heardAt, g.peer.HeardAt())
	}
	switch {
	case m.owner.Starved():
		// The silence is its own, and between two connections it is easily unseated.
		o.answerUnreadProbes()
	case m.has(rules.Rejoin) && m.clock.Since(o.heardAt) >= clock.SuspectAfter && o.h.hasCompany():
		o.heardAt = m.clock.Now + clock.SuspectAfter
		m.Server.Suspect()
	}
}

// answerUnreadProbes keeps a starved host's lobby from a newcomer that has yet to link, and so
// does not hear it. The server's probe may wait here for longer than the server does.
func (o *outage) answerUnreadProbes() {
	m := o.h.m
	atRisk := o.h.State().BeforeRun() && m.has(rules.Migration)
	if atRisk && m.Server.Connected() && m.clock.Wall-o.aliveAt >= peerlink.HeartbeatInterval {
		o.aliveAt = m.clock.Wall
		m.Server.Send(signal.Alive{})
	}
}

// watchRun holds the run while the host hears neither a guest nor the server. To play on
// would be to play without the others.
func (o *outage) watchRun() {
	m, r := o.h.m, o.h.m.play.run
	o.holding = !r.Game.Over && o.isCutOff()
	r.Session.Host().Hold(o.holding)
	if !o.holding || !m.has(rules.Rejoin) {
		return
	}
	heardAt := m.Server.Outage.DownAt
	for _, g := range o.h.guests {
		if r.Holds(g.peer.ID) {
			heardAt = max(heardAt, g.peer.HeardAt())
		}
	}
	// With no room, only the links that are open can bring a guest back.
	hopeless := m.Server.Lost() && m.clock.Since(heardAt) >= lockstep.SilenceLimit
	if hopeless || m.Server.GraceOver(heardAt) {
		m.play.goOnAlone()
	}
}

func (o *outage) isCutOff() bool {
	m, r := o.h.m, o.h.m.play.run
	// Once the server is back, the guests get a moment to be.
	resuming := o.holding && m.Server.Connected() && m.clock.Since(m.Server.Outage.BackAt) < clock.SuspectAfter
	if m.env.Offline || m.Server.Heard() && !resuming {
		return false
	}
	if !m.has(rules.Rejoin) {
		return o.awaitsRelay()
	}
	hearsGuest := slices.ContainsFunc(o.h.guests, func(g *remote) bool {
		limit := clock.DeafAfter
		if g.peer.NeedsServer() || o.holding {
			limit = clock.HoldAfter
		}
		return r.Holds(g.peer.ID) && g.peer.Heard(limit)
	})
	hasGuest := slices.ContainsFunc(m.Server.Room.Members, func(other signal.Member) bool {
		return other.ID != m.Player.Self && r.Holds(other.ID)
	})
	return hasGuest && !hearsGuest
}

// awaitsRelay reports whether a host without rejoin has lost all its guests with the server
// that carried their links. It waits no longer than they would.
func (o *outage) awaitsRelay() (waits bool) {
	m, outage := o.h.m, &o.h.m.Server.Outage
	if outage.DroppedBy == nil || m.Server.Lost() || m.clock.Since(outage.DroppedAt) >= lockstep.SilenceLimit {
		return false
	}
	for _, g := range o.h.guests {
		if !m.hasSlot(g.peer.ID) {
			continue
		}
		if !g.peer.NeedsServer() || g.stage == inRun && g.peer.Silence() < clock.HoldAfter {
			return false
		}
		waits = true
	}
	return waits
}

// yield is all that a host may do with a run that has ended without it. If the server does not
// have the last steps, it makes way for a member who may. It also resigns if it has led, since
// a term has one line of steps.
func (o *outage) yield() {
	m, p := o.h.m, o.h.m.play
	if session := p.run.Session.Host(); session != nil {
		session.Hold(true)
	}
	switch {
	case m.Server.Lost() || m.Server.GraceOver(0):
		p.finishAlone(fault.HostLost.Wrap(run.ErrNoLastSteps))
	case !m.Server.Connected() || o.resigned:
	case m.finale.Copy != nil && m.leads():
		o.resign()
	case !p.missedEnding():
	case m.finale.Yielded || !ending.HasRival(m.Server):
		p.finishAlone(fault.HostLost.Wrap(run.ErrNoLastSteps))
	default:
		m.finale.Yielded = true
		o.resign()
	}
}

// decline makes way for another, since the server has named this member before it heard that it sits out.
func (o *outage) decline() {
	if m := o.h.m; m.Server.Connected() && !o.resigned {
		m.Server.Send(signal.Report{Term: m.Server.Room.Term, SitsOut: true})
		o.resign()
	}
}

// resign ends the term. The member keeps its seat, and may be named again.
func (o *outage) resign() {
	o.resigned = true
	o.h.m.Server.Send(signal.Leave{Keep: true})
}
