package member

import (
	"github.com/coopkit/coopkit/lobby"
	"github.com/coopkit/coopkit/rules"
)

// Host returns what only the host can do, or nil for any other member.
func (m *Member) Host() *Host {
	h, _ := m.role.(*Host)
	return h
}

// undecided reports whether the player's pick and ready flag can still change.
func (m *Member) undecided() bool {
	if m.play != nil {
		return false
	}
	if h := m.Host(); h != nil {
		return h.State() != lobby.Starting
	}
	return !m.Server.Room.Started || m.has(rules.LateJoin)
}

// Choose changes the player's pick, until the host has started.
func (m *Member) Choose(pick string) {
	if m.undecided() && m.Server.Choose(pick) && m.role != nil {
		m.role.rosterChanged(false)
	}
}

// SetReady changes the player's ready flag, likewise.
func (m *Member) SetReady(ready bool) {
	if m.undecided() && m.Server.SetReady(ready) && m.role != nil {
		m.role.rosterChanged(false)
	}
}

// Rename changes the player's name, likewise.
func (m *Member) Rename(name string) {
	if m.undecided() && name != "" {
		m.Server.Rename(name)
		if m.role != nil {
			m.role.rosterChanged(false)
		}
	}
}

// SetCouch changes the further players, likewise.
func (m *Member) SetCouch(couch lobby.Couch) {
	if m.undecided() {
		m.setCouch(couch)
	}
}

func (m *Member) setCouch(couch lobby.Couch) {
	m.Player.Couch = couch
	m.Server.SetCouch(uint8(len(couch)))
	switch role := m.role.(type) {
	case *Host:
		role.lobby.SetCouch(couch)
	case *guest:
		role.lobby.SetCouch(couch)
		role.drain()
	}
}

// SitOut takes a guest out of the load or the run under way, to wait in the lobby. With false it takes part after all.
func (m *Member) SitOut(out bool) {
	g, isGuest := m.role.(*guest)
	if !isGuest || out == m.Player.SitsOut {
		return
	}
	if out {
		m.returnToLobby()
	}
	g.lobby.SitOut(out)
	g.drain()
}

// Waits reports whether the room has a load or a run in which this guest has no part.
func (m *Member) Waits() bool {
	g, isGuest := m.role.(*guest)
	return isGuest && (m.Player.SitsOut || g.lobby.Status().Closed && m.Player.Stage() == lobby.Waiting)
}

// SetLoadout replaces the player's loadout for the runs to come.
func (m *Member) SetLoadout(loadout []byte) {
	m.Player.Loadout = loadout
	if g, ok := m.role.(*guest); ok {
		g.lobby.SetLoadout(loadout)
		g.drain()
	}
}

// GoOnAlone stops waiting for the others on the next tick, if the run stands still.
func (m *Member) GoOnAlone() {
	if m.play != nil && m.play.run.Hostless() {
		m.play.wantsAlone = true
	}
}

// FailLoad fails the seat, unless it is a host whose preload can be called off.
func (m *Member) FailLoad(err error) {
	m.owner.LoadFailed(err)
	if h := m.Host(); h != nil && h.lobby.Preloading() {
		h.Abort()
	} else {
		m.owner.Fail(err)
	}
}

// Park closes the links of a party's member, as it goes to a match.
func (m *Member) Park() {
	if h := m.Host(); h != nil && h.State() == lobby.Starting {
		h.openLobby(h.lobby.Open) // the match was there first, and the next roster has the room reopened
	}
	m.links.Close()
	m.Messages.Connect(m.clock.Now, nil)
}

// Unpark brings it back. Its term starts afresh, so that no deadline counts the time away.
func (m *Member) Unpark() {
	m.Server.Unpark()
	m.SetReady(false)
	m.beginTerm(m.Server.Room.Host)
	m.role.rosterChanged(false)
}
