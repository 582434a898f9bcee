//go:build integration && unix && !race

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestBrowserKeepsProgressAcrossAReloadAndFromASecondTab(t *testing.T) {
	const name = "<b>Eve</b>"
	browser, site, eve := startChromium(t), serveDemo(t), filepath.Join(t.TempDir(), "eve")
	p := browser.openPage(site.url + "/?steps=10")
	site.join(p.hostRoom(), "--name", name, "--profile", eve)
	p.startWith(2)
	p.awaitScreen("end")
	p.awaitText("#end-keeping", "Saved")
	assert.Equal(t, "+20 XP+10 coins", p.text("#gains"))
	p.await("!document.getAnimations().some(a => a.effect.target.id === 'end')")
	p.click("#others .block")
	p.awaitText("#others .block", "Unblock")
	assert.True(t, p.hasFocus("#others .block"), "the news of the block leaves its button in place")
	p.awaitText("#end-keeping", "Saved")
	p.click("#end-menu")
	p.awaitScreen("menu")

	p.reload()
	p.awaitText("#menu-standing", "10 coins")
	p.click("#menu-profile")
	assert.Equal(t, []string{"10", "1", name}, []string{p.text("#profile-coins"), p.text("#profile-runs"), p.text("#blocked-list .name")})
	p.click("#buy")
	p.awaitText("#buy", "Buy for 40")
	exported := profileOf(t, t.TempDir(), "--import", p.download("#profile-export"))
	assert.Equal(t, []any{20.0, 0.0, 1.0}, totals(exported))

	second := browser.openPage(site.url)
	second.click("#menu-profile")
	second.awaitText("#profile-problem", "open in another tab")
	second.awaitText("#daily-state", "Not loaded")
	p.close()
	second.await(`navigator.locks.query().then(l => !l.held.length)`)
	second.click("#profile-retry")
	second.awaitCount("#vigor-levels .bought", 1)
}

func TestBrowserMovesItsProfileToTheServerAndJoinsACrew(t *testing.T) {
	root := t.TempDir()
	browser, site, eve := startChromium(t), serveDemo(t), filepath.Join(root, "eve")
	p := browser.openPage(site.url + "/?steps=10")
	p.excused = []string{"ERR_CONNECTION_REFUSED"} // the server is stopped twice
	site.join(p.hostRoom())
	p.startWith(2)
	p.awaitScreen("end")
	p.awaitText("#end-keeping", "Saved")
	p.click("#end-menu")
	p.awaitScreen("menu")

	site.signal(syscall.SIGINT)
	site.exits(0)
	serveAgain := func() {
		site = siteOf(t, startServing(t, "--addr", site.addr, "--json", "--profiles", filepath.Join(root, "server")))
	}
	serveAgain()
	p.reload()
	p.awaitText("#menu-standing", "10 coins")
	p.click("#menu-profile")
	site.profile(t, eve, "--create", "--found-crew", "<b>Owls</b>", "--invite", strings.TrimPrefix(p.text("#profile-key"), "Your key: "))
	p.awaitText("#crew-invitations .name", "<b>Owls</b>")
	p.click("#crew-invitations .join")
	p.awaitCount("#crew-roster li", 2)
	assert.Contains(t, fmt.Sprint(site.profile(t, eve)["crew"]), "member")

	site.signal(syscall.SIGKILL)
	site.exits(-1)
	p.click("#buy")
	p.awaitText("#profile-keeping", "Not saved yet")
	serveAgain()
	p.reload()
	p.click("#menu-profile")
	p.awaitText("#profile-keeping", "Saved")
	p.awaitCount("#vigor-levels .bought", 1)
	assert.Equal(t, []string{"0", "1", "<b>Owls</b>"}, []string{p.text("#profile-coins"), p.text("#profile-runs"), p.text("#crew-name")})
}
