//go:build integration && unix && !race

package e2e

import (
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const savedSeat = `sessionStorage.getItem("coopdemo.seat")`

// playingPair has Ada host Grace, in a run that does not end.
func playingPair(browser chromium, site demoSite) (host, guest *tab, code string) {
	host = browser.openPage(site.url + endless + "&name=Ada")
	code = host.hostRoom()
	guest = browser.openPage(site.url + "/?name=Grace")
	guest.fill("#code", code)
	guest.click("#join")
	host.startWith(2)
	guest.awaitScreen("run")
	return host, guest, code
}

func (p *tab) reload() {
	p.t.Helper()
	run(p, chromedp.Reload())
	p.await("window.coopdemo")
}

// noteToasts keeps the toasts, which leave the screen in a few seconds.
func (p *tab) noteToasts() {
	p.t.Helper()
	p.do(`spy.toasts = [];
		new MutationObserver(changes => changes.forEach(c => c.addedNodes.forEach(n => spy.toasts.push(n.textContent))))
			.observe(document.querySelector("#toasts"), {childList: true})`)
}

func (p *tab) awaitToast(text string) {
	p.t.Helper()
	p.await("spy.toasts.includes(%q)", text)
}

// keepsStepWith checks the page's next hash against that of another page.
func (p *tab) keepsStepWith(other *tab) {
	p.t.Helper()
	from := eval[int](p, "coopdemo.debug().step")
	p.await("coopdemo.debug().hashes.at(-1)?.step > %d", from)
	step := eval[int](p, "coopdemo.debug().hashes.at(-1).step")
	other.await("coopdemo.debug().step >= %d", step)
	const hashAt = "coopdemo.debug().hashes.find(h => h.step === %d).hash"
	assert.Equal(p.t, eval[string](other, hashAt, step), eval[string](p, hashAt, step))
}

func TestBrowserTakesBackItsSlotAfterAReload(t *testing.T) {
	host, guest, _ := playingPair(startChromium(t), serveDemo(t))
	host.noteToasts()

	guest.reload()
	guest.awaitScreen("run")
	host.awaitToast("Grace is back")
	assert.Equal(t, 1, eval[int](guest, "coopdemo.debug().slot"))
	guest.keepsStepWith(host)
	x, release := guest.heroX(), guest.hold("d")
	guest.await("coopdemo.debug().hero.x > %v", x)
	release()

	// A seat that was given up is forgotten, and its token is of no use.
	ticket := eval[string](guest, savedSeat)
	guest.click("#pause")
	guest.quit()
	host.await(`spy.toasts.filter(text => text === "Grace is away").length === 2`) // the run is saved, so it keeps her slot
	guest.click("#end-menu")
	guest.awaitScreen("menu")
	assert.True(t, eval[bool](guest, savedSeat+" === null"))
	guest.do(`sessionStorage.setItem("coopdemo.seat", %q)`, ticket)
	guest.reload()
	guest.awaitCount(`#failed[data-cause="unknownSeat"]`, 1)
	assert.True(t, eval[bool](guest, savedSeat+" === null"))
	guest.click("#retry")
	guest.click("#join-run")
	host.await(`spy.toasts.filter(text => text === "Grace is back").length === 2`)
	assert.Equal(t, 2, eval[int](host, "coopdemo.debug().players.length"))
	guest.keepsStepWith(host)
}

func TestBrowserWatchesByLink(t *testing.T) {
	browser, site := startChromium(t), serveDemo(t)
	host := browser.openPage(site.url + endless + "&name=Ada")
	host.hostRoom()
	host.startWith(1)
	host.click("#pause")
	host.click("#run-invite")
	link := eval[string](host, `document.querySelector("#run-invite").value`)
	host.click("#resume")

	watcher := browser.openPage(link + "&watch=1")
	watcher.awaitText("#health-text", "Watching")
	watcher.awaitText("#friends", "Ada")
	watcher.keepsStepWith(host)
	assert.Equal(t, 1, eval[int](host, "coopdemo.debug().players.length"))

	host.click("#network-toggle")
	host.awaitText("#net-links", "A spectator")
	host.await(`parseInt(document.querySelector("#net-sent").textContent) > 0`)

	host.click("#pause")
	host.click("#guests .kick")
	watcher.awaitCount(`#failed[data-reason="removed"]`, 1)
}

func TestBrowserTakesOverFromAHostThatCloses(t *testing.T) {
	browser, site := startChromium(t), serveDemo(t)
	host, guest, code := playingPair(browser, site)
	guest.noteToasts()

	host.close()
	guest.awaitToast("You are the host now")
	guest.awaitSteps(30)

	// In the same browser he would have Ada's key, and so her slot.
	late := startChromium(t).openPage(site.url + "/?name=Edsger&join=" + code)
	late.click("#join-run")
	guest.awaitToast("Edsger has joined")
	guest.awaitText("#friends", "Edsger")
	late.keepsStepWith(guest)

	guest.click("#pause")
	guest.click(`#guests [aria-label="Kick Edsger"]`)
	late.awaitCount(`#failed[data-reason="removed"]`, 1)
	guest.awaitToast("Edsger has left")
}

func TestBrowsersGetReadyKickLockAndRematch(t *testing.T) {
	browser, site := startChromium(t), serveDemo(t)
	host := browser.openPage(site.url + "/?steps=90&name=Ada")
	code := host.hostRoom()
	guest := browser.openPage(site.url + "/?name=Grace&join=" + code)

	// A guest that is still linking may be redialling, and would hear only that its seat is gone.
	host.awaitCount("#players .state.good", 2)
	host.click("#lock")
	guest.awaitText("#room-label", "Locked")
	// The button outlasts news of its own row, as it must between a press and its release.
	host.do(`document.querySelector("#players .kick").focus()`)
	guest.click("#ready")
	host.awaitCount("#players .ready", 1)
	require.True(t, host.hasFocus("#players .kick"))
	host.click("#players .kick")
	guest.awaitCount(`#failed[data-reason="removed"]`, 1)
	guest.click("#back")
	guest.fill("#code", code)
	guest.click("#watch")
	guest.awaitCount(`#failed[data-cause="locked"]`, 1)
	host.click("#lock")
	host.awaitText("#room-label", "Room code")
	guest.click("#retry")
	host.awaitCount("#players .spectator", 1)
	guest.click("#leave")
	host.awaitCount("#players .name", 1)
	guest.click("#join")

	for range 2 {
		guest.awaitCount("#players .own .state.good", 1)
		host.awaitCount("#players .ready", 0)
		guest.click("#ready")
		host.awaitCount("#players .ready", 1)
		host.click("#start")
		host.awaitScreen("end")
		guest.awaitScreen("end")
		assert.Equal(t, host.text("#scores"), guest.text("#scores"))
		host.click("#end-lobby")
		guest.awaitScreen("lobby")
		assert.Equal(t, code, guest.text("#room-code"))
	}
}

func TestBrowserPlaysClassicByItsLink(t *testing.T) {
	browser, site := startChromium(t), serveDemo(t)
	host := browser.openPage(site.url + endless + "&classic=1")
	host.hostRoom()
	guest := browser.openPage(eval[string](host, `document.querySelector("#invite").value`))
	host.startWith(2)
	guest.keepsStepWith(host)

	host.close()
	guest.awaitCount(`#failed[data-reason="hostLost"]`, 1)
}

func TestBrowserSaysWhoHostsTheLobbyNow(t *testing.T) {
	browser, site := startChromium(t), serveDemo(t)
	host, code := site.host("--players", "3") // so that it never starts
	guest := browser.openPage(site.url + "/?join=" + code)
	guest.awaitCount("#players .own .state.good", 1)
	host.signal(syscall.SIGINT)
	guest.awaitText("#lobby-status", "You are the host now")
}

// A page that is slow enough loses the run to the first guest, which is fair too.
func TestBrowserThatIsStarvedDropsNoGuest(t *testing.T) {
	browser, site := startChromium(t), serveDemo(t)
	host := browser.openPage(site.url + endless)
	code := host.hostRoom()
	guest := site.join(code)
	site.join(code)
	site.join(code)
	host.startWith(4)
	host.awaitSteps(60)

	call(host, emulation.SetCPUThrottlingRate, emulation.SetCPUThrottlingRateParams{Rate: 20})
	time.Sleep(20 * time.Second) // twice what the drop rule takes
	call(host, emulation.SetCPUThrottlingRate, emulation.SetCPUThrottlingRateParams{Rate: 1})
	host.awaitSteps(60)
	for _, left := range guest.lines("left") {
		assert.NotEqual(t, 1.0, left["slot"], left)
	}
	assert.Empty(t, guest.lines("failed"))
}
