//go:build integration && unix && !race

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// offered lists the events of the buttons that can be seen.
func (p *tab) offered() []string {
	p.t.Helper()
	return eval[[]string](p, `[...document.querySelectorAll("[data-event]")].filter(e => e.offsetParent).map(e => e.dataset.event)`)
}

func TestBrowserGoesFromTheMenuThroughQuickPlayToTheReportAndBack(t *testing.T) {
	browser, site := startChromium(t), serveDemo(t)
	p := browser.openPage(site.url + "/?steps=120&bot=1&name=Ada")
	p.click("#quick")
	p.awaitText("#search-status", "Found 1 of 2 players")
	p.awaitText("#search-time", "0:01")
	assert.Equal(t, []string{"cancel"}, p.offered())
	p.click("#search-cancel")
	p.awaitScreen("lobby")
	party := p.text("#room-code")

	p.click("#lobby-quick")
	p.awaitScreen("search")
	stranger := site.queue("--steps", "120", "--name", "Grace")
	p.awaitScreen("countdown")
	p.finishesWith(stranger, 120)
	p.awaitText("#scores", "Grace")
	p.awaitText("#again-hint", "Everyone else has left")
	assert.Equal(t, []string{"toMenu", "toLobby"}, p.offered())

	p.click("#end-lobby")
	p.awaitScreen("lobby")
	p.awaitCount("#players .name", 1)
	assert.Equal(t, party, p.text("#room-code"))
	p.click("#leave")
	p.awaitScreen("menu")
}
