//go:build !coopkit_dev

package page

import (
	"cmp"
	"slices"
	"strings"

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
	// stranded says that the player is in a lobby whose host it cannot reach.
	stranded bool
	// canChoose says that the player can open a room on another world, and leave nobody behind.
	canChoose bool
	// world is the saved run that the lobby goes on from, if any.
	world coop.RunID
	// report is a desync's file, or nil.
	report []byte
}

// lobby takes a player from the page's address into a room, and from one run to the next.
type lobby[G any] struct {
	client *coop.Client[G]
	game   *Game[G]
	online bool
	stored storage
	// worlds is nil for a game without saves.
	worlds *worlds
	// remember is told the seat that a reload should take, or none.
	remember func(signal.Code, coop.Token)
	// after runs work, which may wait, once a channel is closed. With none it begins at once.
	after func(closed <-chan struct{}, work func())

	panel
	// attempts counts the rooms that the player has asked for.
	attempts int
	changed  bool
	name     string
	chosen   choice
	alone    bool
	// hasPlayed says that a run has started since the page was loaded.
	hasPlayed bool
	hosts     bool
	slot      rules.Slot
	// returning says that the room is that of a reload, or the player's own of another day, and may well be gone.
	returning bool
}

// enter follows the invitation in the page's address, or else opens a room.
func (l *lobby[G]) enter(code string, token coop.Token) {
	l.name = cmp.Or(l.name, l.stored.get(itemName))
	if code == "" || !l.online {
		l.open(!l.online)
		return
	}
	l.listWorlds()
	l.join(code, token)
	l.returning = token != "" && string(token.Code()) == code || code == l.stored.get(itemHosted)
}

// listWorlds is for the choice that a failure offers.
func (l *lobby[G]) listWorlds() {
	if l.worlds == nil {
		return
	}
	l.after(nil, func() {
		_ = l.worlds.refresh() // opening a room will say what is wrong
		l.changed = true
	})
}

func (l *lobby[G]) open(alone bool) {
	left := l.client.Leave()
	l.remember("", "")
	l.begin("Opening a room…")
	l.alone = alone
	attempt := l.attempts
	l.after(left, func() { // so that the last seat's save is there to resume
		options, err := l.hostOptions()
		switch {
		case attempt != l.attempts:
		case err != nil:
			l.fail(coop.Failed{Reason: coop.ReasonSave, Message: "the save cannot be read: " + err.Error()})
			l.changed = true
		default:
			l.client.Host(options)
		}
	})
}

func (l *lobby[G]) hostOptions() (options coop.HostOptions, err error) {
	options = l.game.host()
	options.Offline = options.Offline || l.alone || !l.online
	options.Name = cmp.Or(l.name, options.Name)
	if l.worlds != nil && options.Resume == nil {
		options.Resume, err = l.worlds.read(l.chosen)
	}
	return options, err
}

// choose names a saved run, or with zero a new game. A lobby opens again on it.
func (l *lobby[G]) choose(run coop.RunID) {
	l.chosen, l.changed = choice{made: true, run: run}, true
	if l.stage != stageFailed {
		l.open(l.alone)
	}
}

// selected returns the world that the lobby is on, or else that of the next room.
func (l *lobby[G]) selected() coop.RunID {
	if l.stage == stageFailed {
		return l.chosen.among(l.worlds.listed())
	}
	return l.world
}

// forget deletes a world, and chooses a new game.
func (l *lobby[G]) forget(run coop.RunID) {
	l.after(l.client.Leave(), func() {
		if err := l.worlds.forget(run); err != nil {
			l.fail(coop.Failed{Message: "the save cannot be deleted: " + err.Error()})
			l.changed = true
			return
		}
		l.choose(0)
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
	l.stored.set(itemName, name)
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
		l.panel = panel{stage: stagePlaying, code: l.code, players: l.players, report: l.report}
		l.slot, l.chosen = e.Slot, choice{}
		l.returning, l.hasPlayed = false, true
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
	case coop.Saved:
		l.showSaved(e)
	case coop.SaveFailed:
		if l.stage != stageFailed {
			l.status = notSaved + e.Err.Error() + "."
		}
	case coop.Desynced:
		l.report = e.File
	case coop.Failed:
		l.fail(e)
	default:
		return
	}
	l.changed = true
}

const saved, notSaved = "Saved.", "Not saved: "

// showSaved has "Saved." stand until the next autosave.
func (l *lobby[G]) showSaved(e coop.Saved) {
	switch {
	case !e.Auto && l.stage == stagePlaying:
		l.status = saved
	case l.status == saved || strings.HasPrefix(l.status, notSaved):
		l.status = ""
	}
}

func (l *lobby[G]) showLobby(e coop.Lobby) {
	l.hosts = e.Role == coop.RoleHost
	if l.hosts && e.Code != "" {
		l.stored.set(itemHosted, string(e.Code))
	}
	l.panel = panel{
		stage: stageLobby, code: e.Code, report: l.report, world: e.Resumed.Run,
		canStart: l.hosts && e.CanStart, canChoose: l.hosts && len(e.Players) == 1,
	}
	for _, p := range e.Players {
		l.players = append(l.players, p.Name)
		l.stranded = l.stranded || !l.hosts && p.ID == e.Self && !p.Linked
	}
	for _, slot := range e.Saved {
		if slot.Taker == 0 && !slot.Bot {
			l.players = append(l.players, slot.Name+" (away)")
		}
	}
	switch {
	case l.stranded:
		l.status = "Trying to reach the host…"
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
	l.panel = panel{stage: stageFailed, status: "Sorry: " + e.Message + ".", canChoose: true}
	if e.Reason == coop.ReasonSave {
		l.chosen = choice{made: true} // or no room would ever open again
	}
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
