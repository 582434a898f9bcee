package member

import (
	"slices"

	"github.com/coopkit/coopkit/internal/run"
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/lockstep"
	"github.com/coopkit/coopkit/signal"
)

// Phase is how far a member has come, as coop.Phase describes it.
type Phase uint8

// The phases. The last four are those of the run.
const (
	Opening Phase = iota
	InLobby
	Loading
	Joining
	Running
	Comparing
	Ended
)

// Phase reads the states of the lobby and the run.
func (m *Member) Phase() Phase {
	switch stage := m.Player.Stage(); {
	case m.role == nil:
		return Opening
	case m.play != nil:
		return Joining + Phase(m.play.run.Phase()-run.Joining)
	case stage == lobby.Playing:
		return Joining
	case stage == lobby.Loading:
		return Loading
	}
	return InLobby
}

// AtRest reports whether the member is a dedicated host that only waits for a guest.
func (m *Member) AtRest() bool {
	if !m.Server.Dedicated() || !m.Server.Connected() {
		return false
	}
	company := slices.ContainsFunc(m.Server.Room.Members, func(other signal.Member) bool { return !other.Away && !other.Dedicated })
	return !company && (m.Phase() == InLobby || m.play != nil && m.play.run.Idle())
}

// Lobby returns the lobby as this member knows it.
func (m *Member) Lobby() lobby.Status {
	switch role := m.role.(type) {
	case *Host:
		return role.lobby.Status()
	case *guest:
		return role.lobby.Status()
	}
	return lobby.Status{}
}

// Standing is how a member stands with the others.
type Standing struct {
	// InTouch says that a guest hears its host, or that a host has recovered any run and is not cut off.
	InTouch bool
	// NoRematch says why the room is gone, after a run's end. Deserted says that the host is too.
	NoRematch string
	Deserted  bool
}

// Standing reads the state of the role.
func (m *Member) Standing() (s Standing) {
	if m.play != nil {
		s.NoRematch = m.play.noRematch
	}
	switch role := m.role.(type) {
	case *Host:
		s.InTouch = role.inTouch()
	case *guest:
		s.InTouch = role.hears()
		s.Deserted = m.Phase() == Ended && s.NoRematch != "" && !role.host.Heard(lockstep.SilenceLimit)
	}
	return s
}
