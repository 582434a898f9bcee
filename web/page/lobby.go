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

// lobby takes a player from the page's address into a room, and from one run to the next.
type lobby[G any] struct {
	client *coop.Client[G]
	game   *Game[G]
	online bool
	stored storage
	// worlds is nil for a game without saves.
	worlds *worlds
	// asksName says that a late joiner with no name can type one first.
	asksName bool
	// isOpenElsewhere waits to hear whether another tab is in a room.
	isOpenElsewhere func(code string) bool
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
	// world is the one that the lobby goes on from.
	world worldID
	alone bool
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
	l.join(code, token)
	l.returning = token != "" && string(token.Code()) == code || code == l.stored.get(itemHosted)
}

func (l *lobby[G]) join(code string, token coop.Token) {
	l.begin("Joining…")
	attempt := l.attempts
	l.after(nil, func() {
		// Two tabs have one key, so the second would take a slot that the world keeps for good.
		twice := l.worlds != nil && l.isOpenElsewhere(code)
		if l.worlds != nil {
			_ = l.worlds.refresh() // opening a room will say what is wrong
		}
		switch {
		case attempt != l.attempts:
		case twice:
			l.client.Leave()
			l.fail(coop.Failed{Message: "this browser is in that room already, in another tab"})
		default:
			l.client.Join(code, coop.JoinOptions{Name: l.name, Token: token, SitOut: l.asksName && l.name == ""})
		}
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
			l.fail(coop.Failed{Reason: coop.ReasonSave, Message: err.Error()})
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
		l.world, options.Resume, err = l.worlds.read(l.chosen)
	}
	return options, err
}

// choose names the world of the next room. A lobby opens again on it.
func (l *lobby[G]) choose(id worldID) {
	l.chosen, l.changed = choice{made: true, id: id}, true
	if l.stage != stageFailed {
		l.open(l.alone)
	}
}

// selected returns the world that the lobby is on, or else that of the next room.
func (l *lobby[G]) selected() worldID {
	if l.stage == stageFailed {
		return l.chosen.among(l.worlds.listed())
	}
	return l.world
}

// forget deletes a world, and chooses a new game.
func (l *lobby[G]) forget(id worldID) {
	l.after(l.client.Leave(), func() {
		if err := l.worlds.forget(id); err != nil {
			l.fail(coop.Failed{Message: "the save cannot be deleted: " + err.Error()})
			return
		}
		l.choose(0)
	})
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
	if e.Resumed.Run == 0 {
		l.world = 0 // as in a rematch
	}
	var own []world
	if l.worlds != nil {
		own = l.worlds.listed()
	}
	report := l.report
	l.panel = panelOf(e, own)
	l.report = report
}

func (l *lobby[G]) fail(e coop.Failed) {
	gone := slices.Contains([]signal.Cause{signal.RoomEnded, signal.UnknownCode}, e.Cause) || e.Reason == coop.ReasonHostLost
	if l.returning && gone {
		l.open(false)
		return
	}
	l.panel = panel{stage: stageFailed, status: "Sorry: " + e.Message + ".", canChoose: true}
	l.changed = true
	if e.Reason == coop.ReasonSave {
		l.status = "Your saved game cannot go on, but you can host a new one. (" + e.Message + ")"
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
