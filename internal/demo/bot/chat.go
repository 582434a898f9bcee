package bot

import (
	"slices"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/demo"
)

// greet speaks once this player is linked with another.
func (p *player) greet(l coop.Lobby) error {
	linked := func(own bool) bool {
		return slices.ContainsFunc(l.Players, func(other coop.LobbyPlayer) bool { return other.Linked && (other.ID == l.Self) == own })
	}
	inTouch := linked(false) && (linked(true) || l.Role == coop.RoleHost)
	if p.greeted || !inTouch {
		return nil
	}
	p.greeted = true
	return p.speak(-1)
}

func (p *player) speak(step int64) error {
	if p.Words == "" {
		return nil
	}
	return p.client.Send(coop.ToAll(), demo.Chat{Text: p.Words, Step: step})
}

func (p *player) hear(m coop.Message) {
	if m.Lossy {
		return
	}
	said := demo.ChatCodec.Read(m.Data)
	p.Say(newLine(m, "message", object{{"from", m.Name}, {"text", said.Text}, {"step", said.Step}}, "%s: %s", m.Name, said.Text))
}
