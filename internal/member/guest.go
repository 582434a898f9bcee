package member

import (
	"errors"
	"time"

	"github.com/coopkit/coopkit/internal/clock"
	"github.com/coopkit/coopkit/internal/ending"
	"github.com/coopkit/coopkit/internal/fault"
	"github.com/coopkit/coopkit/internal/messaging"
	"github.com/coopkit/coopkit/internal/peerlink"
	"github.com/coopkit/coopkit/internal/sigclient"
	"github.com/coopkit/coopkit/internal/wire"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// guest is the role of any member but the host, for one term.
type guest struct {
	m     *Member
	lobby *lobby.Guest
	// host has the id zero while the room waits for a member who can take over.
	host  *peerlink.Peer
	watch watch
	vote  vote

	// joining is the last plan that was accepted.
	joining lobby.Plan
	// committed is the host's word on an ending, from committedAt until this guest has acknowledged it.
	committed   signal.Ending
	committedAt time.Duration
}

func newGuest(m *Member) *guest {
	host, now := m.Server.Room.Host, m.clock.Now
	g := &guest{m: m, lobby: lobby.NewGuest(m.Player, host), host: m.links.AddHost(host)}
	g.watch = watch{g: g, linkedAt: now, openAt: now}
	g.vote.g = g
	switch before := m.role.(type) { // whoever could host in the last term still can
	case *guest:
		g.vote.reported.Able = before.vote.reported.Able
	case *Host:
		g.vote.reported.Able = true
	}
	return g
}

func (g *guest) hears() bool { return g.host.Heard(clock.DeafAfter) }

func (g *guest) hasHost() bool {
	return !g.m.has(rules.Rejoin) || g.hears() && g.m.play.run.Session.Status().Following
}

func (g *guest) tick() {
	m := g.m
	g.host.KeepAlive()
	if g.host.Linked() {
		m.sharing.fetch(g.host)
		g.lobby.Tick(m.clock.Now)
		g.drain()
	}
	if m.released {
		return
	}
	if m.has(rules.Migration) {
		g.vote.tick()
	}
	g.watch.tick()
}

// drain acts on all that the lobby wants. It follows each call of the lobby.
func (g *guest) drain() {
	for out := g.lobby.Next(); out != nil && !g.m.released; out = g.lobby.Next() {
		if planned, ok := out.(lobby.Planned); ok {
			g.accept(planned.Plan)
		} else {
			g.m.obey(out)
		}
	}
}

// accept starts a plan's run, or waits for the snapshot of one that is under way.
func (g *guest) accept(plan lobby.Plan) {
	g.joining = plan
	if plan.Running {
		g.host.Transfer = &peerlink.Download{}
		return
	}
	g.host.Transfer = nil
	g.m.startRun(plan)
}

func (g *guest) rosterChanged(reconnected bool) {
	if reconnected {
		g.vote.told = false
		g.watch.reconnected()
	}
	// Few rosters come in a run. One does when the host is back, for want of whom the
	// server may have dropped an offer.
	g.host.SetOvertaken(g.m.play != nil)
	g.m.owner.LobbyChanged()
}

// roomLost fails the seat unless the link can carry on: the server may be all
// that the host, or this guest, has lost.
func (g *guest) roomLost(err error) {
	m, cause := g.m, sigclient.CauseOf(err)
	removed := cause == signal.Removed || cause == signal.LeftOut
	awaitsPlan := m.Server.Room.Started && g.host.Linked()
	switch {
	case m.play == nil:
		if removed || cause == signal.UnknownSeat || !awaitsPlan {
			m.owner.Fail(err)
		}
	case cause == signal.UnknownSeat:
		m.play.lapsed = fault.Removed.Wrap(err)
	case removed:
		m.play.removed = err
	}
}

func (g *guest) signalled(from signal.MemberID, data []byte) {
	if from == g.host.ID {
		g.host.Signal(data)
	}
}

// linkOpened greets the host with how far this guest has come. One in a run may be sent its steps at once.
func (g *guest) linkOpened(*peerlink.Peer) {
	m := g.m
	g.host.Transfer = &peerlink.Download{}
	hello := lobby.Hello{Position: m.position(), Finished: m.finished}
	if r := m.Run(); r != nil {
		r.Session.Detach()
		hello.RunID, hello.Settings = r.ID, r.Settings
		hello.Resumed = r.Resumed
		hello.Match, hello.Files = r.Loaded.Fingerprint.Match, r.Loaded.MatchSketch()
		hello.Odd, hello.Keys = r.Session.Checks().Odd(), m.Player.Keys()
	} else if m.owner.Matched() {
		hello.Files = m.Player.Game.ContentSketch()
	}
	g.lobby.Connect(hello)
	g.drain()
}

func (g *guest) linkClosed(*peerlink.Peer) {
	g.m.Messages.Connect(g.m.clock.Now, nil)
	g.lobby.Disconnect()
	g.drain()
}

// unreadable ignores the message. A host that says nothing readable is lost by the usual deadlines.
func (g *guest) unreadable(*peerlink.Peer) {}

func (g *guest) markLinked() {
	if !g.host.Linked() {
		g.host.MarkLinked()
		g.vote.metHost = true
		g.m.sharing.relink()
		g.m.Messages.Connect(g.m.clock.Now, func(p messaging.Packet) { sendMessages(g.host, p) })
	}
}

func (g *guest) hearLobby(_ *peerlink.Peer, message lobby.Message) {
	m := g.m
	switch message := message.(type) {
	case lobby.Challenge:
		// The link counts only once the host has taken the proof.
	case lobby.Status:
		if message.Removal != nil {
			g.noteRemoval(message.Removal)
			return
		}
		g.leaveRun()
		for _, linked := range message.Linked {
			if !message.Closed || linked.ID == m.Player.Self || linked.ID == g.host.ID {
				m.archive.NotePresent(linked.ID)
			}
		}
	case lobby.Plan:
		g.leaveRun()
	default:
		g.markLinked()
	}
	if !m.released {
		g.lobby.Receive(m.clock.Now, message)
		g.drain()
	}
}

func (g *guest) noteRemoval(frame []byte) {
	message, _ := signal.Decode(frame)
	if order, ok := message.(signal.Dismiss); ok && order.Member == g.m.Player.Self {
		g.m.Server.NoteRemoval(&signal.Error{Cause: order.Cause, Text: order.Text, Detail: order.Detail})
	}
}

// leaveRun lets go of a run that the host has moved on from, once it has played what it has of that.
func (g *guest) leaveRun() {
	m := g.m
	g.markLinked()
	if m.play != nil {
		m.playFinale()
	}
	for m.play != nil && !m.released { // a tick may itself let go of the run
		before := m.play.run.Session.Status().Step
		m.play.tick()
		if m.play != nil && m.play.run.Session.Status().Step == before {
			break
		}
	}
	if !m.released && m.Player.Stage() == lobby.Playing {
		m.returnToLobby()
	}
}

func (g *guest) hear(_ *peerlink.Peer, message wire.Message) {
	g.markLinked()
	switch message := message.(type) {
	case wire.Vouch:
		g.vote.passOn(message)
	case wire.Note:
		g.m.keepNote(g.host.ID, message.Data)
	case wire.Ending:
		g.committed, g.committedAt = signal.Ending(message), g.m.clock.Now
	case wire.Shared:
		g.m.sharing.hear(message)
	case wire.Pull:
		g.handOver(message)
	case wire.Chunk:
		if g.host.Transfer != nil {
			g.catchUp(message)
		}
	}
}

// handOver gives a new host the steps that only this guest may have. If it
// cannot, the host goes on without them.
func (g *guest) handOver(pull wire.Pull) {
	r := g.m.Run()
	if r == nil || g.host.SendingTransfer() {
		return
	}
	t, err := r.Transfer(pull.Position, true)
	if errors.Is(err, lockstep.ErrRunOver) {
		t, err = r.LastSteps() // the host needs a snapshot, and must play the last step itself
	}
	if err == nil {
		err = sendTransfer(g.host, t)
	}
	if err != nil {
		g.m.owner.Warn(err)
	}
}

// catchUp takes a chunk of what the host says that this guest lacks, and follows the host once it has all.
func (g *guest) catchUp(chunk wire.Chunk) {
	m := g.m
	t, err := m.receiveChunk(g.host, chunk)
	if err == nil && t != nil {
		err = m.apply(*t, g.joining)
	}
	switch {
	case err != nil:
		m.owner.Fail(transferFailure(err))
	case t != nil && !m.released:
		m.play.run.Session.Follow(g.host.ID)
		// The ending of a run from an earlier term comes from a host that never led it.
		if uint32(t.Term) == m.Server.Room.Term {
			m.play.run.NoteHost()
		}
	}
}

func (g *guest) acknowledgeEnding() {
	if g.m.play.run.Is(g.committed) {
		g.host.Send(peerlink.Reliable, wire.Encode(wire.Ending(g.m.finished)))
		g.committed = signal.Ending{}
	}
}

// lacksLastSteps reports whether the run ended while this guest was still catching up, so that
// only a new link will bring it the rest.
func (g *guest) lacksLastSteps() bool {
	r := g.m.Run()
	if r == nil || r.Game.Over || !r.Is(g.committed) {
		return false
	}
	busy := r.Checking() || g.host.Transfer != nil || r.Session.Status().Step < r.Session.Position().Step
	return !busy && g.m.clock.Since(g.committedAt) >= ending.AskInterval
}
