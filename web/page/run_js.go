//go:build !coopkit_dev

package page

import (
	"cmp"
	"context"
	"math/rand/v2"
	"syscall/js"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile/indexeddb"
	"github.com/coopkit/coopkit/coop/profile/kv"
	"github.com/coopkit/coopkit/internal/browser"
	"github.com/coopkit/coopkit/internal/tape"
	"github.com/coopkit/coopkit/rules"
)

// autosaveInterval is short, because a page that closes has no time to write.
const autosaveInterval = 5 * time.Second

// Run plays the game in the page, and never returns. It fills the elements that docs/reference/browser.md lists.
func Run[G any](game Game[G]) {
	p, err := newPlayer(&game)
	if err != nil {
		showPanel(panel{stage: stageFailed, status: "The game cannot start: " + err.Error()}, false)
		select {}
	}
	p.listen()
	p.enter(Invitation())

	element := document.Call("querySelector", "canvas")
	canvas := Canvas{context2D{kit().Call("surface", element, game.Width, game.Height)}}
	input := kit().Call("watchInput", js.Global(), element, game.Width, game.Height)
	s := screen[G]{p.client, game.NewView(p.client)}
	Frames(func(now time.Duration, visible bool) {
		s.update(input.Invoke().String(), p.hear)
		p.follow()
		p.show()
		if visible {
			s.draw(canvas, now)
		}
	})
}

// player is all that the page does around the canvas.
type player[G any] struct {
	lobby[G]

	// chat is nil for a game that has none, and recording for a page that offers none.
	chat      *chat
	recording *tape.Memory
}

func newPlayer[G any](game *Game[G]) (*player[G], error) {
	options, err := Connect(game.options())
	if err != nil {
		return nil, err
	}
	spec, p := game.Rules.Spec(), &player[G]{}
	p.lobby = lobby[G]{game: game, online: options.Rooms != nil, stored: localStorage(spec.Name), remember: Remember, after: after}
	p.asksName = spec.Netcode.Has(rules.LateJoin) && hasPart("enter")
	if game.Saves {
		open := func() (kv.DB, error) { return indexeddb.OpenDB(context.Background(), "coopkit-worlds/"+spec.Name) }
		p.worlds, p.isOpenElsewhere = &worlds{open: open, now: time.Now, random: rand.Uint64}, isOpenElsewhere
		options.Autosave, options.AutosaveInterval = p.worlds, cmp.Or(options.AutosaveInterval, autosaveInterval)
	}
	if game.Saves && options.Identity == nil {
		options.Identity = identityIn(p.stored)
	}
	if options.Record == nil && hasPart("recording") {
		p.recording = &tape.Memory{}
		options.Record = p.recording.Open
	}
	if p.client, err = coop.NewClient(game.Rules, options); err != nil {
		return nil, err
	}
	p.chat = newChat(spec, p.client.Send)
	return p, nil
}

func (p *player[G]) hear(e coop.Event) {
	p.lobby.hear(e)
	if p.chat != nil {
		p.chat.hear(e)
	}
}

// after works on a goroutine, since a handler that waits freezes the page.
func after(closed <-chan struct{}, work func()) {
	go func() {
		if closed != nil {
			<-closed
		}
		work()
	}()
}

func isOpenElsewhere(code string) bool {
	answer, err := browser.Await(kit().Call("isOpenElsewhere", code))
	return err == nil && answer.Truthy()
}

// localStorage is a game's name.
type localStorage string

func (s localStorage) key(key item) string { return "coopkit." + string(key) + " " + string(s) }

func (s localStorage) get(key item) string {
	if value := kit().Call("recall", s.key(key), "localStorage"); value.Type() == js.TypeString {
		return value.String()
	}
	return ""
}

func (s localStorage) set(key item, value string) {
	kit().Call("keep", s.key(key), value, "localStorage")
}
