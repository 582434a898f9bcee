//go:build !coopkit_dev

package page

import (
	"cmp"
	"slices"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// stage is what a page shows. The page's body has it as its data-stage, for a style sheet.
type stage string

const (
	stageOpening stage = "opening"
	stageLobby   stage = "lobby"
	stagePlaying stage = "playing"
	stageEnded   stage = "ended"
	stageFailed  stage = "failed"
)

// panel is all that the page shows around the canvas.
type panel struct {
	stage   stage
	status  string
	code    signal.Code
	players []string
	// canStart and canRepeat say which of the host's buttons work.
	canStart, canRepeat bool
	// report is a desync's file, or nil.
	report []byte
}

// lobby takes a player from the page's address into a room, and from one run to the next.
type lobby[G any] struct {
	client *coop.Client[G]
	game   *Game[G]
	online bool
	// remember is told the seat that a reload should take, or none.
	remember func(signal.Code, coop.Token)
	// after runs work, which may wait, once a channel is closed.
	after func(closed <-chan struct{}, work func())

	panel
	// attempts counts the rooms that the player has asked for.
	attempts int
	changed  bool
	name     string
	hosts    bool
	slot     rules.Slot
	// returning says that the seat is that of a reload, which may well be gone.
	returning bool
}

// enter follows the invitation in the page's address, or else opens a room.
func (l *lobby[G]) enter(code string, token coop.Token) {
	if code == "" || !l.online {
		l.open(!l.online)
		return
	}
	l.join(code, token)
	l.returning = token != "" && string(token.Code()) == code
}

func (l *lobby[G]) open(alone bool) {
	left := l.client.Leave()
	l.remember("", "")
	l.begin("Opening a room…")
	attempt := l.attempts
	l.after(left, func() { // so that the game's options can have the last seat's save
		options := l.game.host()
		options.Offline = options.Offline || alone || !l.online
		options.Name = cmp.Or(l.name, options.Name)
		if attempt == l.attempts {
			l.client.Host(options)
		}
	})
}

func (l *lobby[G]) join(code string, token coop.Token) {
	l.client.Join(code, coop.JoinOptions{Name: l.name, Token: token})
	l.begin("Joining…")
}

func (l *lobby[G]) begin(status string) {
	l.panel, l.changed = panel{stage: stageOpening, status: status}, true
	l.hosts, l.returning = false, false
	l.attempts++
}

func (l *lobby[G]) rename(name string) {
	l.name = name
	l.client.SetName(name)
}

func (l *lobby[G]) hear(e coop.Event) {
	switch e := e.(type) {
	case coop.Seated:
		l.code = e.Token.Code()
		l.remember(l.code, e.Token)
	case coop.Lobby:
		l.showLobby(e)
	case coop.Started:
		l.stage, l.status, l.canStart, l.returning = stagePlaying, "", false, false
		l.slot = e.Slot
	case coop.Migrated:
		l.hosts = e.Host == l.slot && e.Host != rules.NoSlot
	case coop.Reconnecting:
		l.status = ""
		if e.Lost {
			l.status = "Reconnecting…"
		}
	case coop.Notice:
		l.status = e.Text
	case coop.NoRematch:
		l.stage, l.status, l.canRepeat = stageFailed, "The room is gone: "+e.Message+".", false
	case coop.Desynced:
		l.report = e.File
	case coop.Failed:
		l.fail(e)
	default:
		return
	}
	l.changed = true
}

func (l *lobby[G]) showLobby(e coop.Lobby) {
	l.hosts = e.Role == coop.RoleHost
	l.panel = panel{stage: stageLobby, code: e.Code, canStart: l.hosts && e.CanStart, report: l.report}
	for _, p := range e.Players {
		l.players = append(l.players, p.Name)
	}
	switch {
	case !l.hosts:
		l.status = "Waiting for the host to start."
	case !e.CanStart:
		l.status = "Waiting for more players."
	}
}

func (l *lobby[G]) fail(e coop.Failed) {
	gone := slices.Contains([]signal.Cause{signal.RoomEnded, signal.UnknownCode}, e.Cause) || e.Reason == coop.ReasonHostLost
	if l.returning && gone {
		l.open(false)
		return
	}
	l.panel = panel{stage: stageFailed, status: "Sorry: " + e.Message + "."}
	if e.Desync != nil {
		l.report = e.Desync.File
	}
	if e.Reason != coop.ReasonHostLost { // that seat may still be there
		l.remember("", "")
	}
}

// follow comes after each frame's events, since none tells that a rematch can begin.
func (l *lobby[G]) follow() {
	if l.stage != stagePlaying || l.client.Phase() != coop.PhaseEnded {
		return
	}
	l.stage, l.canRepeat, l.changed = stageEnded, l.hosts, true
	if !l.hosts {
		l.status = "Waiting for the host to play again."
	}
}
