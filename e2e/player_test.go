//go:build integration && !js

package e2e

import (
	"fmt"
	"strings"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/testing/testgame"
)

// player is a client and all that it has heard.
type player struct {
	*coop.Client[testgame.Game]

	controls coop.Controls
	events   []coop.Event
	// onEvent, if set, is called in the loop that reads the events.
	onEvent func(coop.Event)
}

func (p *player) frame() {
	for e := range p.Update(p.controls) {
		p.events = append(p.events, e)
		if p.onEvent != nil {
			p.onEvent(e)
		}
	}
	p.controls.Pressed = 0
}

func (p *player) code() string { return string(last[coop.Lobby](p).Code) }

// shape spells the events by their types' initials, as in "LLSRHF".
func (p *player) shape() string {
	var initials []byte
	for _, e := range p.events {
		initials = append(initials, strings.TrimPrefix(fmt.Sprintf("%T", e), "coop.")[0])
	}
	return string(initials)
}

func all[E coop.Event](p *player) (found []E) {
	for _, e := range p.events {
		if e, ok := e.(E); ok {
			found = append(found, e)
		}
	}
	return found
}

// last returns the zero E if there was none.
func last[E coop.Event](p *player) (e E) {
	if found := all[E](p); len(found) > 0 {
		e = found[len(found)-1]
	}
	return e
}
