package coop

import (
	"time"

	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/signal"
)

const (
	// attemptLimit is how long one link has to open. Most take a second, and
	// one that takes this long is more often stuck than slow.
	attemptLimit = 12 * time.Second
	// attemptGap is the least time between two attempts.
	attemptGap = time.Second
	// linkLimit is how long a guest tries in all.
	linkLimit = 60 * time.Second
	// planLimit is how long a guest in a closed room waits to hear its fate.
	planLimit = 15 * time.Second
)

// guestSide is a guest's part of a seat.
type guestSide[G any] struct {
	*seat[G]
	typed string

	// host is nil until the room is open.
	host   *peer
	status lobby.Status
	// linkedAt and openAt are the last times at which the guest was linked, or
	// had just come, and the room was open.
	linkedAt, openAt time.Duration
}

func (g *guestSide[G]) open() {
	code, err := signal.ParseCode(g.typed)
	if err == nil && g.client.options.Rooms == nil {
		err = &signal.Error{Cause: signal.Unreachable, Text: "this client has no Rooms to join through"}
	}
	if err != nil {
		g.fail(roomFailure(err))
		return
	}
	g.dial(signal.Join{Version: signal.Version, Game: g.client.spec.Name, Code: code, Name: g.player.Name, Pick: g.player.Pick})
}

func (g *guestSide[G]) rosterChanged() {
	if g.host == nil {
		g.host = &peer{id: g.hostID}
		g.peers = []*peer{g.host}
		g.linkedAt, g.openAt = g.now, g.now
		g.forgetStatus()
		g.newLink(g.host, 1, true)
	}
	g.emitLobby(RoleGuest, g.status)
}

// forgetStatus goes back to what a guest knows without a link.
func (g *guestSide[G]) forgetStatus() {
	g.status = lobby.Status{
		MaxPlayers: g.game.MaxPlayers,
		Linked:     []lobby.Linked{{ID: lobby.MemberID(g.hostID), Matches: true}},
	}
}

func (g *guestSide[G]) signalled(from signal.MemberID, attempt uint8, data []byte) {
	if from == g.host.id && attempt == g.host.attempt && g.host.link != nil {
		g.host.link.Signal(data)
	}
}

// roomLost fails the seat unless the link can carry on: the server may be all
// that the host, or this guest, has lost.
func (g *guestSide[G]) roomLost(err error) {
	f := roomFailure(err)
	dismissed := f.Reason == ReasonRemoved || f.Reason == ReasonLeftOut
	switch {
	case g.run != nil:
		if dismissed {
			g.run.dismissal = &f
		}
	case dismissed || !g.closed || !g.host.linked:
		g.fail(f)
	}
}

func (g *guestSide[G]) linkOpened(p *peer) {
	p.send(lobby.Hello{Fingerprint: g.game.Fingerprint, Loadout: g.player.Loadout})
}

func (g *guestSide[G]) linkMessage(p *peer, m lobby.Message) {
	if g.run != nil {
		return
	}
	switch m := m.(type) {
	case lobby.Status:
		p.markLinked()
		g.status = m
		g.emitLobby(RoleGuest, m)
	case lobby.Plan:
		p.markLinked()
		g.consider(m)
	}
}

func (g *guestSide[G]) consider(plan lobby.Plan) {
	slot, err := plan.Check(g.game, lobby.MemberID(g.self))
	if err != nil {
		g.host.send(lobby.Verdict{Run: plan.Run})
		g.fail(planFailure(err))
		return
	}
	for i := range plan.Seats {
		plan.Seats[i].Name = signal.CleanName(plan.Seats[i].Name)
	}
	if g.startRun(plan, slot) {
		g.run.seat(g.host, 0)
		g.host.send(lobby.Verdict{Run: plan.Run, Accepted: true})
	}
}

// linkUnreadable ignores the message. A host that says nothing readable is
// lost by the usual deadlines.
func (g *guestSide[G]) linkUnreadable(*peer) {}

func (g *guestSide[G]) linkClosed(*peer) {
	if g.run == nil {
		g.forgetStatus()
		g.emitLobby(RoleGuest, g.status)
	}
}

func (g *guestSide[G]) tick() {
	p := g.host
	if p == nil || g.run != nil {
		return
	}
	if !g.closed {
		g.openAt = g.now
	}
	switch {
	case g.now-g.openAt >= planLimit:
		g.fail(planFailure(lobby.ErrLeftOut))
	case p.linked:
		if g.linkedAt = g.now; p.keepAlive(g.now) {
			g.fail(failure(ReasonHostLost, lockstep.ErrHostLost))
		}
	case g.lost:
		g.fail(failure(ReasonHostLost, lockstep.ErrHostLost))
	case !g.closed:
		g.retryLink()
	}
}

func (g *guestSide[G]) retryLink() {
	p := g.host
	age := g.now - p.attemptAt
	due := age >= attemptLimit || p.link == nil && age >= attemptGap
	switch {
	case g.now-g.linkedAt >= linkLimit || due && p.attempt == maxAttempts:
		g.fail(roomFailure(&signal.Error{Cause: signal.NoLink}))
	case due:
		g.newLink(p, p.attempt+1, true)
	}
}
