//go:build integration && unix && !race

package e2e

import "testing"

func TestABrowserPlaysTimedRounds(t *testing.T) {
	p := startChromium(t).openPage(serveDemo(t).url + "/?rounds=1&seconds=2")
	p.click("#mode-timed")
	p.click("#menu-bots-more")
	p.click("#alone")
	p.click("#start")
	p.awaitText(`#check-ranking [data-slot="1"]`, "ready")
	// The button ignores the clicks of the check's first moments.
	ready := `(document.querySelector("#check-ready").click(), !document.querySelector("#leaders").hidden)`
	p.await("%s", ready)
	p.typeKeys("p")
	p.click("#round-stop")
	p.awaitText("#check-story", "stopped")
	p.await("%s", ready)
	p.awaitScreen("end")
	p.awaitCount("#final-ranking li", 2)
	p.click("#end-watch")
	p.awaitText("#check-title", "Round 1 of 1")
}
