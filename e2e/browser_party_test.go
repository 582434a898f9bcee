//go:build integration && unix && !race

package e2e

import (
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/stretchr/testify/assert"
)

// holdKey presses any key by its code, and keeps it down.
func (p *tab) holdKey(code string) (release func()) {
	key := input.DispatchKeyEventParams{Type: "keyDown", Key: code, Code: code}
	call(p, input.DispatchKeyEvent, key)
	key.Type = "keyUp"
	return func() { call(p, input.DispatchKeyEvent, key) }
}

func (p *tab) shows(selector string) bool {
	return eval[bool](p, "document.querySelector(%q).checkVisibility()", selector)
}

func TestBrowsersChatPointPauseAndPace(t *testing.T) {
	const markup = "<img src=x onerror=alert(1)>"
	site := serveDemo(t)
	host := startChromium(t).openPage(site.url + endless + "&name=Ada")
	host.click("#map-ruins")
	link := site.url + "/?join=" + host.hostRoom()
	guest := startChromium(t).openPage(link)
	guest.awaitText("#lobby-game", "Survival · ruins")
	guest.do(`document.querySelector("#lobby-name").select()`)
	guest.typeKeys("Grace\r")
	host.awaitText("#players", "Grace")
	guest.hold("t")()
	guest.typeKeys(markup + "\r")
	host.awaitText("#chat-log", "Grace"+markup)
	host.awaitCount("#chat-log img", 0)

	host.startWith(2)
	guest.awaitScreen("run")
	host.click("#chat-toggle")
	host.typeKeys("press p to pause\r")
	guest.awaitText("#chat-log", "Adapress p to pause")
	assert.False(t, host.shows("#paused"), "what is typed is no shortcut")
	guest.click("#touch-area")
	call(guest, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: "mouseMoved", X: 300, Y: 300})
	host.await(`coopdemo.debug().pointers[0]?.name === "Grace"`)

	guest.typeKeys("p")
	host.awaitText("#paused-text", "Paused by Grace")
	assert.False(t, guest.shows("#pace-stepper"))
	host.click("#pace-faster")
	guest.awaitText("#pace", "150%")
	host.click("#run-lock")
	guest.await(`!document.querySelector("#run-invite").checkVisibility()`)
	host.awaitText("#run-lock", "Unlock")
	host.click("#run-lock")
	guest.await(`document.querySelector("#run-invite").checkVisibility()`)
	host.click("#resume")
	guest.await(`!coopdemo.debug().paused && document.querySelector("#paused").hidden`)
	guest.keepsStepWith(host)

	host.click("#pause")
	host.click("#guests .kick")
	guest.awaitCount(`#failed[data-cause="kicked"]`, 1)
	guest.reload()
	guest.awaitScreen("menu")
	guest.do("location.href = %q", link)
	guest.awaitCount(`#failed[data-cause="notAdmitted"]`, 1)
}

func TestBrowserSeatsThreeOnOneCouch(t *testing.T) {
	browser, site := startChromium(t), serveDemo(t)
	p := browser.openPage(site.url + endless)
	p.do(`spy.pad = {index: 1, axes: [0, 0], buttons: []}; navigator.getGamepads = () => [null, spy.pad]; document.hasFocus = () => true`)
	guest := site.join(p.hostRoom())
	p.holdKey("ShiftRight")()
	p.awaitText("#players", "Player 2")
	p.do(`spy.pad.buttons[9] = {pressed: true}`)
	p.awaitText(`#players [data-pick="witch"]`, "Player 3")
	p.holdKey("ArrowLeft")()
	p.awaitText(`#players [data-pick="ranger"]`, "Player 2")
	p.startWith(4)
	assert.InDelta(t, 3, guest.awaitLine("started")["slot"], 0)

	for range 2 {
		from := eval[[]float64](p, "coopdemo.debug().couch.map(hero => hero.y)")
		first, release := eval[float64](p, "coopdemo.debug().hero.y"), p.holdKey("ArrowUp")
		p.do(`spy.pad.axes = [0, 1]`)
		p.await("coopdemo.debug().couch[0].y < %v && coopdemo.debug().couch[1].y > %v", from[0], from[1])
		release()
		assert.InDelta(t, first, eval[float64](p, "coopdemo.debug().hero.y"), 0, "the arrows are no longer the first player's")

		p.reload()
		p.awaitScreen("run")
		p.await("coopdemo.debug().couch.length === 2")
		p.do(`spy.pad = {index: 1, axes: [0, 0], buttons: []}; navigator.getGamepads = () => [null, spy.pad]; document.hasFocus = () => true`)
	}

	p.click("#pause")
	p.click("#resume")
	p.await(`document.querySelector("#offer-of-2")?.hidden === false`)
	p.click("#pause")
	p.do(`spy.card = document.querySelector("#card-1-of-2")`)
	p.holdKey("Digit9")()
	p.await(`document.querySelector("#offer-of-2").hidden || !spy.card.isConnected`)
}

func TestBrowserFetchesTheHostsHeroes(t *testing.T) {
	browser, site := startChromium(t), serveDemo(t)
	host, code := site.host("--players", "3", "--steps", "60", "--content", writeContent(t, renamed))
	p := browser.openPage(site.url + "/?bot=1&join=" + code)
	p.awaitText("#fetch-files", "heroes")
	p.click("#fetch-accept")
	p.click("#hero-friar")
	p.click("#leave")
	p.close()

	p = browser.openPage(site.url + "/?bot=1&join=" + code)
	p.click("#hero-friar") // nothing is asked, since it has kept the file
	site.join(code, "--fetch-content")
	p.finishesWith(host, 60)
	p.click("#end-watch")
	p.awaitScreen("replay")
}

func TestBrowserShowsAFriendsRoom(t *testing.T) {
	site := serveDemo(t)
	ada, grace := startChromium(t).openPage(site.url+"/?name=Ada"), startChromium(t).openPage(site.url+"/?name=Grace")
	grace.fill("#code", ada.hostRoom())
	grace.click("#join")
	for _, p := range []*tab{ada, grace} {
		p.click("#players .friend")
		p.awaitText("#players .friend", "Unfriend")
	}
	grace.click("#leave")
	ada.click("#leave")
	ada.click("#menu-profile")
	ada.awaitText("#friend-list", "Grace")
	ada.click("#show-to-friends")
	ada.click("#profile-back")
	ada.click("#public")
	ada.hostRoom()

	grace.click("#browse")
	grace.awaitText("#friends-rooms", "With Ada")
	ada.click("#leave")
	ada.awaitScreen("menu")
	grace.click("#friends-rooms .room")
	grace.awaitText("#failure-title", "That room has closed")
}

func TestBrowserFitsAPhone(t *testing.T) {
	site := serveDemo(t)
	p, other := startChromium(t).openPage(site.url+endless), startChromium(t).openPage(site.url)
	check := func(what string) {
		for _, size := range [][2]int64{{360, 640}, {640, 320}} {
			call(p, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: size[0], Height: size[1]})
			p.awaitFrames()
			assert.Empty(t, eval[[]string](p, `[...document.querySelectorAll("button, input")].filter(e => e.checkVisibility())
				.filter(e => Math.min(e.offsetWidth, e.offsetHeight) < 44).map(e => e.id || e.className)`), "small targets in %s at %v", what, size)
			assert.True(t, eval[bool](p, `(box => !box("#offers").height || box("#paused .panel").bottom <= box("#offers").top)
				(selector => document.querySelector(selector).getBoundingClientRect())`), "the cards are covered at %v", size)
		}
	}
	check("the menu")
	other.fill("#code", p.hostRoom())
	other.click("#join")
	for range 2 { // they gather the gems that earn everyone an upgrade
		p.click("#bots-more")
	}
	p.awaitCount("#players .block", 1)
	p.click("#chat-toggle")
	check("the lobby")
	p.click("#chat-toggle")
	p.startWith(2)
	p.await(`!document.querySelector("#offer").hidden`)
	p.click("#pause")
	check("the pause")
	p.quit()
	p.awaitScreen("end")
	check("the report")
	p.click("#end-watch")
	p.awaitScreen("replay")
	check("a replay")
}
