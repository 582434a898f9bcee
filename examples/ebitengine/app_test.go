//go:build !js

package main

import (
	"errors"
	"fmt"
	"image/color"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/rtc"
	"github.com/coopkit/coopkit/examples/ebitengine/sparks"
	"github.com/coopkit/coopkit/signal/server"
)

// mainThread runs what Ebitengine allows on no other.
var mainThread = make(chan func())

func TestMain(m *testing.M) {
	go func() {
		m.Run()
		close(mainThread)
	}()
	for work := range mainThread {
		work()
	}
}

// pair is a guest in the window, and its host beside it.
type pair struct {
	*app
	host     *app
	deadline time.Time
	// corner is what was last drawn in the bottom right corner.
	corner color.Color
}

func (p *pair) Update() error {
	switch {
	case p.corner == players[1]:
		return ebiten.Termination
	case p.failure != "" || p.host.failure != "" || time.Now().After(p.deadline):
		return fmt.Errorf("the guest is in %s %q, and the host in %s %q", p.client.Phase(), p.failure, p.host.client.Phase(), p.host.failure)
	}
	return errors.Join(p.host.Update(), p.app.Update())
}

func (p *pair) Draw(screen *ebiten.Image) {
	p.app.Draw(screen)
	p.corner = screen.At(sparks.Width-3, sparks.Height-3)
}

// It needs a display, such as that of xvfb-run.
func TestAGuestJoinsByCodeAndWalksToTheCorner(t *testing.T) {
	rooms, err := server.New(server.Options{})
	if err != nil {
		t.Fatal(err)
	}
	web := httptest.NewServer(rooms)
	defer web.Close()
	player := func(keys func() keys) *app {
		a, err := newApp(rtc.Options{Server: web.URL, LoopbackOnly: true}, keys)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { <-a.client.Leave() })
		return a
	}
	p := &pair{deadline: time.Now().Add(2 * time.Minute)}
	p.host = player(func() keys { return keys{enter: true} })
	p.app = player(func() keys {
		code := []rune(p.host.lobby.Code)
		return keys{typed: code, enter: len(code) > 0, stick: sparks.Stick{X: 1, Y: 1}}
	})

	ended := make(chan error)
	mainThread <- func() { ended <- ebiten.RunGame(p) }
	if err := <-ended; err != nil {
		t.Fatal(err)
	}
	var seen sparks.Point
	p.host.client.View(func(f coop.Frame[sparks.Game]) { seen = f.Confirmed.Players[1].At })
	if seen.Y <= sparks.Height*2/3 {
		t.Errorf("the host sees its guest at %v", seen)
	}
}
