package member

import (
	"errors"
	"slices"

	"github.com/coopkit/coopkit/internal/fault"
	"github.com/coopkit/coopkit/internal/run"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

var errSaveLost = fault.HostLost.Wrap(errors.New("the host has left, and only it had the save"))

// resume starts the run of a plan that goes on from a save. The guests get that as late joiners would.
func (h *Host) resume(plan lobby.Plan, save *lobby.Save) {
	m := h.m
	r, err := run.Reopen(&m.env, plan, save)
	if err != nil {
		m.owner.Fail(err)
		return
	}
	m.install(r)
	r.Restart(0)
	r.Session.Lead(plan.Term, h.lobby.Seat(*m.Server.Member(m.Player.Self)))
	if !m.released {
		h.seatGuests(plan, checkingPlan)
	}
}

// takeCharge follows the start of a run, and a migration.
func (h *Host) takeCharge() {
	if h.m.Player.Setup.KeepSlots {
		h.m.play.run.Session.Host().KeepSlots()
	}
}

// awaitsDownloads reports whether a resumed run waits for its guests to have the state.
func (h *Host) awaitsDownloads() bool {
	return h.lobby.State() == lobby.Confirming && h.m.Player.Setup.Resumes
}

// noteDownloads tells the lobby of a guest's consent only then, so that no step goes ahead without it.
func (h *Host) noteDownloads() {
	if !h.awaitsDownloads() {
		return
	}
	r := h.m.play.run
	for _, g := range h.guests {
		if g.stage == playingEnding || r.Session.Host().Feeds(g.peer.ID) {
			h.lobby.Receive(g.peer.ID, lobby.Verdict{Run: r.Serial, Accepted: true})
		}
	}
}

// reopenIfDeserted takes a dedicated host back to the lobby with its world, if no newcomer could get into its run.
func (h *Host) reopenIfDeserted() {
	m := h.m
	takesPart := func(other signal.Member) bool { return other.ID != m.Player.Self && !h.lobby.SitsOut(other.ID) }
	if m.released || m.has(rules.LateJoin) || slices.ContainsFunc(m.Server.Room.Members, takesPart) {
		return
	}
	if r := m.Run(); r.Idle() && r.Session.Status().Phase == lockstep.Running {
		save, err := r.Save(false)
		if err != nil {
			m.owner.Fail(fault.Bug.Wrap(err))
			return
		}
		m.Player.Save, m.Player.Setup.Resumes = save.ForLobby(), true
		h.openLobby(h.lobby.Reopen)
	}
}

// FreeSlot has a slot that is away leave the run for good.
func (h *Host) FreeSlot(slot rules.Slot) {
	if r := h.m.Run(); r != nil && r.Session.Host() != nil {
		r.Session.Host().Free(slot)
	}
}

// ChooseSlot asks for one of the host's save.
func (m *Member) ChooseSlot(slot rules.Slot) {
	switch role := m.role.(type) {
	case *Host:
		role.lobby.ChooseSlot(slot)
	case *guest:
		role.lobby.ChooseSlot(slot)
		role.drain()
	}
}
