//go:build coopkit_dev

package page

import (
	"syscall/js"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/workbench"
)

// Run is the workbench's half in Go. Only "coopkit dev" sets the tag, so no shipped game has it.
func Run[G any](game Game[G]) {
	host := game.host() // it may wait, which a frame must not
	workbench.Serve(workbench.Game[G]{
		Rules: game.Rules, Lasting: game.Saves, Options: game.options, Host: func() coop.HostOptions { return host },
		NewScreen: func(client *coop.Client[G]) workbench.Screen {
			return benchScreen[G]{screen[G]{client, game.NewView(client)}}
		},
	}, game.Width, game.Height)
}

type benchScreen[G any] struct{ screen[G] }

func (s benchScreen[G]) Update(input string, hear func(coop.Event)) { s.update(input, hear) }

func (s benchScreen[G]) Draw(surface workbench.Surface, now time.Duration) {
	var canvas Canvas
	if pen, shown := surface.(js.Value); shown {
		canvas.pen = context2D{pen}
	}
	s.draw(canvas, now)
}
