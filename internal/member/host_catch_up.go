package member

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/clock"
	"github.com/coopkit/coopkit/internal/peerlink"
	"github.com/coopkit/coopkit/internal/run"
	"github.com/coopkit/coopkit/internal/wire"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
)

// remote is the host's knowledge of one guest.
type remote struct {
	peer *peerlink.Peer
	// claim is that of the guest's program.
	claim uint32
	// hello is the last that was admitted, with what the host has since learnt of the guest's runs.
	hello lobby.Hello
	stage stage
	// admittedAt is when that hello was.
	admittedAt time.Duration
	// offered is the run that the guest is checking, or being given the end of.
	offered *run.Run
	// shared is what it was last told of the content, and request its fetch that has yet to be answered.
	shared  *wire.Shared
	request *wire.Fetch
}

// stage is how far the host has come with a linked guest.
type stage uint8

const (
	// inLobby has no part in a run, or waits for a new host to recover the run.
	inLobby stage = iota
	// checkingPlan has been sent the plan of a run under way.
	checkingPlan
	// awaitingSnapshot needs one that the host cannot give until it has been healed, or until it
	// knows whether an earlier program with this guest's key is dead, or until this guest has left the slot that it gave up.
	awaitingSnapshot
	// inRun has been given to the session.
	inRun
	// playingEnding has been sent the last steps of a run, and has yet to report its ending.
	playingEnding
)

// catchUp brings each guest to where the room stands: through any ending that it is owed,
// and then into the lobby or the run under way. It also lets go of those who have left the run.
type catchUp struct{ h *Host }

// welcome takes a guest that is linked, and has no part in anything.
func (c catchUp) welcome(g *remote) {
	h := c.h
	switch owed := c.owedRun(g); {
	case owed != nil && h.recovery == nil:
		c.offer(g, owed)
	case h.lobby.State().BeforeRun():
		h.m.archive.NotePresent(g.peer.ID)
		h.lobby.Welcome(g.peer.ID)
	case h.recovery != nil:
		c.hearOdd(g)
		g.peer.Send(peerlink.Reliable, wire.Encode(wire.Heartbeat{}))
	default:
		c.hearOdd(g)
		c.welcomeToRun(g)
	}
}

func (c catchUp) owedRun(g *remote) *run.Run {
	m := c.h.m
	if c.h.lobby.SitsOut(g.peer.ID) {
		return nil
	}
	return m.archive.Owed(g.peer.ID, g.hello, m.hasSlot(g.peer.ID))
}

// hearOdd takes a survivor's word on who was found odd, since this peer may have missed that verdict.
// It does so only as the term begins, or one guest could take the others' votes away at any time.
func (c catchUp) hearOdd(g *remote) {
	m, at := c.h.m, g.hello.Position
	if !m.hasSlot(g.peer.ID) || !c.h.young() {
		return
	}
	if r := m.play.run; at.Run == r.Serial && uint32(at.Term) < m.Server.Room.Term {
		r.Session.Checks().NoteOdd(g.hello.Odd)
		g.hello.Odd = 0
	}
}

func (c catchUp) welcomeToRun(g *remote) {
	r := c.h.m.play.run
	finished := r.Is(g.hello.Finished)
	stranger := !c.h.m.hasSlot(g.peer.ID) && g.hello.Position.Run != r.Serial
	switch {
	case c.h.lobby.SitsOut(g.peer.ID):
		r.Session.Host().Withdraw(g.peer.ID)
		c.awaitRematch(g)
	case stranger && r.Committed() && c.h.m.Server.Room.Match == nil:
		c.awaitRematch(g)
	case finished && !r.Game.Over:
		c.h.expel(g.peer.ID, rules.Quit, removed("", "this player has finished the run apart from the others"))
	case finished && g.hello.Position.Run != r.Serial:
		c.awaitRematch(g)
	default:
		c.offer(g, r)
	}
}

// satOut follows a guest's word that it sits out, or that it no longer does.
func (c catchUp) satOut(g *remote, out bool) {
	g.stage, g.offered = inLobby, nil
	if out {
		g.hello.Position = lockstep.Position{}
		g.peer.CancelTransfers()
		if c.h.recovery != nil {
			c.h.recovery.giveUpOn(g.peer.ID)
		}
	}
	if c.h.m.play != nil && c.h.recovery == nil {
		c.welcome(g)
	}
}

// offer brings a guest into a run. One that does not have it yet first checks it, as it would
// have at the start.
func (c catchUp) offer(g *remote, r *run.Run) {
	if g.hello.Position.Run == r.Serial {
		c.serve(g, r)
		return
	}
	g.stage, g.offered = checkingPlan, r
	g.peer.Send(peerlink.Reliable, lobby.Encode(r.Loaded.PlanFor(g.hello, r.Plan())))
}

func (c catchUp) hearVerdict(g *remote, v lobby.Verdict) {
	if v.Accepted {
		c.serve(g, cmp.Or(g.offered, c.h.m.Run()))
	} else {
		c.h.expel(g.peer.ID, rules.NotReady, removed("", "this player refused the run"))
	}
}

// serve sends a guest what it lacks of a run.
func (c catchUp) serve(g *remote, r *run.Run) {
	h, m := c.h, c.h.m
	id := g.peer.ID
	compared := r.Committed() && r.Session.Status().Phase == lockstep.Over
	if r != m.Run() || compared && r.Holds(id) {
		c.serveEnding(g, r)
		return
	}
	listed := m.Server.Member(id)
	if listed == nil {
		m.dropLink(g.peer) // it has left the room since its hello
		return
	}
	seat := h.lobby.Seat(*listed)
	if !listed.Spectator && !c.settleTwin(g, seat.Key) {
		g.stage = awaitingSnapshot
		return
	}
	t, err := r.Admit(seat, listed.Spectator, g.hello.Position, c.hasSoundGuest(g))
	if err == nil {
		g.stage = inRun
		err = sendTransfer(g.peer, t)
	}
	over := errors.Is(err, lockstep.ErrRunOver)
	switch {
	case err == nil:
		c.tellEnding(g, r)
	case errors.Is(err, run.ErrOdd), errors.Is(err, lockstep.ErrWithdrawing):
		g.stage = awaitingSnapshot
	case errors.Is(err, lockstep.ErrSeatGone):
		h.remove(id, removed("", err.Error()))
	case over && (m.hasSlot(id) || g.hello.Position.Run == r.Serial):
		c.serveEnding(g, r)
	case over && (slices.Contains(r.Members, id) || m.Server.Room.Match == nil):
		c.awaitRematch(g) // it has missed the whole run
	default:
		m.owner.Warn(err)
		h.expel(id, rules.NotReady, leftOut(err.Error()))
	}
}

// settleTwin makes way for a newcomer whose key plays under another seat, as after a crash that lost
// the token. It reports false until it can tell that program from a live one, which keeps its slot.
func (c catchUp) settleTwin(g *remote, key rules.Key) (settled bool) {
	m, r := c.h.m, c.h.m.play.run
	if key == (rules.Key{}) || m.hasSlot(g.peer.ID) {
		return true
	}
	roster := r.Session.Roster()
	for slot := range roster.Playing().All() {
		twin := roster.At(slot)
		if twin.Key != key || twin.Peer == m.Player.Self {
			continue
		}
		switch other := c.h.guest(twin.Peer); {
		case other == nil || !other.peer.Heard(clock.DeafAfter):
			r.Session.Host().StepAway(twin.Peer)
		case other.peer.HeardAt() <= g.admittedAt:
			return false
		}
	}
	return true
}

// hasSoundGuest reports whether a player other than this one could heal the host.
func (c catchUp) hasSoundGuest(but *remote) bool {
	m, r := c.h.m, c.h.m.play.run
	return slices.ContainsFunc(c.h.guests, func(g *remote) bool {
		hasRun := g.stage == inRun || g.stage == inLobby && g.hello.Position.Run == r.Serial
		plays := g.peer.Linked() && hasRun && m.hasSlot(g.peer.ID)
		return g != but && plays && !r.Session.Checks().IsOdd(g.peer.ID)
	})
}

// awaitRematch has a guest wait in the lobby, while the host has a run.
func (c catchUp) awaitRematch(g *remote) {
	g.stage, g.offered = inLobby, nil
	c.h.lobby.Welcome(g.peer.ID)
	c.h.drain()
}

// tick lets go of the guests that the session has let go of. The server tells
// them too, in case it is their link that failed.
func (c catchUp) tick() {
	h, p := c.h, c.h.m.play
	p.run.Send() // its last words, before any link closes
	for _, d := range p.run.TakeDepartures() {
		// Fetched steps may have put the host itself out, and the server ends the seat of one that dismisses itself.
		if d.Peer == lockstep.NoPeer || d.Peer == h.m.Player.Self || h.lobby.SitsOut(d.Peer) {
			continue
		}
		if !h.lobby.IsRemoved(d.Peer) && d.Cause == rules.Quit {
			p.commit.NoteQuit(d.Peer)
		}
		h.remove(d.Peer, removedFor(d.Cause))
	}
	for _, g := range h.guests {
		switch {
		case g.stage == inRun && !p.run.Session.Host().Admitted(g.peer.ID):
			h.m.dropLink(g.peer)
			c.removeLeavers() // its seat may have ended while the link still seemed open
		case g.stage == awaitingSnapshot:
			c.serve(g, p.run)
		}
	}
}

// removeLeavers frees the slots of the players who have neither a place in the
// room nor a link, and so no way back.
func (c catchUp) removeLeavers() {
	h, m := c.h, c.h.m
	if m.play == nil || h.recovery != nil {
		return
	}
	roster := m.play.run.Session.Roster()
	for slot := range roster.Len() {
		o := roster.At(slot)
		seatless := h.lobby.IsRemoved(o.Peer) || m.Server.Member(o.Peer) == nil
		if !o.Bot && o.LocalIndex == 0 && seatless && !m.links.Linked(o.Peer) {
			m.play.run.Remove(o.Peer, rules.Quit)
		}
	}
}
