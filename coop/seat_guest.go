package coop

import (
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/lobby"
	"github.com/coopkit/coopkit/internal/lockstep"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// guestSide is a guest's part of a seat, for one term.
type guestSide struct {
	*seat
	host   *peer
	status lobby.Status
	load   guestLoad

	// linkedAt and openAt are the last times at which the guest was linked, or
	// had just come, and the room was open.
	linkedAt, openAt time.Duration
	// hostWasAway says that the server has lost the host since linkedAt, so that the wait for a
	// link may last the grace.
	hostWasAway bool
	// metHost says that there has been a link in this term.
	metHost bool
	// unanswered counts the offers since the host last answered one.
	unanswered int
	// overtaken says that a roster has followed the last offer, in a run. Few do, and one
	// comes when the host is back, for want of whom the server may have dropped the offer.
	overtaken bool
	// greeted says that the present link has carried a hello, and owesProof that no
	// challenge has followed one with a key.
	greeted, owesProof bool
	// joining is the run of the last plan that was accepted.
	joining origin
	// word is the host's that an ending is final, until this guest has acknowledged it.
	word   signal.Ending
	wordAt time.Duration
	// suspecting says that the server has been dialled again over this silence.
	suspecting bool
	// reported is what the server knows, if told.
	reported signal.Report
	told     bool
	vouching vouching
}

func newGuestSide(s *seat) *guestSide {
	g := &guestSide{seat: s, host: &peer{id: s.hostID, heardAt: s.now, attemptAt: s.now - attemptGap}, linkedAt: s.now, openAt: s.now}
	switch before := s.side.(type) { // whoever could host in the last term still can
	case *guestSide:
		g.reported.Able = before.reported.Able
	case *hostSide:
		g.reported.Able = true
	}
	s.peers = []*peer{g.host}
	g.forgetStatus()
	return g
}

func (g *guestSide) rosterChanged() {
	g.overtaken = g.run != nil
	g.emitLobby(RoleGuest, g.status)
}

func (g *guestSide) roomBack() {
	g.told = false
	if g.has(rules.Rejoin) { // an outage is no time in which to link
		g.linkedAt = min(g.now, g.linkedAt+g.now-g.downAt)
	}
}

// forgetStatus goes back to what a guest knows without a link.
func (g *guestSide) forgetStatus() {
	g.status = lobby.Status{
		MaxPlayers: g.game.MaxPlayers, Bots: g.setup.Bots, Settings: g.setup.Settings,
		Linked: []lobby.Linked{{ID: g.hostID, Compatible: true}},
	}
}

func (g *guestSide) signalled(from MemberID, attempt uint8, data []byte) {
	if from == g.host.id && attempt == g.host.attempt && g.host.link != nil {
		g.host.link.signal(data)
		g.unanswered = 0
	}
}

// roomLost fails the seat unless the link can carry on: the server may be all
// that the host, or this guest, has lost.
func (g *guestSide) roomLost(err error) {
	f := roomFailure(err)
	dismissed := f.Reason == ReasonRemoved || f.Reason == ReasonLeftOut
	switch {
	case g.run != nil && f.Cause == signal.UnknownSeat:
		f.Reason, f.Cause = ReasonRemoved, ""
		g.run.lapse = &f
	case g.run != nil && dismissed:
		g.run.dismissal = &f
	case g.run == nil && (dismissed || f.Cause == signal.UnknownSeat || !g.closed || !g.host.linked):
		g.fail(f)
	}
}

func (g *guestSide) linkOpened(p *peer) {
	if g.unanswered = 0; g.run != nil {
		g.run.session.Drift()
	}
	p.receiving = &incoming{}
	hello := lobby.Hello{Fingerprint: g.game.Fingerprint, Loadout: g.player.Loadout, Position: g.position(), Key: g.key, Finished: g.past.last}
	if g.load = (guestLoad{}); g.run != nil {
		hello.Settings, hello.Match = g.run.settings, g.run.game.Fingerprint.Match
		hello.Odd = uint16(g.run.session.Odd())
		hello.Files = g.run.game.MatchSketch()
		g.forgetKeys()
		hello.DurableID, hello.Keys = uint64(g.run.id), g.keys
	} else if g.party != nil {
		hello.Files = g.game.ContentSketch()
	}
	p.send(hello)
	g.greeted, g.owesProof = true, g.key != PlayerKey{}
}

func (g *guestSide) linkMessage(p *peer, m lobby.Message) {
	if challenge, ok := m.(lobby.Challenge); ok {
		g.prove(challenge) // the link counts only once the host has taken the proof
		return
	}
	if status, ok := m.(lobby.Status); ok && status.Dismissal != nil {
		g.noteDismissal(status.Dismissal)
		return
	}
	if !p.linked {
		p.markLinked()
		g.metHost = true
	}
	switch m := m.(type) {
	case lobby.Keys:
		g.learnKeys(m.Members)
		g.emitLobby(RoleGuest, g.status)
	case lobby.Status:
		if g.leaveRun() {
			g.hearStatus(m)
		}
	case lobby.Plan:
		if g.leaveRun() {
			g.consider(m)
		}
	case lobby.Vouch:
		g.passOnVouch(m)
	case lobby.Note:
		g.keepNote(p.id, m.Data)
	case lobby.Ending:
		g.word, g.wordAt = signal.Ending(m), g.now
	case lobby.Pull:
		g.handOver(m)
	case lobby.Part:
		if p.receiving != nil {
			g.catchUp(m)
		}
	}
}

// leaveRun lets go of a run that the host has moved on from, once it has had its
// last word, and reports whether the seat lives.
func (g *guestSide) leaveRun() bool {
	if g.run != nil {
		g.playFinale()
	}
	for moved := g.run != nil; moved && !g.released; {
		before := g.run.session.Step()
		g.run.tick()
		moved = g.run.session.Step() != before
	}
	if !g.released && (g.run != nil || g.phase == PhaseJoining) {
		g.backToLobby()
	}
	return !g.released
}

func (g *guestSide) hearStatus(status lobby.Status) {
	g.status, g.setup.Settings, g.setup.Bots, g.load.plan = status, status.Settings, status.Bots, nil
	g.past.notePresent(status.Linked)
	matches := slices.ContainsFunc(status.Linked, func(l lobby.Linked) bool { return l.ID == g.self && l.Compatible })
	if status.Loading && matches {
		g.loadWithHost()
		return
	}
	if g.phase == PhaseLoading {
		g.backToLobby()
	}
	g.emitLobby(RoleGuest, status)
}

// refuses fails the seat if a plan is not for a game like this one.
func (g *guestSide) refuses(plan lobby.Plan, game lobby.Game) bool {
	_, err := plan.Check(game, g.self)
	if err != nil {
		g.host.send(lobby.Verdict{Run: plan.Run})
		g.fail(planFailure(err))
	}
	return err != nil
}

func (g *guestSide) consider(plan lobby.Plan) {
	// Nothing is loaded for a plan that would be refused anyway.
	unloaded := g.game
	unloaded.Fingerprint.Match, g.setup.Settings = plan.Fingerprint.Match, plan.Settings
	if g.refuses(plan, unloaded) || g.awaitMatch(plan) || g.refuses(plan, g.loadedGame()) {
		return
	}
	if g.joining = originOf(plan); plan.Running {
		g.phase, g.host.receiving = PhaseJoining, &incoming{}
	} else if g.host.receiving = nil; !g.startRun(plan) {
		return
	}
	g.host.send(lobby.Verdict{Run: plan.Run, Accepted: true})
}

// handOver gives a new host the steps that only this guest may have. If it
// cannot, the host goes on without them.
func (g *guestSide) handOver(pull lobby.Pull) {
	if g.run == nil || g.host.sending != nil {
		return
	}
	t, err := g.run.session.TransferTo(sessionPosition(pull.Position), g.run.saveSound)
	if err == nil {
		err = g.sendTransfer(g.host, t)
	}
	if err != nil {
		g.client.lastErr = err
	}
}

func (g *guestSide) catchUp(part lobby.Part) {
	t, err := g.receivePart(g.host, part)
	if err == nil && t != nil {
		err = g.applyTransfer(*t, g.joining)
	}
	switch {
	case err != nil:
		g.fail(transferFailure(err))
	case t != nil && !g.released:
		g.run.session.Follow(lockstep.Peer(g.hostID))
		g.run.noteHost()
	}
}

// linkUnreadable ignores the message. A host that says nothing readable is
// lost by the usual deadlines.
func (g *guestSide) linkUnreadable(*peer) {}

func (g *guestSide) linkClosed(*peer) {
	g.greeted = false
	g.forgetStatus()
	g.emitLobby(RoleGuest, g.status)
}
