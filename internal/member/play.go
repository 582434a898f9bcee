package member

import (
	"errors"

	"github.com/coopkit/coopkit/internal/clock"
	"github.com/coopkit/coopkit/internal/ending"
	"github.com/coopkit/coopkit/internal/run"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/signal"
)

// play is the member's present run, and what the room means for it. It outlasts a term.
type play struct {
	m      *Member
	run    *run.Run
	commit ending.Commit
	// announced says that the room and the guests have been told of the committed ending.
	announced bool
	// wantsAlone says that the app will wait no longer.
	wantsAlone bool
	// noRematch is the message of that event, once it has been sent.
	noRematch string

	// These fail a guest once it has played the steps that it has. Removed is the server's word
	// that the host has put it out. Lapsed is its word that the seat is gone, which counts once the
	// link is too. Stranded is a host that cannot be reached.
	removed, lapsed, stranded error
}

func (p *play) tick() {
	m, r := p.m, p.run
	if r.Phase() == run.Ended && r.Session.Status().Phase == lockstep.Over {
		p.tickEnding()
		return
	}
	if p.wantsAlone {
		p.wantsAlone = false
		p.goOnAlone()
	}
	stepped := r.Tick()
	if m.released {
		return
	}
	if p.cameTooLate() {
		p.goToLobby()
		return
	}
	p.tickEnding()
	var awaited []signal.MemberID
	if h := m.Host(); h != nil {
		awaited = h.lobby.Awaited()
	}
	r.Report(awaited, p.hostless())
	if err := p.failure(stepped); err != nil {
		m.owner.Fail(err)
	} else if !m.released {
		r.UpdatePhase()
	}
}

// cameTooLate reports whether the run has ended before it let this newcomer in, in a room that may have another.
func (p *play) cameTooLate() bool {
	m, r := p.m, p.run
	if r.Started() || m.hasSlot(m.Player.Self) || m.Server.Room.Match != nil {
		return false
	}
	status := r.Session.Status()
	if status.Phase != lockstep.Over || r.Checking() {
		return false
	}
	g, isGuest := m.role.(*guest)
	// Without rejoin, a host that finishes before it has sent this guest the last steps counts as lost.
	hostFinished := isGuest && errors.Is(status.Err, lockstep.ErrHostLost) && g.hears()
	return status.Err == nil || hostFinished
}

// goToLobby lets go of a run that the app was never told of. A guest asks its host for a place
// anew. A successor first commits the ending, to pass it on to those who lack it.
func (p *play) goToLobby() {
	if h := p.m.Host(); h != nil {
		p.tickEnding()
		h.Rematch()
		return
	}
	p.m.SitOut(true)
	p.m.SitOut(false)
}

// hostless reports whether the run stands still, or its ending does.
func (p *play) hostless() bool {
	if p.run.Pending() {
		endedAt, _ := p.run.LastStep()
		return p.run.Hostless() || p.m.clock.Since(endedAt) >= clock.DeafAfter
	}
	return !p.run.Game.Over && !p.m.role.hasHost()
}

// failure returns why the run cannot go on, or nil.
func (p *play) failure(stepped bool) error {
	r, status := p.run, p.run.Session.Status()
	hostLost := errors.Is(status.Err, lockstep.ErrHostLost)
	unfinished := status.Phase == lockstep.Running || r.Pending() || hostLost
	switch {
	case r.Checking() && status.Phase == lockstep.Over:
		return nil // the check has the last word
	case p.removed != nil && unfinished:
		return p.removed
	case hostLost:
		return p.m.hostLost()
	case status.Err != nil:
		return status.Err
	case status.Phase == lockstep.Running && !stepped:
		return p.stranded
	case status.Phase == lockstep.Over && !r.Started():
		return lockstep.ErrRunOver
	}
	return nil
}

func (p *play) tickEnding() {
	m, r := p.m, p.run
	if p.commit.Doubtful() {
		p.commit.Trust(p.heardSinceOutage)
	}
	if r.Pending() {
		p.decide()
	}
	if p.commit.Overruled() {
		p.seekFinale()
	}
	if !r.Committed() {
		return
	}
	p.announce()
	switch role := m.role.(type) {
	case *Host:
		role.catchUp.leaveFinale()
	case *guest:
		role.acknowledgeEnding()
	}
	if m.Server.Lost() && r.Phase() == run.Ended {
		p.tellNoRematch(m.whyLost())
	}
}

// heardSinceOutage reports whether a member is in this run again. A guest takes its host's word for all.
func (p *play) heardSinceOutage(id signal.MemberID) bool {
	peer, following := p.m.links.Peer(id), true
	if g, ok := p.m.role.(*guest); ok {
		peer, following = g.host, p.run.Session.Status().Following
	}
	// The doubt begins with the server's welcome, and the outage ends only with its roster.
	heard := peer != nil && peer.Linked() && peer.HeardAt() > max(p.m.Server.Outage.BackAt, p.commit.DoubtedAt())
	return heard && following
}

// decide commits a pending ending, if that has become safe.
func (p *play) decide() {
	m, r := p.m, p.run
	if recorded := m.Server.Room.Ending; r.Has(recorded) {
		r.Commit(lobby.RunID(recorded.ID))
		return
	}
	switch role := m.role.(type) {
	case *guest:
		if r.Has(role.committed) {
			r.Commit(lobby.RunID(role.committed.ID))
		}
	case *Host:
		if role.recovery != nil || p.commit.Overruled() {
			return
		}
		if id, safe := p.commit.Decide(m.Player.NewRunID); safe {
			r.Commit(id)
		}
	}
}

// announce follows the commit, once.
func (p *play) announce() {
	if p.announced {
		return
	}
	p.announced, p.m.finished = true, p.run.Ending()
	if h := p.m.Host(); h != nil {
		h.catchUp.announceEnding(p.run)
		h.recordEnding()
	}
}

// seekFinale turns to the server for the steps of a run that has ended without this peer. A
// guest would rather have them from its host, which can spare it the snapshot.
func (p *play) seekFinale() {
	m := p.m
	g, isGuest := m.role.(*guest)
	hostIsLate := m.Server.Room.Host == 0 || m.clock.Since(m.finale.AnsweredAt) >= clock.SuspectAfter
	switch {
	case isGuest && g.hears():
	case m.finale.Copy == nil:
		m.finale.Ask(m.Server, p.run.Serial, m.clock.Now)
	case m.leads(): // it waits for the next term
	case !isGuest || !g.lobby.Connected() && hostIsLate:
		m.playFinale()
	}
}

// missedEnding reports whether only another member can give this peer the run's ending.
func (p *play) missedEnding() bool { return p.commit.Overruled() && p.m.finale.Lacking() }

// absentPlayers lists those who may lack the ending. A guest learns who does not from the next status.
func (p *play) absentPlayers() (absent []signal.MemberID) {
	m := p.m
	h := m.Host()
	for _, other := range m.Server.Room.Members {
		present := other.ID == m.Player.Self || h != nil && h.catchUp.hasEnding(other.ID)
		if p.run.Holds(other.ID) && !present {
			absent = append(absent, other.ID)
		}
	}
	return absent
}

// tellNoRematch says, once, that the room is gone.
func (p *play) tellNoRematch(why string) {
	if p.noRematch == "" {
		p.noRematch = why
		p.m.owner.NoRematch(why)
	}
}

// finishAlone plays out a run that the others have left, or else fails the seat.
func (p *play) finishAlone(otherwise error) {
	m, r := p.m, p.run
	m.playFinale()
	switch {
	case r.Has(m.Server.Room.Ending):
		// It has the real ending after all, and only has to play it.
	case r.Pending() && m.env.Spectate:
		r.Commit(m.Player.NewRunID())
	case !p.goOnAlone():
		m.owner.Fail(otherwise)
	}
}

var errAlone = errors.New("this player has gone on alone")

// goOnAlone makes the member the host of a run of its own, with another id, and reports whether it could.
func (p *play) goOnAlone() bool {
	m, r := p.m, p.run
	if !r.Started() || r.Committed() || !r.Holds(m.Player.Self) {
		return false
	}
	former := m.Server.Room.Host
	m.Server.Secede()
	m.owner.Warn(errAlone)
	p.commit.Trust(func(signal.MemberID) bool { return true })
	p.stranded, p.lapsed = nil, nil
	r.Fork(m.Player.NewRunID(), lockstep.Term(m.Server.Room.Term))
	m.beginTerm(former)
	return true
}
