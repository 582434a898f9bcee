// Package page runs a game in a web page, with a canvas, a lobby, an invite link, chat and saves.
// A game gives [Run] its rules and a [View], and needs no JavaScript. Under "coopkit dev" the same call
// is the workbench.
//
// A game with an engine or a page of its own can use the parts alone, in its browser build: Connect,
// Invitation, Remember, InviteLink and Frames. To see their docs, set GOOS=js and GOARCH=wasm.
package page

import (
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/rules"
)

// Game is a game in a page. Its first four fields are required.
type Game[G any] struct {
	Rules rules.CoopRules[G]
	// Width and Height are the canvas's, in the units that a view draws in. The page scales it.
	Width, Height int
	// NewView makes one player's view. The workbench has several players, so keep a view's state out of package variables.
	NewView func(*coop.Client[G]) View[G]

	// Saves keeps each player's unfinished worlds in its browser, under the spec's Name, and has a host go on
	// with the last one. It takes the place of Options.Autosave, with a default interval of 5 s. A player with no
	// Options.Identity gets a key that the browser keeps, by which it has its own slot again.
	Saves bool

	// Options, if set, returns those of a client. The page sets their Worker, and their Rooms if those are nil.
	Options func() coop.Options
	// Host, if set, returns the options of each room that the player opens. It may wait for the browser.
	Host func() coop.HostOptions
}

// View is one player's controls and picture. Its methods are called on each frame, and must not wait.
type View[G any] interface {
	// Controls turns the keys and the pointer into the game's input.
	Controls(Input) coop.Controls
	// Hear is given each of the client's events.
	Hear(coop.Event)
	// Draw is called while there is a run to show. Now is for animations.
	Draw(c Canvas, f coop.Frame[G], now time.Duration)
}

// Line is one line of chat.
type Line struct {
	Text string `cbor:"1,keyasint"`
}

// Chat turns on the page's chat, as a spec's Message. A view hears each line too, as a [coop.Message].
var Chat = rules.CBOR[Line](rules.MaxMessage)

func (g *Game[G]) options() coop.Options {
	if g.Options == nil {
		return coop.Options{}
	}
	return g.Options()
}

func (g *Game[G]) host() coop.HostOptions {
	if g.Host == nil {
		return coop.HostOptions{}
	}
	return g.Host()
}

// screen plays the frames of one client.
type screen[G any] struct {
	client *coop.Client[G]
	view   View[G]
}

func (s screen[G]) update(input string, hear func(coop.Event)) {
	for e := range s.client.Update(s.view.Controls(parseInput(input))) {
		hear(e)
		s.view.Hear(e)
	}
}

func (s screen[G]) draw(c Canvas, now time.Duration) {
	s.client.View(func(f coop.Frame[G]) { s.view.Draw(c, f, now) })
}
