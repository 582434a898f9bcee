//go:build integration && unix && !race

package e2e

import (
	"errors"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/testing/profiletest"
)

// press holds the mouse's button down, for the given click of a series.
func (p *tab) press(x, y float64, click int64) (release func()) {
	p.t.Helper()
	event := input.DispatchMouseEventParams{Type: "mousePressed", X: x, Y: y, Button: "left", ClickCount: click}
	call(p, input.DispatchMouseEvent, event)
	event.Type = "mouseReleased"
	return func() { call(p, input.DispatchMouseEvent, event) }
}

// clickAgain sends the second click of a double click.
func (p *tab) clickAgain(x, y float64) {
	p.t.Helper()
	p.press(x, y, 2)()
}

// clickAround has something happen between the press and the release of a click.
func (p *tab) clickAround(selector string, meanwhile func()) {
	p.t.Helper()
	x, y := p.middleOf(selector)
	release := p.press(x, y, 1)
	meanwhile()
	release()
}

func (p *tab) doubleClick(selector string) {
	p.t.Helper()
	x, y := p.middleOf(selector)
	run(p, chromedp.MouseClickXY(x, y))
	p.clickAgain(x, y)
}

// paste replaces a field's text as a person does, so that the field's own limits apply.
func (p *tab) paste(selector, text string) {
	p.t.Helper()
	p.click(selector)
	p.do("document.activeElement.select()")
	call(p, input.InsertText, input.InsertTextParams{Text: text})
}

// awaitFrames waits until the page has shown what came of the last input.
func (p *tab) awaitFrames() {
	p.t.Helper()
	p.do("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => done())))")
}

func TestBrowserCutsNoText(t *testing.T) {
	password, title, name := strings.Repeat("horse ", 21)+"!!", strings.Repeat("owl ", 15)+"nest", strings.Repeat("Ada", 20)
	browser, site := startChromium(t), serveDemo(t)
	host := browser.openPage(site.url + "/?mode=timed&rounds=300")
	host.awaitText("#alert", "rounds=300")
	host.click("#alert-close")
	host.click("#public")
	for _, field := range []struct{ selector, text, complaint string }{
		{"#name", name, "Your name is 3 characters too long"},
		{"#room-title", title, "The title is 5 characters too long"},
		{"#room-password", password, "The password is 5 characters too long"},
	} {
		host.paste(field.selector, field.text+"жжжжж")
		host.click("#host")
		host.awaitText("#alert", field.complaint)
		host.paste(field.selector, field.text)
	}
	code := host.hostRoom()

	guest := browser.openPage(site.url + "/?join=" + code + "&name=" + name + name)
	guest.awaitText("#alert", "Your name is 56 characters too long")
	assert.Equal(t, code, eval[string](guest, `document.querySelector("#code").value`))
	guest.paste("#name", "Grace")
	guest.click("#browse")
	guest.awaitText(".room .title", title)
	guest.awaitText(".room .hint", name)
	guest.click(".room")
	guest.paste("#password-entry", password)
	guest.typeKeys("\r")
	host.awaitCount("#players .state.good", 2)
}

func TestBrowserTakesADoubleClickAsOne(t *testing.T) {
	browser, site := startChromium(t), serveDemo(t)
	p := browser.openPage(site.url)
	p.click("#menu-profile")
	p.importProfile(richExport(t))
	p.awaitText("#profile-coins", "1,000")

	p.doubleClick("#buy")
	p.do(`document.querySelector("#buy").click()`) // as a pad's button that bounces
	p.awaitFrames()
	assert.Equal(t, "990", p.text("#profile-coins"))

	p.do("new Promise(done => setTimeout(done, 600))")
	for range 3 {
		call(p, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: "Enter", Code: "Enter", Text: "\r", AutoRepeat: new(true)})
	}
	p.awaitFrames()
	assert.Equal(t, "990", p.text("#profile-coins"), "a key that is held down")
	p.click("#buy")
	p.awaitText("#profile-coins", "950")

	p.click("#profile-back")
	p.doubleClick("#menu-bots-more")
	assert.Equal(t, "2 bots", p.text("#menu-bots"), "a stepper counts each click")
	p.doubleClick("#public")
	assert.Equal(t, "true", eval[string](p, `document.querySelector("#public").ariaPressed`))

	// The page's own events, since two of the browser's might come too far apart for a double tap.
	p.do(`for (let tap = 0; tap < 2; tap++) {
		const target = document.querySelector("#public"), changedTouches = [new Touch({identifier: tap, target})];
		if (target.dispatchEvent(new TouchEvent("touchend", {changedTouches, bubbles: true, cancelable: true}))) target.click();
	}`)
	assert.Equal(t, "false", eval[string](p, `document.querySelector("#public").ariaPressed`))

	// The second click may land on a button that the first has brought up.
	p.hostRoom()
	p.clickAgain(p.middleOf("#leave"))
	p.awaitFrames()
	assert.Equal(t, "lobby", eval[string](p, "document.body.dataset.screen"))
}

func TestBrowserTakesADoubleTapAcrossScreensAsOne(t *testing.T) {
	p := startChromium(t).openPage(serveDemo(t).url)
	p.awaitScreen("menu")
	// The second comes a little aside, and on a page too busy to cancel it.
	p.do(`["#menu-profile", "#profile-back"].forEach((button, tap) => {
		const target = document.querySelector(button), changedTouches = [new Touch({identifier: tap, target, clientX: 40 * tap})];
		target.dispatchEvent(new TouchEvent("touchend", {changedTouches, bubbles: true}));
		target.dispatchEvent(new PointerEvent("click", {pointerType: "touch", detail: 1, bubbles: true}));
	})`)
	assert.Equal(t, "profile", eval[string](p, "document.body.dataset.screen"))
}

func TestBrowserKeepsAClickThatNewsInterrupts(t *testing.T) {
	browser, site := startChromium(t), serveDemo(t)
	path := filepath.Join(t.TempDir(), "run.replay")
	start(t, "coopdemo", "bots", "--players", "2", "--steps", "60", "--record", path).exits(0)
	host := browser.openPage(site.url + "/?name=Ada")
	host.playFrom(readFile(t, path), 30)
	host.awaitText("#saved-0", "Played by Ada")

	host.clickAround("#saved-1", func() {
		host.do(`document.querySelector("#lock").click()`)
		host.awaitText("#room-label", "Locked room")
	})
	host.awaitText("#saved-1", "Played by Ada")
	assert.True(t, host.shows("#saved-1 .story"), "a short window too says who plays")
}

func TestBrowserKeepsAClickOnARoomThatIsListedAgain(t *testing.T) {
	browser, site := startChromium(t), serveDemo(t)
	host := browser.openPage(site.url)
	host.click("#public")
	code := host.hostRoom()
	guest := browser.openPage(site.url)
	guest.click("#browse")

	guest.clickAround(".room", func() {
		site.join(code)
		host.awaitCount("#players .state.good", 2)
		guest.do(`document.querySelector("#rooms-refresh").click()`)
		guest.awaitText(".room .count", "2 /")
	})
	host.awaitCount("#players .state.good", 3)
}

func TestBrowserBlamesADeadServerAndNotItsTimer(t *testing.T) {
	site := serveDemo(t)
	p := startChromium(t).openPage(site.url)
	p.excused = []string{"ERR_CONNECTION_REFUSED", "WebSocket"}
	p.click("#quick")
	p.awaitText("#search-status", "Found 1")
	site.signal(syscall.SIGKILL)
	p.awaitText("#search-status", "server is lost")
	p.click("#search-cancel")
	p.click("#leave")
	p.click("#alone")
	p.startWith(1)
	assert.False(t, p.shows("#notice"))
}

func TestBrowserLosesNothingToAWrongFile(t *testing.T) {
	browser, site := startChromium(t), serveDemo(t)
	p := browser.openPage(site.url + "/?steps=60")
	code := p.hostRoom()
	p.dropFile([]byte("a picture"))
	p.startWith(1)
	p.awaitScreen("end")

	p.dropFile([]byte("a picture"))
	p.awaitText("#alert", "That file is not a replay")
	p.click("#alert-close")
	p.click("#end-watch")
	p.awaitScreen("replay")
	p.dropFile([]byte("a picture"))
	p.awaitText("#alert", "That file is not a replay")
	p.awaitText("#replay-remark", "The end")
	p.click("#replay-close")

	assert.Equal(t, p.hashes()[60], start(t, "coopdemo", "replay", "--json", p.download("#end-save")).lastLine(0, "ended")["hash"])
	p.click("#end-lobby")
	p.awaitScreen("lobby")
	assert.Equal(t, code, p.text("#room-code"))
}

func TestBrowserReturnsFromAReplayToTheFailureThatItCovered(t *testing.T) {
	browser, site := startChromium(t), serveDemo(t)
	path := filepath.Join(t.TempDir(), "native.replay")
	start(t, "coopdemo", "bots", "--players", "1", "--steps", "10", "--record", path).exits(0)
	p := browser.openPage(site.url + "/?join=AAAAAA")
	p.awaitScreen("failed")
	p.dropFile(readFile(t, path))
	p.click("#replay-close")
	p.awaitScreen("failed")
}

// richExport returns a profile with coins for every level of vigor.
func richExport(t *testing.T) []byte {
	p, err := profile.Open(t.Context(), profiletest.NewStore(), profile.Options{})
	require.NoError(t, err)
	_, err = p.Post("gift", profile.Earn("coins", 1000))
	require.NoError(t, err)
	export, err := p.Export(t.Context())
	require.NoError(t, errors.Join(err, p.Close()))
	return export
}

func (p *tab) importProfile(export []byte) {
	p.t.Helper()
	p.chooseFile("#profile-file", export)
	p.awaitText("#import-theirs", "That file has rank")
	p.click("#import-confirm")
	p.awaitText("#profile-status", "is imported")
}
