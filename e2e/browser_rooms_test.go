//go:build integration && unix && !race

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/signal"
)

func TestBrowserFindsAPublicRoomAndGivesItsPassword(t *testing.T) {
	const title, name = `<img src=x onerror=alert(1)>`, "<b>Ada</b>"
	browser, site := startChromium(t), serveDemo(t)
	host, guest := browser.openPage(site.url), browser.openPage(site.url)
	guest.click("#browse")
	guest.awaitText("#rooms-status", "No public room")

	site.host()
	_, native := site.host("--public", "--players", "3")
	host.fill("#name", name)
	host.click("#public")
	host.fill("#room-title", title)
	host.fill("#room-password", "swordfish")
	code := host.hostRoom()
	host.awaitText("#room-label", "Public room")

	guest.click("#rooms-refresh")
	guest.awaitCount(".room", 2)
	assert.Equal(t, []string{code, native}, eval[[]string](guest, `[...document.querySelectorAll(".room")].map(e => e.dataset.code)`))
	assert.Equal(t, []string{title, "1 / 16", "Hosted by " + name, "password"},
		eval[[]string](guest, `[...document.querySelector(".room").children].map(e => e.textContent)`))
	guest.awaitCount("#room-list img, #room-list b", 0)

	guest.click(".room")
	guest.fill("#password-entry", "trout\r")
	guest.awaitText("#password-wrong", "not it")
	guest.fill("#password-entry", "swordfish\r")
	host.awaitCount("#players .state.good", 2)
	assert.NotContains(t, eval[string](guest, "JSON.stringify([sessionStorage, localStorage, location.href])"), "swordfish")

	guest.click("#leave")
	guest.fill("#code", code)
	guest.click("#join")
	guest.awaitScreen("password")
	guest.click("#password-back")
	guest.awaitScreen("menu")
}

func TestBrowserListsRoomsAPageAtATime(t *testing.T) {
	browser, site := startChromium(t), serveDemo(t)
	for range signal.PageSize + 1 {
		site.host("--public")
	}
	p := browser.openPage(site.url)
	p.click("#browse")
	p.awaitCount(".room", signal.PageSize)
	p.click("#rooms-more")
	p.awaitCount(".room", signal.PageSize+1)
	assert.True(t, p.hasFocus("#room-list li:last-child .room"))
	p.click("#rooms-refresh")
	p.awaitCount(".room", signal.PageSize)
}
