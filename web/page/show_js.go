//go:build !coopkit_dev

package page

import (
	"syscall/js"

	"github.com/coopkit/coopkit/internal/browser"
)

// This file sets only text and properties, since names and chat are other players' words.

var document = js.Global().Get("document")

// part returns the element with a data-coop, or one that is in no page if there is none.
func part(name string) js.Value {
	if element := document.Call("querySelector", "[data-coop="+name+"]"); element.Truthy() {
		return element
	}
	return document.Call("createElement", "input")
}

func hasPart(name string) bool { return part(name).Get("isConnected").Bool() }

func showIf(name string, shown bool) { part(name).Set("hidden", !shown) }

func newElement(tag, text string) js.Value {
	element := document.Call("createElement", tag)
	element.Set("textContent", text)
	return element
}

// show brings the page up to date, if anything has changed.
func (p *player[G]) show() {
	if p.chat != nil && p.chat.changed {
		p.chat.changed = false
		showChat(p.chat.lines)
	}
	if !p.changed {
		return
	}
	p.changed = false
	showPanel(p.panel, p.online)
	showIf("say", p.chat != nil && p.code != "")
	showIf("recording", p.recording != nil && p.hasPlayed)
	if p.worlds != nil {
		showIf("save", p.stage == stagePlaying)
		showWorlds(p.worlds.listed(), p.selected(), p.canChoose)
	}
}

func showPanel(p panel, online bool) {
	data, focused := document.Get("body").Get("dataset"), document.Get("activeElement")
	begins := p.stage == stagePlaying && !data.Get("stage").Equal(js.ValueOf(string(stagePlaying)))
	inMidSentence := focused.Equal(part("say")) && valueOf("say") != ""
	if begins && !inMidSentence {
		focused.Call("blur") // a field would take the game's keys
	}
	data.Set("stage", string(p.stage))
	part("status").Set("textContent", p.status)
	part("code").Set("textContent", string(p.code))
	part("invite").Set("value", InviteLink(p.code))
	showIf("invitation", p.code != "")
	showIf("start", p.canStart)
	showIf("enter", p.canEnter)
	showIf("again", p.canRepeat)
	showIf("host", online && (p.stage == stageFailed || p.stranded))
	showIf("alone", p.stage == stageFailed)
	showIf("join", online)
	var lines []any
	for _, name := range p.players {
		lines = append(lines, newElement("li", name))
	}
	part("players").Call("replaceChildren", lines...)
	if p.report != nil {
		kit().Call("offer", part("report"), "desync.replay", browser.NewUint8Array(p.report))
	}
}

func showChat(lines []said) {
	var items []any
	for _, line := range lines {
		item := newElement("li", "")
		if line.name != "" {
			item.Call("append", newElement("bdi", line.name), ": ")
		}
		item.Call("append", line.text)
		items = append(items, item)
	}
	list := part("chat")
	list.Call("replaceChildren", items...)
	list.Set("scrollTop", list.Get("scrollHeight"))
}

func showWorlds(list []world, selected worldID, canChoose bool) {
	option := func(text string, id worldID) any { return js.Global().Get("Option").New(text, id.String()) }
	localTime := func(unixMilli int64) string {
		return js.Global().Get("Date").New(unixMilli).Call("toLocaleString").String()
	}
	options := []any{option("New game", 0)}
	for _, w := range list {
		options = append(options, option(w.label(localTime), w.ID))
	}
	part("worlds").Call("replaceChildren", options...)
	part("worlds").Set("value", selected.String())
	showIf("worlds", canChoose && len(list) > 0)
	showIf("forget", canChoose && selected != 0)
}
