package player

import "github.com/coopkit/coopkit/internal/demo"

var roundButtons = map[string]uint32{"ready": demo.ButtonReady, "leave": demo.ButtonLeave, "stop": demo.ButtonStop}

// PressRound presses "ready", "leave" or "stop" with the next frame's input.
func (p *Player) PressRound(button string) { p.seat.pressed |= roundButtons[button] }
