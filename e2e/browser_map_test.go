//go:build integration && unix && !race

package e2e

import "testing"

func TestABrowserLoadsAMapWithABot(t *testing.T) {
	browser, site := startChromium(t), serveDemo(t)
	p := browser.openPage(site.url + "/?steps=90")
	p.click("#map-keep")
	code := p.hostRoom()
	bot := site.join(code)
	p.startWith(2)
	p.awaitCount("#loaders li", 2)
	p.finishesWith(bot, 90)
	p.click("#end-watch")
	p.awaitScreen("replay")
}
