// Command ebitengine is an online game on Ebitengine, for the desktop and the browser.
// Package sparks has its rules.
//
//	go run ./serve   # the rooms, and the game as a page at http://127.0.0.1:8080
//	go run .         # the game in a window
package main

import (
	"log"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/rtc"
	"github.com/coopkit/coopkit/examples/ebitengine/sparks"
)

func main() {
	a, err := newApp(network(), readKeys)
	if err != nil {
		log.Fatal(err)
	}
	if code := invitation(); code != "" {
		a.client.Join(code, coop.JoinOptions{})
	}
	ebiten.SetWindowTitle("Sparks")
	ebiten.SetWindowSize(2*sparks.Width, 2*sparks.Height)
	err = ebiten.RunGame(a)
	<-a.client.Leave()
	if err != nil {
		log.Fatal(err)
	}
}

func newApp(network rtc.Options, keys func() keys) (*app, error) {
	rooms, err := rtc.New(network)
	if err != nil {
		return nil, err
	}
	client, err := coop.NewClient(sparks.Rules{}, coop.Options{Rooms: rooms, Worker: coop.WorkerOptions{URL: "tick.js"}})
	return &app{client: client, keys: keys}, err
}
