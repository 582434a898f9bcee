//go:build integration && unix && !race

package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

const pageStep = "coopdemo.debug().step"

func TestBrowserLoneHostReloadsAndContinues(t *testing.T) {
	browser, site := startChromium(t), serveDemo(t)
	p := browser.openPage(site.url + endless + "&name=Ada")
	assert.True(t, eval[bool](p, `document.querySelector("#continue").hidden`))
	p.hostRoom()
	p.startWith(1)
	p.awaitSteps(100)

	before := eval[int](p, pageStep)
	p.reload()
	p.awaitScreen("run")
	assert.InDelta(t, before+60, eval[int](p, pageStep), 60, "it goes on from the moment of the reload")
	p.await(pageStep + " > 420")

	p.click("#pause")
	recording := readFile(t, p.download("#run-save"))
	p.quit()
	p.click("#end-menu")
	p.chooseFile("#replay-file", recording)
	p.awaitText("#replay-remark", "This recording begins at 0:0")
	p.click("#replay-close")

	p.reload()
	p.awaitText("#continue", "Continue from 0:")
	p.click("#continue")
	p.awaitText("#lobby-title", "Continuing from 0:")
	p.awaitText("#saved-0", "Played by Ada")
	guest := site.join(p.text("#room-code"))
	p.startWith(2)
	started := guest.awaitLine("started")
	assert.Greater(t, started["step"], 420.0)
	assert.EqualValues(t, 1, started["slot"])
}

func TestBrowserAloneKeepsItsRunThroughReloads(t *testing.T) {
	p := startChromium(t).openPage(serveDemo(t).url + endless)
	p.click("#alone")
	p.startWith(1)
	for range 2 {
		p.awaitSteps(30)
		before := eval[int](p, pageStep)
		p.reload()
		p.awaitScreen("run")
		assert.GreaterOrEqual(t, eval[int](p, pageStep), before)
	}
}

// playFrom opens a room on a step of a replay.
func (p *tab) playFrom(recording []byte, step int) {
	p.t.Helper()
	p.chooseFile("#replay-file", recording)
	p.awaitScreen("replay")
	p.await(`document.querySelector("#replay-seek").max > %d`, step)
	// In one go, since the same button starts a replay again once it has ended.
	p.do(`document.querySelector("#replay-play:not(.paused)")?.click();
		Object.assign(document.querySelector("#replay-seek"), {value: %d}).dispatchEvent(new Event("input"))`, step)
	p.await("coopdemo.debug().replay.step === %d && !coopdemo.debug().replay.seeking", step)
	p.click("#replay-resume")
}

func TestBrowserPlaysFromAStepOfAReplay(t *testing.T) {
	browser, site := startChromium(t), serveDemo(t)
	path := filepath.Join(t.TempDir(), "run.replay")
	start(t, "coopdemo", "bots", "--players", "2", "--steps", "180", "--name", "<b>Ada", "--record", path).exits(0)
	p := browser.openPage(site.url + "/?name=Grace")
	p.playFrom(readFile(t, path), 123)
	p.awaitText("#saved-0", "<b>AdaPlayed by Grace")
	p.click("#saved-1")
	p.awaitText("#saved-1", "Played by Grace")
	guest := site.join(p.text("#room-code"))
	p.startWith(2)
	started := guest.awaitLine("started")
	assert.Equal(t, []any{0.0, 123.0}, []any{started["slot"], started["step"]})
	hash := guest.awaitLine("ended")
	assert.EqualValues(t, 180, hash["step"], "a run of a fixed length keeps it")
	p.await(pageStep+" >= %v", hash["step"])
	assert.Equal(t, hash["hash"], p.hashes()[int(hash["step"].(float64))])
}
