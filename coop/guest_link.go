package coop

import (
	"time"

	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

const (
	// attemptLimit is how long one link has to open. Most take a second, and
	// one that takes this long is more often stuck than slow.
	attemptLimit = 12 * time.Second
	// answerLimit is how long the first offer waits for an answer. Each that gets
	// none adds as much again.
	answerLimit = 3 * time.Second
	// attemptGap is the least time between two attempts.
	attemptGap = time.Second
	// linkLimit is how long a guest tries in all, unless it has a slot to go back to.
	linkLimit = 60 * time.Second
	// planLimit is how long a guest in a closed room waits to hear its fate.
	planLimit = 15 * time.Second

	// deafAfter is the silence after which a guest tells the server that it does
	// not hear the host, which is one vote for a migration.
	deafAfter = 1200 * time.Millisecond
	// lobbyPatience takes its place in an open lobby, where a stall holds up no play.
	lobbyPatience = 8 * time.Second
	// suspectAfter is the silence after which a link is made again.
	suspectAfter = 3 * time.Second
)

func (g *guestSide) hears() bool { return g.host.linked && g.now-g.host.heardAt < deafAfter }

func (g *guestSide) tick() {
	p := g.host
	p.keepAlive(g.wall)
	if g.tickLoad(); g.released {
		return
	}
	if !g.closed || g.resumable() || g.run != nil || g.status.Loading {
		g.openAt = g.now
	}
	if p.linked || p.id == 0 {
		g.linkedAt, g.hostWasAway = g.now, false
	}
	if g.has(rules.Migration) {
		g.report()
		g.askHostToVouch()
	}
	switch {
	case g.phase == PhaseEnded && g.run.dismissal != nil:
		g.noteEnding() // it has played the run to its end all the same
		g.fail(*g.run.dismissal)
	case !p.linked && g.absent(p.id):
		g.linkedAt, p.heardAt = g.now, g.now
	case g.now-g.openAt >= planLimit:
		g.fail(planFailure(lobby.ErrLeftOut))
	case g.run != nil && !g.has(rules.Rejoin):
		// The session judges the host's silence, until the run has ended.
		// A closed link leaves the server a moment to say why.
		silence := g.now - p.heardAt
		if silence >= silenceLimit || !p.linked && silence >= suspectAfter {
			g.closeRoom(g.hostLost().Message)
		}
	case g.stranded():
		g.giveUp(g.hostLost())
	case p.linked:
		g.watchLink()
	case g.connected && p.id != 0:
		g.retryLink()
	case g.now-g.serverHeardAt >= 2*suspectAfter:
		g.suspectServer() // with no host, no link would show that this address has changed
	}
}

// report tells the server what it needs to choose a successor.
func (g *guestSide) report() {
	// Whoever was in the lobby can host it, or fetch a run that it missed the
	// start of. A newcomer to a run has nothing to carry on with.
	newcomer := g.load.plan != nil && g.load.plan.Running
	able := !g.player.Spectate && (g.run != nil || !g.closed || g.reported.Able && !newcomer)
	able = able && (g.run == nil || !g.run.missedEnding())
	if r := (signal.Report{Term: g.term, Hears: g.hears() || g.bearsWithHost(), Able: able}); g.connected && (!g.told || r != g.reported) {
		g.reported, g.told = r, true
		g.tellRoom(r)
	}
}

// bearsWithHost reports whether a lobby's silent host may be only busy, since the server still has it.
func (g *guestSide) bearsWithHost() bool {
	openLobby := g.run == nil && !g.closed && g.matchmade == nil
	if !openLobby || !g.metHost || !g.has(rules.Migration) {
		return false
	}
	host := g.member(g.host.id)
	return host != nil && !host.Away && !g.absent(host.ID) && g.now-g.host.heardAt < lobbyPatience
}

// stranded reports whether the guest has lost its host, with no way to it or to
// another.
func (g *guestSide) stranded() bool {
	p := g.host
	silent := g.now-p.heardAt >= silenceLimit
	switch {
	case g.lost:
		return silent || !p.linked
	case !g.connected && (g.has(rules.Rejoin) || p.needsServer()):
		// The silence may not be the host's. A lobby has its own limit on the wait.
		return g.run != nil && g.now-max(g.downAt, p.heardAt) >= g.outageLimit()
	}
	return !g.has(rules.Rejoin) && silent && p.linked && !g.outlasted()
}

// outlasted reports whether the link was silent through an outage of the server that
// carries it. The host has then given it up, with no way to say so.
func (g *guestSide) outlasted() bool {
	return g.host.needsServer() && g.connected && g.backAt-g.host.heardAt >= suspectAfter
}

// giveUp fails the seat, once its run has played the steps that it has.
func (g *guestSide) giveUp(f Failed) {
	switch {
	case g.run == nil:
		g.fail(f)
	case g.ended():
		g.closeRoom(f.Message)
	case g.run.lapse != nil:
		g.run.dismissal = g.run.lapse
	case g.run.mayFinishAlone():
		g.finishAlone(f)
	default:
		g.run.session.Drift()
		g.run.stranded = &f
	}
}

// watchLink gives up a silent link only once the server has answered anew, since
// until then the link is as likely to come back as another is to open.
func (g *guestSide) watchLink() {
	switch {
	case g.outlasted() && !g.bearsWithHost():
		g.dropLink(g.host)
	case g.lacksLastSteps():
		g.word = signal.Ending{}
		g.dropLink(g.host)
	case !g.has(rules.Rejoin) || g.now-g.host.heardAt < suspectAfter:
		g.suspecting = false
	case !g.suspecting:
		g.suspecting = true
		g.suspectServer()
	case g.connected && !g.bearsWithHost():
		g.suspecting = false
		g.dropLink(g.host)
	}
}

func (g *guestSide) retryLink() {
	p := g.host
	age, limit := g.now-p.attemptAt, linkLimit
	if host := g.member(p.id); host != nil && host.Away && g.matchmade == nil {
		g.hostWasAway = true
	}
	if g.run != nil || g.hostWasAway && g.has(rules.Rejoin) {
		limit += g.client.spec.Grace
	} else if g.matchmade != nil {
		limit = matchedLinkLimit
	}
	switch {
	case g.now-g.linkedAt >= limit && g.run != nil:
		g.giveUp(failure(ReasonHostLost, &signal.Error{Cause: signal.NoLink}))
	case g.now-g.linkedAt >= limit:
		g.fail(roomFailure(&signal.Error{Cause: signal.NoLink}))
	case p.link == nil && age >= attemptGap:
		g.attempts++
		g.newLink(p, g.attempts, true)
		g.unanswered, g.overtaken = g.unanswered+1, false
	case p.link == nil:
	case p.conn != g.conn:
		p.closeLink() // its signals may have gone down with the connection
	case g.overtaken && g.unanswered > 0 && age >= attemptGap:
		p.closeLink()
	case age >= attemptLimit || g.unanswered > 0 && age >= time.Duration(g.unanswered)*answerLimit:
		// The host's connection, or this one, may be dead without saying so.
		if p.closeLink(); g.has(rules.Rejoin) {
			g.suspectServer()
		}
	}
}
