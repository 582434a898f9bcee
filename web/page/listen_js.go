//go:build !coopkit_dev

package page

import (
	"strconv"
	"syscall/js"

	"github.com/coopkit/coopkit/internal/browser"
)

// listen wires the page's elements for as long as it lives.
func (p *player[G]) listen() {
	var listeners browser.Listeners
	for name, act := range p.buttons() {
		listeners.Add(part(name), "click", func(js.Value) {
			act()
			part(name).Call("blur") // or it would take the game's keys
		})
	}
	onEnter := func(name string, act func(text string)) {
		listeners.Add(part(name), "keydown", func(e js.Value) {
			if isKey(e, "Enter") && !e.Get("isComposing").Truthy() {
				act(valueOf(name))
			}
		})
	}

	part("name").Set("value", p.stored.get(itemName))
	listeners.Add(part("name"), "input", func(js.Value) { p.rename(valueOf("name")) })
	onEnter("join", func(code string) {
		if code != "" {
			p.join(code, "")
		}
	})
	listeners.Add(part("worlds"), "change", func(js.Value) {
		id, _ := strconv.ParseUint(valueOf("worlds"), 16, 64) // the page has written it
		p.choose(worldID(id))
	})
	if p.chat != nil {
		onEnter("say", p.say)
		kit().Call("focusByKey", part("say"))
	}
	// A page that comes back from the browser's cache has given its seat up.
	listeners.Add(js.Global(), "pageshow", func(e js.Value) {
		if e.Get("persisted").Truthy() {
			p.enter(Invitation())
		}
	})
}

func (p *player[G]) buttons() map[string]func() {
	buttons := map[string]func(){
		"start": p.client.Start,
		"enter": p.client.JoinRun,
		"again": p.client.Rematch,
		"host":  func() { p.open(false) },
		"alone": func() { p.open(true) },
		"copy":  func() { kit().Call("copy", part("invite"), part("copy")) },
	}
	if p.worlds != nil {
		buttons["save"] = func() { p.client.Save(p.worlds) }
		buttons["forget"] = func() {
			if js.Global().Call("confirm", "Delete this saved game for good?").Bool() {
				p.forget(p.selected())
			}
		}
	}
	if p.recording != nil {
		buttons["recording"] = func() { kit().Call("saveAs", "run.replay", browser.NewUint8Array(p.recording.Bytes())) }
	}
	return buttons
}

func (p *player[G]) say(text string) {
	if !p.chat.say(text) {
		return
	}
	part("say").Set("value", "")
	if p.stage == stagePlaying {
		part("say").Call("blur") // so that the keys are the game's again
	}
}

func isKey(e js.Value, key string) bool { return e.Get("key").Equal(js.ValueOf(key)) }

func valueOf(name string) string { return part(name).Get("value").String() }
