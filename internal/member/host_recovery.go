package member

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/coopkit/coopkit/internal/fault"
	"github.com/coopkit/coopkit/internal/peerlink"
	"github.com/coopkit/coopkit/internal/wire"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// recovery is a new host's way into its term. It waits for the survivors to link, takes the run
// from the one that has come furthest, and then leads it or opens a lobby.
type recovery struct {
	h      *Host
	search *lockstep.Recovery
	// former is the host before, which is not waited for.
	former signal.MemberID
}

func newRecovery(h *Host, former signal.MemberID) *recovery {
	room := &h.m.Server.Room
	var players []lockstep.Peer
	for _, other := range room.Members {
		if !other.Spectator {
			players = append(players, other.ID)
		}
	}
	if h.m.Server.Dedicated() {
		former = 0 // a guest who has stood in for it is still there, and has come furthest
	}
	return &recovery{h: h, search: lockstep.NewRecovery(lockstep.Term(room.Term), players), former: former}
}

func (r *recovery) waited() time.Duration { return r.h.m.clock.Since(r.h.since) }

func (r *recovery) tick() {
	h, m := r.h, r.h.m
	if r.pulling() || slices.ContainsFunc(m.Server.Room.Members, r.awaits) {
		return
	}
	best, found := r.search.Furthest(m.position(), r.survivors)
	if !found && m.mayHaveMissedEnd() && r.recallEnd() {
		return
	}
	anyLinked := slices.ContainsFunc(h.guests, func(g *remote) bool { return g.peer.Linked() })
	switch {
	case found:
		r.pull(h.guest(best))
	case m.play == nil:
		h.Rematch() // the host was lost before its plan reached anybody
	case m.ended() && !m.Server.Room.Started && anyLinked:
		h.openLobby(h.lobby.Open) // the others have gone on from that run
	default:
		r.lead()
	}
}

func (r *recovery) awaits(other signal.Member) bool {
	m := r.h.m
	switch {
	case other.ID == m.Player.Self || other.Spectator || m.links.Linked(other.ID):
		return false
	case m.Server.JustReturned():
		return true // the outage may have been everybody's, and this peer only the first back
	}
	return other.ID != r.former && !other.Away && r.waited() < r.patience(other.ID)
}

// handBackLimit is how long a dedicated host waits for a survivor that it must not miss.
const handBackLimit = 20 * time.Second

// patience is longer for a dedicated host, which would else undo what was played without it. It
// needs some survivor, and best the guest who stood in, whom the roster lists next to it.
func (r *recovery) patience(with signal.MemberID) time.Duration {
	m := r.h.m
	hasRun := func(g *remote) bool { return g.peer.Linked() && g.hello.RunID != 0 }
	needed := with == m.Server.Room.Members[1].ID || !slices.ContainsFunc(r.h.guests, hasRun)
	if m.Server.Dedicated() && m.has(rules.Migration) && needed {
		return handBackLimit
	}
	return lockstep.SurvivorLimit
}

// survivors yields the linked guests that have a run which could be carried on.
func (r *recovery) survivors(yield func(lockstep.Peer, lockstep.Position) bool) {
	m, room := r.h.m, &r.h.m.Server.Room
	if !m.has(rules.Migration) {
		return
	}
	inLobby := m.play == nil && !room.Started
	for _, g := range r.h.guests {
		at := g.hello.Position
		ended := room.Ending.Covers(uint32(at.Run))
		overruled := ended && at.Digest != room.Ending.Digest
		usable := g.hello.Fingerprint == m.Player.Game.Fingerprint && g.hello.RunID != 0 && !overruled
		wanted := !inLobby || ended && m.mayHaveMissedEnd() // for itself, and for any guest that lacks it
		if !g.peer.Linked() || !usable || !wanted {
			continue
		}
		if r.outdated(g.hello) || r.isPast(g.hello) {
			continue
		}
		if !yield(g.peer.ID, at) {
			return
		}
	}
}

// isPast reports whether a survivor has finished a run that the host must not go back into, since
// it has had that ending or awaits another. Any other ended run is pulled, for those who lack its end.
func (r *recovery) isPast(survivor lobby.Hello) bool {
	m := r.h.m
	theirs, own := uint32(survivor.Position.Run), uint32(m.position().Run)
	if theirs == own || !survivor.Finished.Covers(theirs) {
		return false
	}
	awaitsEnding := m.play != nil && !m.finished.Covers(own)
	return m.finished.Covers(theirs) || awaitsEnding
}

// outdated reports whether a survivor's run is of no use to a dedicated host that has just started:
// it has ended, or the host's save of the same world has come further.
func (r *recovery) outdated(survivor lobby.Hello) bool {
	m, at := r.h.m, survivor.Position
	if !m.Server.Dedicated() || m.play != nil {
		return false
	}
	save, world := m.Player.Save, cmp.Or(survivor.Resumed.First, survivor.RunID)
	behind := save != nil && save.Resumed.First == world && at.Step < save.Snapshot.Step
	return behind || m.Server.Room.Ending.Covers(uint32(at.Run))
}

func (r *recovery) pull(g *remote) {
	m := r.h.m
	if g.hello.Position.Run != m.position().Run && !r.hasMatchOf(g.hello) {
		return
	}
	r.search.Ask(g.peer.ID, m.clock.Now)
	g.peer.Transfer = &peerlink.Download{}
	g.peer.Send(peerlink.Reliable, wire.Encode(wire.Pull{Position: m.position()}))
}

// hasMatchOf reports whether the host can carry on a survivor's run whose start it has
// missed. If it cannot do so soon it leaves, which names another.
func (r *recovery) hasMatchOf(survivor lobby.Hello) bool {
	m := r.h.m
	switch ready := m.Player.Load(survivor.Settings); {
	case ready && m.Player.LoadedGame().Fingerprint.Match == survivor.Match:
		return true
	case ready:
		m.owner.Fail(m.Player.LoadedGame().MatchMismatch(survivor))
	case m.Server.Dedicated() && !m.Player.LoadOverdue(r.waited()): // no other could take its place
	case r.waited() >= lockstep.SurvivorLimit+lockstep.PullLimit:
		m.owner.Fail(fault.Content.Wrap(errors.New("the match did not load in time to take over the run")))
	}
	return false
}

// pulling reports whether a survivor's transfer is still worth waiting for.
func (r *recovery) pulling() bool {
	asked, asking := r.search.Asked()
	if !asking {
		return false
	}
	peer := r.h.guest(asked).peer
	received, _ := peer.Transfer.Progress()
	if !r.search.Overdue(r.h.m.clock.Now, received) {
		return true
	}
	r.endPull(peer)
	return false
}

func (r *recovery) endPull(peer *peerlink.Peer) {
	peer.Transfer = nil
	r.search.Done()
}

// giveUpOn ends any wait for a survivor whose transfer has been cancelled. It is not asked again,
// or a new link would start its time afresh.
func (r *recovery) giveUpOn(id signal.MemberID) {
	if asked, asking := r.search.Asked(); asking && asked == id {
		r.search.Done()
	}
}

// receive takes a chunk of what was pulled.
func (r *recovery) receive(g *remote, chunk wire.Chunk) {
	m := r.h.m
	had := m.position().Run
	t, err := m.receiveChunk(g.peer, chunk)
	if err == nil && t == nil {
		return
	}
	r.endPull(g.peer)
	if err == nil {
		err = m.apply(*t, lobby.Plan{ID: g.hello.RunID, Settings: g.hello.Settings, Resumed: g.hello.Resumed})
	}
	if err != nil {
		m.owner.Warn(err)
	} else if m.position().Run != had {
		r.h.lobby.Inherit(g.hello)
		r.h.drain()
	}
}

// recallEnd has a program that may have missed a run's end fetch that from the server, now that it
// hosts. It reports whether the host must wait for that.
func (r *recovery) recallEnd() (waits bool) {
	m, finale := r.h.m, &r.h.m.finale
	finale.Ask(m.Server, lockstep.Serial(m.Server.Room.Ending.Run), m.clock.Now)
	waited := min(r.waited(), m.clock.Since(finale.AskedAt))
	if !finale.Answered {
		return waited < lockstep.SurvivorLimit
	}
	kept := finale.Copy
	if kept == nil || !kept.HasPlayer(m.Player.Self) {
		return false
	}
	if !m.Player.Load(kept.Plan.Settings) {
		return !m.Player.LoadOverdue(waited)
	}
	if kept.Plan.Check(m.Player.LoadedGame(), m.Player.Self) == nil {
		m.playFinale()
	}
	return false
}

// lead ends the recovery, once this peer has simulated all the steps that it has.
func (r *recovery) lead() {
	h, m := r.h, r.h.m
	self, run := m.Player.Self, m.play.run
	session := run.Session.Lead(lockstep.Term(m.Server.Room.Term), h.lobby.Seat(*m.Server.Member(self)))
	if session == nil {
		return
	}
	if m.hasSlot(self) && !run.Holds(self) && !m.ended() {
		// The steps that it fetched had put it out. Leaving names another successor.
		m.owner.Fail(fault.Removed.Wrap(lockstep.ErrSeatGone))
		return
	}
	h.recovery = nil
	h.takeCharge()
	m.Player.Setup.Resumes = false
	h.lobby.Close()
	h.drain()
	h.catchUp.removeLeavers()
	if !m.links.Linked(r.former) {
		session.StepAway(r.former)
	}
	for _, g := range h.guests {
		if g.peer.Linked() {
			h.catchUp.welcome(g)
		}
	}
	session.Begin()
	run.NoteHost()
}
