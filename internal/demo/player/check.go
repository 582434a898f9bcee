package player

import (
	"fmt"
	"strings"

	"github.com/coopkit/coopkit/internal/demo/scene"
	"github.com/coopkit/coopkit/signal"
)

// Check names a text that the room would cut or refuse, or returns nil.
func (r Request) Check() *scene.Failure {
	name := strings.TrimSpace(r.Name)
	if r.Token != "" {
		name = "" // a seat that is taken back has its name
	}
	for _, field := range []struct {
		label, text string
		limit       int
	}{
		{"Your name", name, signal.MaxName},
		{"The title", strings.TrimSpace(r.Title), signal.MaxName},
		{"The password", r.Password, signal.MaxPassword},
	} {
		if len(field.text) <= field.limit {
			continue
		}
		return &scene.Failure{
			Title:  fmt.Sprintf("%s is %s too long", field.label, excess(field.text, field.limit)),
			Advice: fmt.Sprintf("It holds %d plain letters, and fewer of other scripts or emoji.", field.limit),
		}
	}
	return nil
}

// excess says how many characters must go from the end of a text that is over a limit in bytes.
func excess(text string, limit int) string {
	count := 0
	for start := range text {
		if start > limit {
			count++
		}
	}
	if count == 0 {
		return "1 character"
	}
	return fmt.Sprintf("%d characters", count+1) // with the one at the limit
}

// SetName changes the player's name in the lobby, or returns why it does not.
func (p *Player) SetName(name string) *scene.Failure {
	failure := Request{Name: name}.Check()
	if failure == nil {
		p.Client.SetName(name)
	}
	return failure
}
