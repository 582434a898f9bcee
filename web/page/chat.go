//go:build !coopkit_dev

package page

import (
	"strings"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
)

// keptLines bounds the chat that a page shows.
const keptLines = 50

// said is a line as the page shows it. The page's own remarks have no name.
type said struct{ name, text string }

// chat is what the players have said.
type chat struct {
	codec   rules.Codec[Line]
	send    func(coop.Audience, any) error
	lines   []said
	changed bool
}

// newChat returns nil for a game that has no messages, or its own kind.
func newChat(spec rules.Spec, send func(coop.Audience, any) error) *chat {
	codec, ok := spec.Message.(rules.Codec[Line])
	if !ok {
		return nil
	}
	return &chat{codec: codec, send: send}
}

// say reports whether the field can be emptied.
func (c *chat) say(text string) bool {
	text = strings.TrimSpace(text)
	if text == "" {
		return true
	}
	err := c.send(coop.ToAll(), Line{text})
	if err != nil {
		c.add(said{text: "Not sent: " + err.Error() + "."})
	}
	return err == nil
}

func (c *chat) hear(e coop.Event) {
	if m, ok := e.(coop.Message); ok && !m.Lossy {
		c.add(said{m.Name, c.codec.Read(m.Data).Text})
	}
}

func (c *chat) add(line said) {
	c.lines = append(c.lines[max(0, len(c.lines)+1-keptLines):], line)
	c.changed = true
}
