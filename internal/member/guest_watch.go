package member

import (
	"cmp"
	"errors"
	"time"

	"github.com/coopkit/coopkit/internal/clock"
	"github.com/coopkit/coopkit/internal/fault"
	"github.com/coopkit/coopkit/internal/run"
	"github.com/coopkit/coopkit/internal/sigclient"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

const (
	// linkLimit is how long a guest tries to link, unless it has a slot to go back to.
	linkLimit = 60 * time.Second
	// matchedLinkLimit takes its place in a match's room, since a party waits.
	matchedLinkLimit = lobby.GatherLimit + 5*time.Second
	// planLimit is how long a guest in a closed room waits for the plan.
	planLimit = 15 * time.Second
)

// watch is a guest's failure detector. It keeps a link to the host, and gives up once there is no hope of one.
type watch struct {
	g *guest
	// linkedAt and openAt are the last times at which the guest was linked, or
	// had just come, and the room was open.
	linkedAt, openAt time.Duration
	// hostWasAway says that the server has lost the host since linkedAt, so that the wait for a
	// link may last the grace.
	hostWasAway bool
	// suspecting says that the server has been dialled again over this silence.
	suspecting bool
}

// reconnected leaves an outage of the server out of the time in which to link.
func (w *watch) reconnected() {
	if m := w.g.m; m.has(rules.Rejoin) {
		w.linkedAt = min(m.clock.Now, w.linkedAt+m.clock.Since(m.Server.Outage.DownAt))
	}
}

func (w *watch) tick() {
	m, host := w.g.m, w.g.host
	now := m.clock.Now
	mayGetIn := m.resumable() || m.Phase() >= Joining || w.g.lobby.Status().Loading || m.Waits()
	if !m.Server.Room.Started || mayGetIn {
		w.openAt = now
	}
	if host.Linked() || host.ID == 0 {
		w.linkedAt, w.hostWasAway = now, false
	}
	switch {
	case m.Phase() == Ended && m.play.removed != nil:
		m.owner.Fail(m.play.removed)
	case !host.Linked() && m.absent(host.ID):
		w.linkedAt = now
		host.Excuse()
	case now-w.openAt >= planLimit:
		m.owner.Fail(lobby.ErrLeftOut)
	case m.play != nil && !m.has(rules.Rejoin):
		// The session judges the host's silence, until the run has ended.
		// A closed link leaves the server a moment to say why.
		if silence := host.Silence(); silence >= lockstep.SilenceLimit || !host.Linked() && silence >= clock.SuspectAfter {
			w.closeRoom(m.hostLost())
		}
	case w.stranded():
		w.giveUp(m.hostLost())
	case host.Linked():
		w.watchLink()
	case m.Server.Connected() && host.ID != 0:
		w.retryLink()
	case m.clock.Since(m.Server.Outage.HeardAt) >= 2*clock.SuspectAfter:
		m.Server.Suspect() // with no host, no link would show that this address has changed
	}
}

// stranded reports whether the guest has lost its host, with no way to it or to another.
func (w *watch) stranded() bool {
	m, host := w.g.m, w.g.host
	silent := host.Silence() >= lockstep.SilenceLimit
	switch {
	case m.Server.Lost():
		return silent || !host.Linked()
	case !m.Server.Connected() && (m.has(rules.Rejoin) || host.NeedsServer()):
		// The silence may not be the host's. A lobby has its own limit on the wait.
		return m.play != nil && m.Server.GraceOver(host.HeardAt())
	case m.has(rules.Rejoin):
		return false
	}
	return silent && host.Linked() && !w.outlasted()
}

// outlasted reports whether the link was silent through an outage of the server that
// carries it. The host has then given it up, with no way to say so.
func (w *watch) outlasted() bool {
	server, host := w.g.m.Server, w.g.host
	return host.NeedsServer() && server.Connected() && server.Outage.BackAt-host.HeardAt() >= clock.SuspectAfter
}

// giveUp fails the seat, once its run has played the steps that it has.
func (w *watch) giveUp(why error) {
	m, p := w.g.m, w.g.m.play
	switch {
	case p == nil:
		m.owner.Fail(why)
	case m.ended():
		w.closeRoom(why)
	case p.removed != nil || p.lapsed != nil:
		p.removed = cmp.Or(p.removed, p.lapsed)
	case p.run.Started() && (p.run.Pending() || p.commit.Overruled()):
		p.finishAlone(why) // it has an ending to lose
	default:
		p.run.Session.Detach()
		p.stranded = why
	}
}

// closeRoom lets go of a room whose host is lost after the run's end. The result stays.
func (w *watch) closeRoom(why error) {
	m := w.g.m
	if m.play.run.Phase() != run.Ended {
		return
	}
	w.g.host.Close()
	m.play.tellNoRematch(why.Error())
	m.Server.Quit()
}

// watchLink gives up a silent link only once the server has answered anew, since
// until then the link is as likely to come back as another is to open.
func (w *watch) watchLink() {
	g, m := w.g, w.g.m
	switch {
	case w.outlasted() && !g.vote.bearsWithHost():
		m.dropLink(g.host)
	case g.lacksLastSteps():
		g.committed = signal.Ending{}
		m.dropLink(g.host)
	case !m.has(rules.Rejoin) || g.host.Silence() < clock.SuspectAfter:
		w.suspecting = false
	case !w.suspecting:
		w.suspecting = true
		m.Server.Suspect()
	case m.Server.Connected() && !g.vote.bearsWithHost():
		w.suspecting = false
		m.dropLink(g.host)
	}
}

func (w *watch) retryLink() {
	m := w.g.m
	if m.clock.Since(w.linkedAt) < w.linkLimit() {
		// The host's connection, or this one, may be dead without saying so.
		if timedOut := w.g.host.Dial(m.play != nil); timedOut && m.has(rules.Rejoin) {
			m.Server.Suspect()
		}
		return
	}
	noLink := &signal.Error{Cause: signal.NoLink}
	if m.play != nil {
		w.giveUp(fault.HostLost.Wrap(noLink))
	} else {
		m.owner.Fail(noLink)
	}
}

func (w *watch) linkLimit() time.Duration {
	m, room := w.g.m, &w.g.m.Server.Room
	if host := m.Server.Member(room.Host); host != nil && host.Away && room.Match == nil {
		w.hostWasAway = true
	}
	switch {
	case m.play != nil || w.hostWasAway && m.has(rules.Rejoin):
		return linkLimit + m.env.Spec.Grace
	case room.Match != nil:
		return matchedLinkLimit
	}
	return linkLimit
}

// hostLost says who is gone, as far as a guest can know.
func (m *Member) hostLost() error {
	host := m.links.Peer(m.Server.Room.Host)
	silent := host != nil && host.Silence() >= clock.DeafAfter && (host.Linked() || m.has(rules.Rejoin))
	switch {
	case m.roomEnded() || !silent:
		return lockstep.ErrHostLost
	case m.Server.Connected():
		return fault.Unreachable.Wrap(errors.New("the host cannot be heard: its connection or this player's is down"))
	}
	return fault.Unreachable.Wrap(errors.New("this player can reach neither the host nor the server"))
}

// roomEnded reports whether it is the room that is gone, and not only this seat's place in it.
func (m *Member) roomEnded() bool {
	cause := sigclient.CauseOf(m.Server.Outage.LostBy)
	return cause == signal.HostLeft || cause == signal.UnknownCode
}

// whyLost says why a seat has no room.
func (m *Member) whyLost() string {
	lostBy := m.Server.Outage.LostBy
	switch {
	case lostBy == nil:
		return errAlone.Error()
	case m.roomEnded() && !m.Server.Hosting():
		return "the host has left the room"
	}
	return "this player has lost its place in the room: " + lostBy.Error()
}
