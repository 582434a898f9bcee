//go:build integration && unix && !race

package e2e

import (
	"maps"
	"slices"

	"github.com/stretchr/testify/require"
)

// openPage returns once the demo has loaded.
func (c chromium) openPage(url string) *tab {
	c.t.Helper()
	p := c.open(url)
	p.await("window.coopdemo")
	// The page keeps only its latest hashes.
	p.do(`spy.hashes = {};
		spy.noteHashes = () => coopdemo.debug().hashes.forEach(h => spy.hashes[h.step] = h.hash);
		setInterval(spy.noteHashes, 1000)`)
	return p
}

func (p *tab) awaitScreen(name string) {
	p.t.Helper()
	p.await("document.body.dataset.screen === %q", name)
}

// awaitCount waits until a selector finds just so many elements.
func (p *tab) awaitCount(selector string, n int) {
	p.t.Helper()
	p.await("document.querySelectorAll(%q).length === %d", selector, n)
}

// awaitText waits until one of a selector's elements holds some text.
func (p *tab) awaitText(selector, text string) {
	p.t.Helper()
	p.await("[...document.querySelectorAll(%q)].some(e => e.textContent.includes(%q))", selector, text)
}

func (p *tab) hasFocus(selector string) bool {
	p.t.Helper()
	return eval[bool](p, "document.activeElement.matches(%q)", selector)
}

func (p *tab) fill(selector, text string) {
	p.t.Helper()
	p.click(selector)
	p.typeKeys(text)
}

func (p *tab) hostRoom() (code string) {
	p.t.Helper()
	p.click("#host")
	p.awaitScreen("lobby")
	return p.text("#room-code")
}

// startWith starts the run once so many players are linked, the host included.
func (p *tab) startWith(players int) {
	p.t.Helper()
	p.awaitCount("#players .state.good", players)
	p.click("#start")
	p.awaitScreen("run")
}

// quit leaves the run from the pause panel.
func (p *tab) quit() {
	p.t.Helper()
	p.click("#quit")
	p.click("#quit-confirm")
}

func (p *tab) awaitSteps(more int) {
	p.t.Helper()
	p.await("coopdemo.debug().step >= %d", eval[int](p, "coopdemo.debug().step")+more)
}

func (p *tab) heroX() float64 {
	p.t.Helper()
	return eval[float64](p, "coopdemo.debug().hero.x")
}

// hashes returns every hash of the page's run so far, by step.
func (p *tab) hashes() map[int]string {
	p.t.Helper()
	return eval[map[int]string](p, "spy.noteHashes(), spy.hashes")
}

// agreesWith checks that the page has each hash that another page has so far.
func (p *tab) agreesWith(other *tab) {
	p.t.Helper()
	want := other.hashes()
	require.Contains(p.t, want, 0)
	last := slices.Max(slices.Collect(maps.Keys(want)))
	require.Positive(p.t, last)
	p.await("coopdemo.debug().step >= %d", last)
	got := p.hashes()
	maps.DeleteFunc(got, func(step int, _ string) bool { return step > last })
	require.Equal(p.t, want, got)
}

// finishesWith checks that the page and a bot play all the steps, with the same hashes.
func (p *tab) finishesWith(bot *process, steps float64) {
	p.t.Helper()
	agree(steps, bot)
	want := map[int]string{}
	for _, l := range bot.lines("hash") {
		want[int(l["step"].(float64))] = l["hash"].(string)
	}
	p.awaitScreen("end")
	require.Equal(p.t, want, p.hashes())
}
