package player

import (
	"github.com/coopkit/coopkit/content/load"
	"github.com/coopkit/coopkit/internal/demo"
)

var buttons = map[string]uint32{"ready": demo.ButtonReady, "leave": demo.ButtonLeave, "stop": demo.ButtonStop, "resume": demo.ButtonResume}

// Press presses "ready", "leave", "stop" or "resume" with the next frame's input, for all at this machine.
func (p *Player) Press(button string) { p.seat.pressed |= buttons[button] }

// roundResources go in on the client's tick, so they leave the seat to the player's goroutine.
func (p *Player) roundResources(load.World, uint32) []load.Resource {
	return []load.Resource{{Name: "effects", Install: func(load.World) { p.freshRound.Store(true) }}}
}
