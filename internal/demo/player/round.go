package player

import (
	"github.com/coopkit/coopkit/content/load"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/rules/round"
)

var roundButtons = map[string]uint32{"ready": demo.ButtonReady, "leave": demo.ButtonLeave, "stop": demo.ButtonStop}

// PressRound presses "ready", "leave" or "stop" with the next frame's input.
func (p *Player) PressRound(button string) { p.seat.pressed |= roundButtons[button] }

// roundScope keeps a scope of the match open for each round that is in game.
// It follows the state and not the events, which a late joiner misses.
type roundScope struct {
	world load.World
	// open is the number of the round whose scope is open, or zero.
	open uint32
	// fresh says that a round's resources have gone in, and the page has not heard.
	fresh bool
}

// enter takes a match's world as it is announced.
func (s *roundScope) enter(w load.World) { *s = roundScope{world: w} }

// followRound reports whether a round's effects have just been made afresh, so
// that the page must drop the last one's sparks and put its camera on the hero.
func (p *Player) followRound(g *demo.Game) bool {
	s, number := &p.rounds, uint32(0)
	if r := &g.Contest.Round; r.Phase == round.InGame {
		number = r.Number
	}
	switch number {
	case s.open:
	case 0:
		s.world.EndRound()
	default:
		s.world.BeginRound(load.Resource{Name: "effects", Install: func(load.World) { s.fresh = true }})
	}
	// The hook runs on the client's tick, so it leaves the seat to this goroutine.
	fresh := s.fresh
	if fresh {
		p.seat.run.cutPicture()
	}
	s.open, s.fresh = number, false
	return fresh
}
