//go:build js && wasm

// Command wasm is the demo game in a browser. It puts a player.Player on the
// browser's network, and hands its methods to the page's js/game.js.
package main

import (
	"syscall/js"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile/remote"
	"github.com/coopkit/coopkit/coop/rtc"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/internal/demo/player"
	"github.com/coopkit/coopkit/rules"
	webpage "github.com/coopkit/coopkit/web/page"
)

func main() {
	// The page leaves its settings and callbacks here before it runs the program.
	page := js.Global().Get("coopdemoPage")
	saves := newSaveStore(page)
	p, err := newPlayer(page, saves)
	if err != nil {
		page.Call("onError", err.Error())
		return
	}
	// An invite link takes a seat at once, and that needs the player's key.
	store := &profiles{player: p}
	if page.Get("profiles").Truthy() {
		store.server = &remote.Options{Server: webpage.Network().Server}
	}
	_ = store.openInTime() // the summary tells of a failure
	go saves.recall(p)
	page.Call("onReady", (&bridge{player: p, profiles: store}).exports())
	select {}
}

func newPlayer(page js.Value, saves coop.SaveStore) (*player.Player, error) {
	rooms, err := rtc.New(webpage.Network())
	if err != nil {
		return nil, err
	}
	var game rules.CoopRules[demo.Game] = demo.Rules{Classic: page.Get("classic").Truthy()}
	if page.Get("crowded").Truthy() {
		game, saves = player.CrowdRules{}, nil
	}
	return player.New(game, coop.Options{
		Rooms: rooms, Autosave: saves, Fetch: &coop.FetchOptions{Cache: fetchedFiles{page}},
		Worker: coop.WorkerOptions{URL: "tick.js", OnFallback: func(error) { page.Call("onFallback") }},
	})
}
