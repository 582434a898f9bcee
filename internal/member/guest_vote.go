package member

import (
	"time"

	"github.com/coopkit/coopkit/internal/peerlink"
	"github.com/coopkit/coopkit/internal/wire"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

const (
	// lobbyPatience is the silence that a guest bears in an open lobby, where a stall holds up no play.
	lobbyPatience = 8 * time.Second
	// vouchInterval is how often a guest repeats a nonce. It goes unreliably, since a
	// reliable message on a bad link can wait for seconds behind a lost one.
	vouchInterval = 100 * time.Millisecond
	// deadAfter is the silence that shows a host to be dead, if it began within sameMoment of
	// the server's losing that host.
	deadAfter, sameMoment = 200 * time.Millisecond, 400 * time.Millisecond
	// deadPackets is the fewest that this silence must lack, since a run may send seldom.
	deadPackets = 6
)

// vote is what a guest tells the server, which decides on a migration and chooses the successor.
type vote struct {
	g *guest
	// reported is what the server knows, if told.
	reported signal.Report
	told     bool
	// metHost says that there has been a link in this term.
	metHost bool
	// nonce is the server's latest request for a proof that the guest hears the host, or zero once
	// one has gone back. The host was last asked to vouch for that at askedAt.
	nonce   signal.Nonce
	askedAt time.Duration
	// presentAt is the last time at which the server had the host's connection.
	presentAt time.Duration
}

func (v *vote) tick() {
	g, m := v.g, v.g.m
	if host := m.Server.Member(g.host.ID); host != nil && !host.Away {
		v.presentAt = m.clock.Now
	}
	hears := g.hears() && !v.hostDied() || v.bearsWithHost()
	report := signal.Report{Term: m.Server.Room.Term, Hears: hears, Able: v.able(), SitsOut: m.Waits()}
	if m.Server.Connected() && (!v.told || report != v.reported) {
		v.reported, v.told = report, true
		m.Server.Send(report)
	}
	if v.nonce != (signal.Nonce{}) && g.hears() && m.clock.Since(v.askedAt) >= vouchInterval {
		v.askedAt = m.clock.Now
		g.host.Send(peerlink.Unreliable, wire.Encode(wire.Vouch{Nonce: v.nonce}))
	}
}

// hostDied reports whether a run's host has lost its link and its connection at the same moment, as
// a killed program does. A later hiccup of a host that has no connection gets the usual time.
func (v *vote) hostDied() bool {
	m, host := v.g.m, v.g.host
	away := v.presentAt < m.clock.Now && !m.absent(host.ID)
	together := host.HeardAt() < v.presentAt+sameMoment
	if !away || !together || m.play == nil || m.ended() {
		return false
	}
	return host.Silence() >= max(deadAfter, deadPackets*m.play.run.Session.Stats().PacketGap)
}

// able reports whether this guest could take over. Whoever was in the lobby can host it, or
// fetch a run that it missed the start of. A newcomer to a run has nothing to carry on with.
func (v *vote) able() bool {
	m := v.g.m
	switch {
	case m.env.Spectate || m.Player.SitsOut && m.Server.Room.Started:
		return false
	case m.play != nil:
		return !m.play.missedEnding()
	}
	return !m.Server.Room.Started || v.reported.Able && !v.g.lobby.JoinsLate()
}

// bearsWithHost reports whether a lobby's silent host may be only busy, since the server still has it.
func (v *vote) bearsWithHost() bool {
	m, room := v.g.m, &v.g.m.Server.Room
	openLobby := m.play == nil && !room.Started && room.Match == nil
	if !openLobby || !v.metHost || !m.has(rules.Migration) {
		return false
	}
	host := m.Server.Member(room.Host)
	present := host != nil && !host.Away && !m.absent(host.ID)
	return present && v.g.host.Silence() < lobbyPatience
}

// probed takes the server's doubt. It may have stopped believing the last report.
func (v *vote) probed(nonce signal.Nonce) { v.told, v.nonce = false, nonce }

// passOn sends the server one proof for each probe, so that a host cannot make its
// guest flood it. On a slow link the proof is of an earlier nonce, which does too.
func (v *vote) passOn(proof wire.Vouch) {
	if v.nonce != (signal.Nonce{}) {
		v.nonce = signal.Nonce{}
		v.g.m.Server.Send(signal.Vouch(proof))
	}
}
