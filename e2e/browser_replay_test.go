//go:build integration && unix && !race

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// download clicks a button, and returns the path of the file that it saves.
func (p *tab) download(selector string) string { return p.downloadAs("hollow-king-*", selector) }

func (p *tab) downloadAs(pattern, selector string) string {
	p.t.Helper()
	dir := p.t.TempDir()
	call(p, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir})
	p.click(selector)
	var found []string
	until(p.t, "the file is saved", func() bool {
		found, _ = filepath.Glob(filepath.Join(dir, pattern))
		return len(found) == 1 && filepath.Ext(found[0]) != ".crdownload"
	})
	return found[0]
}

// transferOf is the script of a DataTransfer that holds a file.
func transferOf(data []byte) string {
	return fmt.Sprintf(`(transfer => {
		transfer.items.add(new File([Uint8Array.from("%x".match(/../g), byte => parseInt(byte, 16))], "a file"));
		return transfer;
	})(new DataTransfer())`, data)
}

func (p *tab) chooseFile(picker string, data []byte) {
	p.t.Helper()
	p.do(`Object.assign(document.querySelector(%q), {files: %s.files}).dispatchEvent(new Event("change"))`, picker, transferOf(data))
}

func (p *tab) dropFile(data []byte) {
	p.t.Helper()
	p.do(`document.body.dispatchEvent(new DragEvent("drop", {dataTransfer: %s, bubbles: true}))`, transferOf(data))
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func TestBrowserSavesAndPlaysReplays(t *testing.T) {
	chromium, site := startChromium(t), serveDemo(t)
	nativePath := filepath.Join(t.TempDir(), "native.replay")
	native := start(t, "coopdemo", "bots", "--players", "2", "--steps", "120", "--json", "--record", nativePath)
	p := chromium.openPage(site.url + "/?steps=180&bot=1&name=<b>Ada")
	endsOn := func(hash any) {
		t.Helper()
		p.awaitText("#replay-remark", "The end")
		assert.Equal(t, hash, eval[string](p, "coopdemo.debug().replay.hash"))
	}
	p.click("#alone")
	p.startWith(1)
	p.awaitScreen("end")
	hash := p.hashes()[180]

	path := p.download("#end-save")
	assert.Equal(t, hash, start(t, "coopdemo", "replay", "--json", path).lastLine(0, "ended")["hash"])

	p.click("#end-watch")
	p.awaitText("#replay-followed", "<b>Ada")
	p.click("#replay-close")
	p.click("#end-menu")

	saved := readFile(t, path)
	p.chooseFile("#replay-file", saved)
	p.awaitScreen("replay")
	p.await("coopdemo.debug().replay")
	p.typeKeys("p")
	p.await("coopdemo.debug().replay.paused")
	p.click("#replay-seek") // in its middle
	p.await("Math.abs(coopdemo.debug().replay.step - 90) < 3 && !coopdemo.debug().replay.seeking")
	p.awaitText("#replay-time", "0:01")
	p.typeKeys(kb.Home + "+")
	p.click("#replay-faster")
	p.awaitText("#replay-speed", "4×")
	p.awaitText("#replay-time", "0:00")
	p.click("#replay-play")
	endsOn(hash)

	nativeHash := native.exits(0).lines("ended")[0]["hash"]
	p.dropFile(readFile(t, nativePath))
	p.awaitText("#replay-followed", "Host")
	p.typeKeys(kb.End)
	endsOn(nativeHash)

	saved[len(saved)-1] ^= 1
	p.dropFile(saved)
	p.awaitText("#alert", "That replay is damaged")
	p.click("#replay-close")
	p.awaitScreen("menu")
}
