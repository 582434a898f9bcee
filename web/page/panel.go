//go:build !coopkit_dev

package page

import (
	"slices"

	"github.com/coopkit/coopkit/coop"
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
	// canEnter says that the player sits a run out, to type a name first.
	canEnter bool
	// report is a desync's file, or nil.
	report []byte
}

// panelOf takes the player's saved worlds, if it has any.
func panelOf(e coop.Lobby, own []world) panel {
	hosts := e.Role == coop.RoleHost
	p := panel{stage: stageLobby, code: e.Code, canStart: hosts && e.CanStart}
	for _, player := range e.Players {
		// The rest may be the seats of closed tabs.
		if player.Linked || player.ID == e.Self {
			p.players = append(p.players, nameIn(e, player))
		}
		if player.ID == e.Self && !hosts {
			p.stranded, p.canEnter = !player.Linked, player.Linked && player.SitsOut && e.Waits
		}
	}
	p.canChoose = hosts && len(p.players) == 1
	for _, slot := range e.Saved {
		if slot.Taker == 0 && !slot.Bot {
			p.players = append(p.players, slot.Name+" (away)")
		}
	}
	switch {
	case p.stranded:
		p.status = "Trying to reach the host…"
	case !hosts && slices.ContainsFunc(own, func(w world) bool { return w.isPast(e.Resumed) }):
		p.status = "You have a later save of this world. To go on from there, host it yourself."
	case p.canEnter:
		p.status = "The game is under way."
	case !hosts:
		p.status = "Waiting for the host to start."
	case !e.CanStart:
		p.status = "Waiting for more players."
	}
	return p
}

// nameIn tells when a player will take another's saved slot, as in a world that is full.
func nameIn(e coop.Lobby, player coop.LobbyPlayer) string {
	for _, slot := range e.Saved {
		if slot.Taker == player.ID && slot.Key != player.Key && slot.Key != (coop.PlayerKey{}) {
			return player.Name + " (in place of " + slot.Name + ")"
		}
	}
	return player.Name
}
