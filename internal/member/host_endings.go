package member

import (
	"errors"
	"slices"

	"github.com/coopkit/coopkit/internal/clock"
	"github.com/coopkit/coopkit/internal/ending"
	"github.com/coopkit/coopkit/internal/peerlink"
	"github.com/coopkit/coopkit/internal/run"
	"github.com/coopkit/coopkit/internal/wire"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// serveEnding sends a guest the rest of a run that has ended, outside the session.
func (c catchUp) serveEnding(g *remote, r *run.Run) {
	t, err := r.Transfer(g.hello.Position, false)
	// It is too late to heal the guest, so under healing it had better start from a sound state.
	if errors.Is(err, lockstep.ErrRunOver) || c.h.m.has(rules.Healing) {
		if last, lastErr := r.LastSteps(); lastErr == nil {
			t, err = last, nil
		}
	}
	if err == nil {
		t.Done = true
		err = sendTransfer(g.peer, t)
	}
	if err != nil {
		c.h.m.owner.Warn(err)
		c.excuse(g, r)
		return
	}
	g.stage, g.offered = playingEnding, r
	c.tellEnding(g, r)
}

// excuse lets a guest keep its seat without an ending that cannot be sent.
func (c catchUp) excuse(g *remote, r *run.Run) {
	g.hello.Finished, g.hello.Position = r.Ending(), lockstep.Position{}
	c.moveOn(g, r)
	if r == c.h.m.Run() {
		c.awaitRematch(g)
	}
}

// moveOn takes a guest that is done with a run to where the room stands.
func (c catchUp) moveOn(g *remote, r *run.Run) {
	g.stage, g.offered = inLobby, nil
	if r != c.h.m.Run() {
		c.h.m.archive.NotePresent(g.peer.ID)
		c.welcome(g)
		c.h.repeatNote(g)
	}
}

// hearEnding notes that a guest has reported an ending.
func (c catchUp) hearEnding(g *remote, reported signal.Ending) {
	g.hello.Finished = reported
	if g.stage == playingEnding && g.offered.Is(reported) {
		c.moveOn(g, g.offered)
	}
}

// announceEnding tells the guests of a run that its ending is committed.
func (c catchUp) announceEnding(r *run.Run) {
	for _, g := range c.h.guests {
		if g.stage == inRun || g.stage == playingEnding && g.offered == r {
			c.tellEnding(g, r)
		}
	}
}

// tellEnding gives a guest the host's word, once there is one to give.
func (c catchUp) tellEnding(g *remote, r *run.Run) {
	if r.Committed() && c.h.m.has(rules.Rejoin) {
		g.peer.Send(peerlink.Reliable, wire.Encode(wire.Ending(r.Ending())))
	}
}

// hasEnding reports whether a guest is known to have the last step of the host's run. One that
// has fallen silent may have died before its game saw the ending.
func (c catchUp) hasEnding(id signal.MemberID) bool {
	g, r := c.h.guest(id), c.h.m.Run()
	if g == nil || !g.peer.Heard(clock.SuspectAfter) {
		return false
	}
	return r.CoveredBy(g.hello.Finished) || r.Agreed(id)
}

// relinkLaggards precedes a return to the lobby. A guest that may lack an ending links again,
// so that its hello says exactly what it has.
func (c catchUp) relinkLaggards() {
	m := c.h.m
	for _, g := range c.h.guests {
		owed := m.ended() && m.Run().Holds(g.peer.ID) && !c.hasEnding(g.peer.ID)
		inPastRun := g.offered != nil && g.offered != m.Run()
		switch {
		case !g.peer.Linked() || !m.has(rules.Rejoin):
		case g.stage != inLobby && (owed || inPastRun):
			m.dropLink(g.peer)
		case g.stage == inRun:
			g.hello.Position = lockstep.Position{}
		}
	}
}

// leaveFinale gives the server the last steps, if a player lacks them and is not about to have
// them, or the host is the last to hold them and would lose them in a reload.
func (c catchUp) leaveFinale() {
	m, r := c.h.m, c.h.m.Run()
	if !m.finale.MayLeave(m.Server, r) {
		return
	}
	deserted := len(r.Members) > 1 && !ending.HasRival(m.Server)
	if deserted || slices.ContainsFunc(m.Server.Room.Members, c.missesEnd) {
		m.finale.Leave(m.Server, r, m.Player.Keys())
	}
}

// renewFinale is leaveFinale for a run that the room has moved on from, since a restart loses the server's copy.
func (c catchUp) renewFinale() {
	m := c.h.m
	if r := m.archive.Missed(); r != nil && m.finale.MayLeave(m.Server, r) {
		m.finale.Leave(m.Server, r, m.Player.Keys())
	}
}

// bequeathFinale is leaveFinale for a host that goes, after which no guest is about to have them.
func (c catchUp) bequeathFinale() {
	m, r := c.h.m, c.h.m.Run()
	if r == nil || !m.has(rules.Migration) {
		return
	}
	if m.finale.MayBequeath(m.Server, r) && len(m.play.absentPlayers()) > 0 {
		m.finale.Leave(m.Server, r, m.Player.Keys())
	}
}

func (c catchUp) missesEnd(other signal.Member) bool {
	m, r := c.h.m, c.h.m.Run()
	if other.ID == m.Player.Self || !r.Holds(other.ID) || c.hasEnding(other.ID) {
		return false
	}
	g := c.h.guest(other.ID)
	playing := r.Session.Roster().Playing().Has(r.SlotOf(other.ID))
	following := g != nil && g.stage == inRun && g.peer.Silence() < clock.HoldAfter
	// A path may be cut one way, so a guest that is heard may not hear.
	return m.finale.Overdue(m.clock.Now) || !playing || !following
}
