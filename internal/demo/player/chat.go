package player

import (
	"errors"
	"fmt"
	"strings"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/demo"
)

// Line is one of the chat. Its name and text are another player's words.
type Line struct {
	Name string `json:"name"`
	Text string `json:"text"`
	Own  bool   `json:"own"`
}

// Pointer is where another player points, in the arena's pixels.
type Pointer struct {
	ID   coop.MemberID `json:"id"`
	Name string        `json:"name"`
	X    int16         `json:"x"`
	Y    int16         `json:"y"`
}

// Say sends a line to the room. The error is for the player to read.
func (p *Player) Say(text string) error {
	text = strings.TrimSpace(text)
	switch {
	case text == "":
		return nil
	case len(text) > demo.MaxChat:
		return fmt.Errorf("that is %s too long", excess(text, demo.MaxChat))
	}
	said := demo.Chat{Text: text, Step: -1}
	if p.seat.run.started {
		said.Step = int64(p.Client.Stats().Step)
	}
	err := p.Client.Send(coop.ToAll(), said)
	if errors.Is(err, coop.ErrTooManyMessages) {
		return errors.New("that was too fast, so wait a moment")
	}
	return err
}

// Point shows the others a place in the arena.
func (p *Player) Point(x, y int16) {
	_ = p.Client.SendLossy(coop.ToAll(), demo.Pointer{X: x, Y: y}) // every pointer fits its codec
}

func (n *News) hear(m coop.Message) {
	if m.Lossy {
		at := demo.PointerCodec.Read(m.Data)
		n.Pointers = append(n.Pointers, Pointer{m.From, m.Name, at.X, at.Y})
	} else {
		n.Chat = append(n.Chat, Line{m.Name, demo.ChatCodec.Read(m.Data).Text, m.Own})
	}
}
