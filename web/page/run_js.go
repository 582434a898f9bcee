//go:build !coopkit_dev

package page

import (
	"syscall/js"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/browser"
)

// Run plays the game in the page, and never returns. It fills the elements that docs/reference/browser.md lists.
func Run[G any](game Game[G]) {
	options, err := Connect(game.options())
	var client *coop.Client[G]
	if err == nil {
		client, err = coop.NewClient(game.Rules, options)
	}
	if err != nil {
		show(panel{stage: stageFailed, status: "The game cannot start: " + err.Error()}, false)
		select {}
	}
	l := &lobby[G]{client: client, game: &game, online: options.Rooms != nil, remember: Remember, after: after}
	listen(l)
	l.enter(Invitation())

	element := document.Call("querySelector", "canvas")
	canvas := Canvas{context2D{kit().Call("surface", element, game.Width, game.Height)}}
	input := kit().Call("watchInput", js.Global(), element, game.Width, game.Height)
	s := screen[G]{client, game.NewView(client)}
	Frames(func(now time.Duration, visible bool) {
		s.update(input.Invoke().String(), l.hear)
		l.follow()
		if l.changed {
			l.changed = false
			show(l.panel, l.online)
		}
		if visible {
			s.draw(canvas, now)
		}
	})
}

// after works on a goroutine, since a handler that waits freezes the page.
func after(closed <-chan struct{}, work func()) {
	go func() {
		<-closed
		work()
	}()
}

var document = js.Global().Get("document")

// part returns the element with a data-coop, or one that is in no page if there is none.
func part(name string) js.Value {
	if element := document.Call("querySelector", "[data-coop="+name+"]"); element.Truthy() {
		return element
	}
	return document.Call("createElement", "input")
}

// listen wires the page's buttons for as long as it lives.
func listen[G any](l *lobby[G]) {
	var listeners browser.Listeners
	for name, act := range map[string]func(){
		"start": l.client.Start,
		"again": l.client.Rematch,
		"host":  func() { l.open(false) },
		"alone": func() { l.open(true) },
		"copy":  func() { kit().Call("copy", part("invite"), part("copy")) },
	} {
		listeners.Add(part(name), "click", func(js.Value) {
			act()
			part(name).Call("blur") // or it would take the game's keys
		})
	}
	listeners.Add(part("name"), "input", func(js.Value) { l.rename(part("name").Get("value").String()) })
	listeners.Add(part("join"), "keydown", func(e js.Value) {
		if code := part("join").Get("value").String(); e.Get("key").Equal(js.ValueOf("Enter")) && code != "" {
			l.join(code, "")
		}
	})
	// A page that comes back from the browser's cache has given its seat up.
	listeners.Add(js.Global(), "pageshow", func(e js.Value) {
		if e.Get("persisted").Truthy() {
			l.enter(Invitation())
		}
	})
}

// show sets only text and properties, since names are other players' words.
func show(p panel, online bool) {
	data := document.Get("body").Get("dataset")
	if p.stage == stagePlaying && !data.Get("stage").Equal(js.ValueOf(string(stagePlaying))) {
		document.Get("activeElement").Call("blur") // a field would take the game's keys
	}
	data.Set("stage", string(p.stage))
	part("status").Set("textContent", p.status)
	part("code").Set("textContent", string(p.code))
	part("invitation").Set("hidden", p.code == "")
	part("invite").Set("value", InviteLink(p.code))
	part("start").Set("hidden", !p.canStart)
	part("again").Set("hidden", !p.canRepeat)
	part("host").Set("hidden", p.stage != stageFailed || !online)
	part("alone").Set("hidden", p.stage != stageFailed)
	part("join").Set("hidden", !online)
	var lines []any
	for _, name := range p.players {
		line := document.Call("createElement", "li")
		line.Set("textContent", name)
		lines = append(lines, line)
	}
	part("players").Call("replaceChildren", lines...)
	if p.report != nil {
		kit().Call("offer", part("report"), "desync.replay", browser.NewUint8Array(p.report))
	}
}
