package member

import (
	"errors"
	"fmt"

	"github.com/coopkit/coopkit/internal/ending"
	"github.com/coopkit/coopkit/internal/fault"
	"github.com/coopkit/coopkit/internal/peerlink"
	"github.com/coopkit/coopkit/internal/run"
	"github.com/coopkit/coopkit/internal/sim"
	"github.com/coopkit/coopkit/internal/wire"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// Run returns the member's run, or nil. It outlasts Release.
func (m *Member) Run() *run.Run {
	if m.play == nil {
		return nil
	}
	return m.play.run
}

func (m *Member) hasSlot(id signal.MemberID) bool {
	return m.play != nil && m.play.run.SlotOf(id) != rules.NoSlot
}

// position returns how far the member's run has come.
func (m *Member) position() lockstep.Position {
	if m.play == nil {
		return lockstep.Position{}
	}
	return m.play.run.Session.Position()
}

// startRun starts a run from a plan, or fails the seat.
func (m *Member) startRun(plan lobby.Plan) {
	r, err := run.New(&m.env, plan)
	if err != nil {
		m.owner.Fail(err)
		return
	}
	m.install(r)
	r.Begin(plan)
}

func (m *Member) install(r *run.Run) {
	m.retireRun()
	m.play = &play{m: m, run: r, commit: ending.NewCommit(r, m.Server, m.clock)}
	m.Player.EnterRun(r.Serial)
	m.adoptCouch(r.Session.Roster())
}

// adoptCouch gives a program that has taken a seat back the players that the seat has in the run.
func (m *Member) adoptCouch(roster lockstep.Roster) {
	slots := roster.SlotsOf(m.Player.Self)
	if len(slots) <= 1+len(m.Player.Couch) {
		return
	}
	var couch lobby.Couch
	for _, slot := range slots[1:] {
		o := roster.At(slot)
		couch = append(couch, lockstep.LocalPlayer{Name: signal.CleanName(o.Name), Pick: o.Pick})
	}
	m.setCouch(couch)
}

// apply brings the member's run to another peer's position. A transfer of another run
// replaces it, as that of a plan. An error leaves all as it was.
func (m *Member) apply(t lockstep.Transfer, plan lobby.Plan) error {
	if p := m.play; p != nil && p.run.Serial == t.Run {
		err := p.run.Apply(t)
		if err == nil {
			p.stranded = nil
		}
		return err
	}
	r, err := run.Resume(&m.env, t, plan)
	if err != nil {
		return err
	}
	m.install(r)
	r.Restart(0)
	return nil
}

// returnToLobby lets go of a run that the room has moved on from.
func (m *Member) returnToLobby() {
	if m.play != nil {
		m.Server.ClearReady()
	}
	m.retireRun()
	m.Player.ReturnToLobby()
	for _, p := range m.links.Peers() {
		p.Excuse()
		p.CancelTransfers()
	}
}

// retireRun lets go of the run, and keeps it for the absent if it has ended.
func (m *Member) retireRun() {
	p := m.play
	if p == nil {
		return
	}
	p.run.CancelPredictions()
	m.owner.Retiring(p.run)
	p.run.Close()
	if p.run.Committed() && m.has(rules.Rejoin) && !m.env.Offline {
		m.archive.Add(p.run, p.absentPlayers(), m.clock.Now+m.Server.OutageLimit())
	}
	m.play = nil
}

// playFinale takes the server's copy of the last steps, if one has come and is still needed.
func (m *Member) playFinale() {
	kept := m.finale.Copy
	if kept == nil || m.play != nil && !m.play.commit.Overruled() {
		return
	}
	m.finale.Copy = nil
	if m.leads() {
		m.beginTerm(m.Player.Self) // it has no room left, and must lead anew from other steps
	}
	if m.play != nil {
		m.play.run.Session.Detach()
	}
	if err := m.apply(kept.Steps, kept.Plan); err != nil {
		m.owner.Warn(err)
		return
	}
	m.Player.LearnKeys(kept.Keys)
}

// mayHaveMissedEnd reports whether the program has taken a seat back, and has seen nothing of a
// run that has ended in its room.
func (m *Member) mayHaveMissedEnd() bool {
	sawNoRun := m.play == nil && m.finished.Run == 0
	return m.Server.Seat.Claim > 1 && sawNoRun && m.Server.Room.Ending.Run != 0
}

func sendTransfer(p *peerlink.Peer, t lockstep.Transfer) error {
	data, _ := t.AppendBinary(nil) // it never fails
	return p.SendTransfer(data)
}

// receiveChunk takes a chunk of the transfer that is expected from a peer, and returns that once it is whole.
func (m *Member) receiveChunk(p *peerlink.Peer, chunk wire.Chunk) (t *lockstep.Transfer, err error) {
	download := p.Transfer
	data, whole, err := download.Add(chunk, peerlink.MaxTransfer)
	if whole {
		t = &lockstep.Transfer{}
		err = t.UnmarshalBinary(data)
	}
	if err != nil {
		return nil, err
	}
	if received, total := download.Progress(); total > peerlink.MaxFrame || whole && t.Snapshot != nil {
		m.owner.Syncing(received, total)
	}
	if whole {
		p.Transfer = nil
	}
	return t, nil
}

func transferFailure(err error) error {
	if errors.Is(err, lockstep.ErrSnapshotHash) || errors.Is(err, sim.ErrLoad) {
		return fault.Bug.Wrap(err)
	}
	return fault.BadInput.Wrap(fmt.Errorf("the host's snapshot: %w", err))
}
