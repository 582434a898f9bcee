package member

import (
	"cmp"

	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// State says where the host's lobby stands.
func (h *Host) State() lobby.State { return h.lobby.State() }

// Start starts the run, if the lobby can.
func (h *Host) Start() {
	h.lobby.Start(h.m.clock.Now)
	h.drain()
}

// Preload has the room load the match, and holds the run back until Release. It reports
// whether it will. If the host's own load fails, all are back in the lobby.
func (h *Host) Preload() bool {
	h.Rematch()
	return h.lobby.Preload(h.m.clock.Now)
}

// Release lets a preload go on.
func (h *Host) Release() { h.lobby.Release() }

// Loaded reports whether a start waits for nobody to load.
func (h *Host) Loaded() bool { return h.lobby.Loaded() }

// Abort brings the room back to the lobby, from a load or a run that has ended.
func (h *Host) Abort() {
	h.lobby.Abort()
	h.Rematch()
}

// Rematch goes back to the lobby from a room that was closed, unless its run goes on.
func (h *Host) Rematch() {
	m := h.m
	switch {
	case h.lobby.State().BeforeRun() || m.play != nil && !m.ended():
	case m.Server.Lost():
		m.owner.Fail(cmp.Or(m.Server.Outage.LostBy, errAlone))
	default:
		h.openLobby(h.lobby.Reopen)
		h.rosterChanged(false)
	}
}

// SetSetup replaces the setup, unless the room has started or is a match's.
func (h *Host) SetSetup(setup lobby.Setup) {
	if h.lobby.SetSetup(setup) {
		h.shareSetup()
	}
}

// SetPace changes the pace of the run that the host leads.
func (h *Host) SetPace(pace rules.Pace) {
	if r := h.m.Run(); r != nil && r.Session.Host() != nil {
		r.Session.Host().SetPace(pace)
	}
}

// Kick puts a guest out of the room, and out of any run, for good.
func (h *Host) Kick(id signal.MemberID) {
	if id != h.m.Player.Self {
		h.expel(id, rules.Kicked, removedFor(rules.Kicked))
	}
}
