//go:build js

// Command wasm is the colony in a browser. The first page hosts, and friends come in by its link.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"syscall/js"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/indexeddb"
	"github.com/coopkit/coopkit/examples/colony/world"
	"github.com/coopkit/coopkit/rules"
	kit "github.com/coopkit/coopkit/web/page"
)

// page is what page/main.js offers.
var page = js.Global().Get("colony")

func main() {
	client, err := newClient()
	if err != nil {
		page.Call("say", err.Error())
		log.Fatal(err)
	}
	if code, token := kit.Invitation(); code != "" {
		client.Join(code, coop.JoinOptions{Token: token})
	} else {
		client.Host(coop.HostOptions{})
	}
	a := &app{client: client, clipboard: tools["Digit1"]}
	axis := func(less, more string) int8 { return int8(page.Call("axis", less, more).Int()) }
	kit.Frames(func(now time.Duration, _ bool) {
		a.frame(now, world.Stick{X: axis("KeyA", "KeyD"), Y: axis("KeyW", "KeyS")}, page.Call("nextKey").String())
	})
}

func newClient() (*coop.Client[world.World], error) {
	options, err := kit.Connect(coop.Options{PredictEvent: isOwnPaste})
	if err != nil {
		return nil, err
	}
	// The profile's key gets a player its own base back. A second tab plays without one.
	if player, err := indexeddb.Open(context.Background(), "colony", profile.Options{}); err == nil {
		options.Identity = player
	} else if !errors.Is(err, profile.ErrInUse) {
		return nil, err
	}
	return coop.NewClient(world.Rules{}, options)
}

func isOwnPaste(e rules.Event, me rules.Local) bool {
	pasted, ok := e.(world.Pasted)
	return ok && pasted.Slot == me.Slot
}

type app struct {
	client    *coop.Client[world.World]
	screen    screen
	clipboard world.Blueprint
	// at is where the player's foreman was last drawn.
	at world.Cell
}

// frame takes the keys that are held, and the code of one that has gone down, if any has.
func (a *app) frame(now time.Duration, stick world.Stick, key string) {
	if tool, ok := tools[key]; ok {
		a.clipboard = tool
	} else if key == "Space" {
		if err := a.client.Command(a.clipboard.Around(a.at)); err != nil {
			page.Call("say", err.Error())
		}
	}
	for e := range a.client.Update(coop.Controls{Held: stick}) {
		a.hear(e)
	}
	a.client.View(func(f coop.Frame[world.World]) {
		own, _ := f.Current.Player(f.Local.Slot)
		a.at = world.CellAt(own.At)
		if key == "KeyC" {
			a.clipboard = f.Current.Copy(a.at, 48)
		}
		a.screen.draw(f, now)
		page.Call("show", fmt.Sprintf("Ore %d. Sites %d. Step %d.", own.Ore, own.Sites, f.Step), a.clipboard.Width)
	})
}

func (a *app) hear(e coop.Event) {
	switch e := e.(type) {
	case coop.Seated:
		kit.Remember(e.Token.Code(), e.Token)
		page.Call("invite", kit.InviteLink(e.Token.Code()))
	case coop.Lobby:
		a.client.Start() // friends come in later
	case coop.Predicted:
		page.Call("click")
	case coop.Run:
		if e.Prediction == 0 && !e.CatchingUp {
			page.Call("click")
		}
	case coop.Failed:
		page.Call("say", e.Message)
	}
}

// tools are the blueprints of the number keys.
var tools = map[string]world.Blueprint{
	"Digit1": block(5, world.Road),
	"Digit2": block(3, world.Wall),
	"Digit3": block(7, world.Mine),
	"Digit4": block(15, world.Rubble),
	"Digit5": world.Square(175, city),
}

func block(width int, s world.Structure) world.Blueprint {
	return world.Square(width, func(int, int) world.Structure { return s })
}

// city is a grid of streets, with a house in each block.
func city(x, y int) world.Structure {
	switch x, y := x%12, y%12; {
	case x == 0 || y == 0:
		return world.Road
	case min(x, y) >= 4 && max(x, y) <= 8:
		return world.Wall
	}
	return world.Nothing
}
