// This game runs in a browser. rules.go has what all players compute, and this file what one of them sees.
package main

import (
	"fmt"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules/fixed"
	"github.com/coopkit/coopkit/web/page"
)

func main() {
	page.Run(page.Game[Game]{
		Rules: Rules{}, Width: width, Height: height, // Saves: true makes a world last between visits
		NewView: func(client *coop.Client[Game]) page.View[Game] { return &view{client: client} },
	})
}

// view is one player's controls and picture. Its client sends commands, and tells of the network.
type view struct{ client *coop.Client[Game] }

func (v *view) Controls(in page.Input) coop.Controls {
	x, y := in.Stick()
	controls := coop.Controls{Held: Stick{x, y}}
	if in.Pressed("Space") {
		controls.Pressed = bark
	}
	return controls
}

// Hear is the place for sounds.
func (v *view) Hear(coop.Event) {}

var dogColors = [...]string{"#ff6b5e", "#5ec8ff", "#ffd75e", "#d58cff"}

// Draw shows f.Current, which is predicted so that keys act at once. The score is from f.Confirmed, on which all agree.
func (v *view) Draw(c page.Canvas, f coop.Frame[Game], _ time.Duration) {
	circle := func(at fixed.Vec, radius float64, color string) { c.Circle(at.X.Float(), at.Y.Float(), radius, color) }
	g := f.Current
	c.Rect(0, 0, width, height, "#3f7d3a")
	circle(g.Pen, penRadius+4, "#5a3d1e")
	circle(g.Pen, penRadius, "#c9a35c")
	for _, sheep := range g.Sheep {
		circle(sheep.At, 10, "#f6f3ea")
		circle(sheep.At.Add(sheep.Speed.Resize(fixed.Int(9))), 4, "#333")
	}
	for slot, name := range f.Local.Names {
		if dog := g.Dogs[slot]; dog.Here {
			circle(dog.At, float64(6*dog.Barking), "#ffffff22")
			circle(dog.At, 11, dogColors[slot])
			c.Text(dog.At.X.Float(), dog.At.Y.Float()-22, 14, "white", name)
		}
	}
	c.Text(width/2, 24, 24, "white", fmt.Sprintf("%d sheep, %d s left", f.Confirmed.Score, (f.Confirmed.StepsLeft+59)/60))
}
