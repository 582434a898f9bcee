//go:build integration && unix && !race

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// endless is a run in which a loss only begins a fresh attempt.
const endless = "/?steps=1000000"

func TestBrowsersPlayTogether(t *testing.T) {
	browser, site := startChromium(t), serveDemo(t)
	host, guest := browser.openPage(site.url+endless), browser.openPage(site.url)
	both := []*tab{host, guest}

	host.fill("#name", "Ada")
	code := host.hostRoom()
	assert.Equal(t, site.url+"/?join="+code, eval[string](host, `document.querySelector("#invite").value`))
	guest.fill("#name", "Grace")
	guest.fill("#code", code)
	guest.click("#join")
	host.click("#hero-witch")
	guest.click("#hero-monk")
	for _, p := range both {
		p.awaitText(`#players [data-pick="witch"]`, "Ada")
		p.awaitText(`#players [data-pick="monk"]`, "Grace")
	}
	for range 2 { // they gather the gems that earn everyone an upgrade
		host.click("#bots-more")
	}
	guest.awaitText("#players", "2 bots")
	host.startWith(2)
	guest.awaitScreen("run")

	for p, walk := range map[*tab]struct{ key, beyond string }{host: {"a", "<"}, guest: {"d", ">"}} {
		x, release := p.heroX(), p.hold(walk.key)
		p.await("coopdemo.debug().hero.x %s %v", walk.beyond, x)
		release()
	}

	guest.await(`!document.querySelector("#offer").hidden`)
	guest.typeKeys("p")
	for _, p := range both {
		p.await(`coopdemo.debug().paused && !document.querySelector("#paused").hidden`)
	}
	// In a pause an offer never runs out, so only an answer can close it.
	for p, answer := range map[*tab]func(){host: func() { host.typeKeys("2") }, guest: func() { guest.click("#card-3") }} {
		p.await(`!document.querySelector("#offer").hidden`)
		p.do(`spy.card = document.querySelector("#card-1")`)
		answer()
		p.await(`document.querySelector("#offer").hidden || !spy.card.isConnected`)
	}
	guest.click("#resume")
	for _, p := range both {
		p.await("!coopdemo.debug().paused")
	}
	host.awaitSteps(60)
	guest.agreesWith(host)
	assert.Equal(t, "direct", eval[string](guest, "coopdemo.debug().path"))

	host.click("#pause")
	host.quit()
	host.awaitText("#outcome", "abandoned")
	host.click("#end-menu")
	host.awaitScreen("menu")
	guest.await("coopdemo.debug().hosting")
	guest.awaitSteps(30)
	guest.click("#pause")
	guest.quit()
	guest.click("#end-menu")
	guest.awaitScreen("menu")
}

func TestBrowserHostsANativeGuest(t *testing.T) {
	browser, site := startChromium(t), serveDemo(t)
	host := browser.openPage(site.url + "/?steps=150&bot=1")
	guest := site.join(host.hostRoom())
	host.startWith(2)
	host.finishesWith(guest, 150)
}

func TestBrowserJoinsANativeHost(t *testing.T) {
	browser, site := startChromium(t), serveDemo(t)
	host, code := site.host("--steps", "150")
	browser.openPage(site.url+"/?bot=1&join="+code).finishesWith(host, 150)
}

func TestBrowserPlaysOnWhileHidden(t *testing.T) {
	browser, site := startChromium(t), serveDemo(t)
	host := browser.openPage(site.url + endless)
	guest := site.join(host.hostRoom())
	host.startWith(2)
	host.setHidden(true)

	// A timer with the worker's period shows that the browser does throttle.
	host.do("spy.ticks = spy.timers = 0; setInterval(() => spy.timers++, 4)")
	goal := eval[float64](host, "coopdemo.debug().step") + 150
	guest.awaitLine("hash", func(l line) bool { return l["step"].(float64) >= goal })
	assert.Greater(t, eval[int](host, "spy.ticks"), 3*eval[int](host, "spy.timers"), "the worker's ticks against the timer's")

	host.setHidden(false)
	host.awaitSteps(10)
	host.awaitScreen("run")
	assert.Empty(t, guest.lines("failed"))
}

func TestBrowserThatClosesIsGone(t *testing.T) {
	browser, site := startChromium(t), serveDemo(t)
	host, code := site.host("--steps", "1000000")
	guest := browser.openPage(site.url + "/?join=" + code)
	guest.awaitSteps(10)
	guest.close()
	assert.InDelta(t, 1, host.awaitLine("left")["slot"], 0)
}

func TestBrowserJoinsAndLeavesFiftyTimes(t *testing.T) {
	const visits = 50
	browser, site := startChromium(t), serveDemo(t)
	host, code := site.host("--players", "3") // so that it never starts
	guest := browser.openPage(site.url)
	guest.fill("#code", code)
	for range visits {
		guest.click("#join")
		guest.awaitScreen("lobby")
		guest.awaitCount("#players .own .state.good", 1)
		guest.click("#leave")
	}
	// A callback after a close is an error in the console.
	guest.await("spy.open() === 0")
	assert.Equal(t, visits, eval[int](guest, "spy.made.sockets.length"))
	assert.GreaterOrEqual(t, eval[int](guest, "spy.made.peers.length"), visits)
	host.await("that it is alone", func() bool { return len(host.members()) == 1 })
}

func TestBrowserShowsANameAsTyped(t *testing.T) {
	const typed, sent = `<img src=x onerror=spy.hit=1>`, `</bdi><script>spy.hit=1</script><b>&amp;`
	browser, site := startChromium(t), serveDemo(t)
	host := browser.openPage(site.url + "/?steps=60")
	host.fill("#name", typed)
	guest := site.join(host.hostRoom(), "--name", sent)
	names := func(within string) []string {
		return eval[[]string](host, "[...document.querySelectorAll(%q)].map(e => e.textContent)", within+" .name")
	}
	host.awaitCount("#players .name", 2)
	assert.Equal(t, []string{typed, sent}, names("#players"))
	assert.Equal(t, []any{typed, sent}, column(guest.members(), "name"))

	host.awaitCount("#players .state.good", 2)
	host.click("#start")
	host.awaitScreen("end")
	assert.Equal(t, []string{sent}, names("#friends"))
	assert.ElementsMatch(t, []string{typed, sent}, names("#scores"))
	assert.True(t, eval[bool](host, `!spy.hit && !document.querySelector("body script, img[onerror]")`))
}

func TestBrowserReleasesKeysAsItLosesFocus(t *testing.T) {
	browser, site := startChromium(t), serveDemo(t)
	p := browser.openPage(site.url + endless)
	p.click("#alone")
	p.startWith(1)
	walks := func() {
		x := p.heroX()
		p.hold("d") // and never let go
		p.await("coopdemo.debug().hero.x > %v", x)
	}
	walks()

	// A frame takes the focus from the window, which stays in view.
	p.do(`spy.frame = document.body.appendChild(document.createElement("iframe")); spy.frame.contentWindow.focus()`)
	until(t, "the hero stands still", func() bool {
		x := p.heroX()
		p.awaitSteps(30)
		return p.heroX() == x
	})

	// So it was not a wall or a fall that stopped the hero.
	p.do("spy.frame.remove(); focus()")
	walks()
}
