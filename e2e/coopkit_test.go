//go:build integration && unix && !race

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// newGame is the folder that coopkit new has made, outside the checkout.
type newGame struct {
	t   *testing.T
	dir string
	env []string
}

// makeGame changes the test's folder to the game's, so its test cannot be parallel.
func makeGame(t *testing.T, env []string, args ...string) newGame {
	g := newGame{t, filepath.Join(t.TempDir(), "My Game"), env}
	shell(t, "", env, filepath.Join(binDir, "coopkit"), append([]string{"new", g.dir}, args...)...)
	t.Chdir(g.dir)
	return g
}

func makeGameOnTheCheckout(t *testing.T) newGame {
	checkout, err := filepath.Abs("..")
	require.NoError(t, err)
	env, err := servingEnv()
	require.NoError(t, err)
	watchSources()
	return makeGame(t, append(env[:len(env):len(env)], "GOPROXY=off", "GONOSUMDB=*"), "--kit", checkout)
}

func (g newGame) coopkit(args ...string) *process { return startIn(g.t, g.env, "coopkit", args...) }

// edit saves a file of the game with one text replaced.
func (g newGame) edit(name, old, replacement string) {
	text, err := os.ReadFile(filepath.Join(g.dir, name))
	require.NoError(g.t, err)
	require.Contains(g.t, string(text), old)
	require.NoError(g.t, os.WriteFile(filepath.Join(g.dir, name), []byte(strings.Replace(string(text), old, replacement, 1)), 0o644))
}

func (p *tab) awaitStage(stage string) { p.await(`document.body.dataset.stage === %q`, stage) }

// hostStatically serves the game's site under a path, and a page at /frame that has it in an iframe.
func (g newGame) hostStatically() (url string) {
	routes := http.NewServeMux()
	routes.Handle("/games/7/", http.StripPrefix("/games/7", http.FileServer(http.Dir(filepath.Join(g.dir, "dist")))))
	routes.HandleFunc("/frame", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><link rel="icon" href="data:,"><iframe src="/games/7/" width="700" height="500"></iframe>`)
	})
	web := httptest.NewServer(routes)
	g.t.Cleanup(web.Close)
	return web.URL
}

func (g newGame) build() {
	build := g.coopkit("build", "--server", startSignald(g.t).addr)
	<-build.exited // with no limit, since a first build may take minutes
	build.exits(0)
}

// shipsAndPlays builds the game, and has a host in an iframe play it with a guest who comes by the link.
func (g newGame) shipsAndPlays(browser chromium) {
	g.build()
	const framed = `document.querySelector("iframe").contentDocument`
	host := browser.open(g.hostStatically() + "/frame")
	host.await(framed + `.body?.dataset.stage === "lobby"`)
	guest := browser.open(eval[string](host, framed+`.querySelector("[data-coop=invite]").value`))
	guest.awaitStage("lobby")
	guest.click("[data-coop=name]")
	guest.typeKeys("<b>Bo")
	host.await(framed + `.querySelector("[data-coop=players]").innerText.includes("<b>Bo")`)
	host.await(`!` + framed + `.querySelector("[data-coop=start]").hidden`)
	host.do(framed + `.querySelector("[data-coop=start]").click()`)
	guest.awaitStage("playing")

	// The guest's dog is blue, and its place on the canvas is the sum of those pixels' columns.
	const blueDog = `(({data, width}) => { let x = 0, n = 0;
		for (let i = 0; i < data.length; i += 4) if (data[i] === 0x5e && data[i+1] === 0xc8) { x += i / 4 %% width; n++; }
		return n ? x / n / width : -1; })((c => c.getContext("2d").getImageData(0, 0, c.width, c.height))(%s.querySelector("canvas")))`
	host.await(blueDog+" > 0.05", framed)
	release := guest.hold("a")
	host.await("(x => x > 0 && x < 0.03)("+blueDog+")", framed)
	release()

	g.passesATestFrom(guest.downloadAs("run.replay*", "[data-coop=recording]"))

	guest.do("location.reload()")
	guest.await(`document.body?.dataset.stage === "playing" && `+blueDog+" > 0", "document")
}

func TestBrowserANewGamePassesItsTestsAndShips(t *testing.T) {
	browser, g := startChromium(t), makeGameOnTheCheckout(t)
	shell(t, g.dir, g.env, "go", "test", "./...")
	shell(t, g.dir, g.env, filepath.Join(binDir, "coopkit"), "vet", "./...")
	assert.Contains(t, g.coopkit("new", ".").exits(1).stderr.String(), "is not empty")
	assert.Contains(t, g.coopkit("build", "--out", ".").exits(1).stderr.String(), "is no earlier build")
	g.shipsAndPlays(browser)
	assert.NotContains(t, shell(t, g.dir, append(g.env, "GOOS=js", "GOARCH=wasm"), "go", "list", "-deps", "."), "workbench")

	before, err := os.ReadFile("dist/config.json")
	require.NoError(t, err)
	g.edit("rules.go", "g.StepsLeft--", "g.StepsLeft---")
	assert.Regexp(t, `rules\.go:\d+`, g.coopkit("build").exits(1).stderr.String())
	after, err := os.ReadFile("dist/config.json")
	require.NoError(t, err)
	assert.Equal(t, before, after, "a game that does not compile leaves the last build")
}

// passesATestFrom makes a test of a recording, and runs it.
func (g newGame) passesATestFrom(recording string) {
	shell(g.t, g.dir, g.env, filepath.Join(binDir, "coopkit"), "test-from", recording)
	assert.Contains(g.t, shell(g.t, g.dir, g.env, "go", "test", "-v", "-run", "Replay"), "--- PASS: TestReplayRun")
}

func TestBrowserANewGameLastsBetweenEvenings(t *testing.T) {
	browser, g := startChromium(t), makeGameOnTheCheckout(t)
	g.edit("main.go", "height, // Saves: true", "height, Saves: true, //")
	g.edit("rules.go", "StepsLeft: seconds * 60", "StepsLeft: seconds * 6000")
	g.build()
	// Each port has its own storage.
	adas, bos := g.hostStatically()+"/games/7/", g.hostStatically()+"/games/7/"
	const code, players = "[data-coop=code]", "[data-coop=players]"

	ada := browser.open(adas)
	ada.awaitStage("lobby")
	ada.fill("[data-coop=name]", "Ada")
	bo := browser.open(bos + "?join=" + ada.text(code))
	bo.awaitStage("lobby")
	bo.fill("[data-coop=name]", "Bo")
	ada.awaitText(players, "AdaBo")
	bo.fill("[data-coop=say]", "<b>hello\r")
	ada.awaitText("[data-coop=chat]", "Bo: <b>hello")
	ada.click("[data-coop=start]")
	bo.awaitStage("playing")
	ada.awaitStage("playing")
	ada.typeKeys("\rgo on\r")
	bo.awaitText("[data-coop=chat]", "Ada: go on")
	assert.True(t, ada.hasFocus("body"), "the keys are the game's again")
	browser.open(eval[string](bo, "location.href")).awaitText("[data-coop=status]", "in another tab")
	late := browser.open(g.hostStatically() + "/games/7/?join=" + ada.text(code))
	late.fill("[data-coop=name]", "Cy")
	late.click("[data-coop=enter]")
	late.awaitStage("playing")
	late.typeKeys("\rhere\r")
	ada.awaitText("[data-coop=chat]", "Cy: here")
	late.close()
	ada.click("[data-coop=save]")
	ada.awaitText("[data-coop=status]", "Saved.")
	remembered := eval[string](ada, "location.href")
	bo.do(`location.href = "about:blank"`)
	ada.close()

	ada = browser.open(remembered)
	ada.awaitText(players, "AdaBo (away)Cy (away)")
	ada.awaitText("[data-coop=worlds] :checked", ": Ada, Bo, Cy")
	browser.open(bos + "?join=" + ada.text(code))
	ada.await(`document.querySelector(%q).textContent === "AdaBoCy (away)"`, players)
	assert.False(t, eval[bool](ada, `document.querySelector("[data-coop=worlds]").checkVisibility()`))
}

var workbenchAddress = regexp.MustCompile(`http://\S+`)

func (g newGame) openWorkbench(browser chromium) (bench *tab, url string) {
	dev := g.coopkit("dev", "--addr", "127.0.0.1:0")
	dev.await("its address", func() bool { return workbenchAddress.MatchString(dev.stdout.String()) })
	for !strings.Contains(dev.stderr.String(), "built in") && !strings.Contains(dev.stderr.String(), "go build") && !isClosed(dev.exited) {
		time.Sleep(50 * time.Millisecond) // likewise
	}
	url = workbenchAddress.FindString(dev.stdout.String())
	bench = browser.open(url)
	bench.await(stepOf+" > 30", 1)
	return bench, url
}

const (
	standingOf = `(document.querySelectorAll(".standing")[%d]?.textContent ?? "")`
	stepOf     = `Number(` + standingOf + `.match(/step (\d+)/)?.[1])`
	nodeAt     = `document.querySelector('#tree [data-path=%q]')?.nextSibling.textContent`
)

func TestBrowserTheWorkbench(t *testing.T) {
	browser, g := startChromium(t), makeGameOnTheCheckout(t)
	bench, url := g.openWorkbench(browser)
	bench.excused = []string{"panic: ", "exit code"}

	// A key, a bad link, a late joiner and a lost host.
	bench.click(`#tree [data-path="/Dogs"]`)
	bench.click(`#tree [data-path="/Dogs/0"]`)
	bench.click(".player:nth-child(2) [name=wander]")
	bench.do(`(e => { e.value = 150; e.dispatchEvent(new Event("change", {bubbles: true})); })(document.querySelectorAll("[name=delayMs]")[1])`)
	bench.await(`/Delay [3-9]\d\d ms/.test(document.querySelectorAll("[data-plot=delay]")[1].textContent)`)
	bench.await(`/most [1-9]/.test(document.querySelector("[data-plot=rollbacks]").textContent)`)
	bench.click(".player:nth-child(1) .screen")
	release := bench.hold("a")
	bench.await(nodeAt+`.startsWith(" 0,")`, "/Dogs/0/At")
	release()
	bench.click("#add")
	bench.await(stepOf+" > 30", 2)
	bench.click("#kill-host")
	bench.await(`/^host, running/m.test([...document.querySelectorAll(".standing")].slice(1).map(e => e.textContent).join("\n"))`)
	bench.click(".player:nth-child(3) .screen")
	bench.click("#pause")
	step, left := eval[int](bench, stepOf, 2), eval[int](bench, "Number("+nodeAt+")", "/StepsLeft")

	g.passesATestFrom(bench.downloadAs("run.replay*", "#recording"))

	// A mistake, and then new rules at the same moment.
	g.edit("rules.go", "StepsLeft: seconds * 60", "StepsLeft: 100_000 + seconds*60 +")
	bench.await(`/rules\.go:\d+/.test(document.querySelector("#error").textContent)`)
	g.edit("rules.go", "seconds*60 +", "seconds*60")
	savedAt := time.Now()
	bench.await(nodeAt+` > 100000`, "/StepsLeft")
	bench.awaitText("#status", "Replayed")
	t.Log(bench.text("#status"), "Back after", time.Since(savedAt))
	assert.InDelta(t, step, eval[int](bench, stepOf, 2), 2)
	assert.InDelta(t, left, eval[int](bench, "Number("+nodeAt+")", "/StepsLeft")-100_000, 2)
	assert.Contains(t, eval[string](bench, standingOf, 0), "killed")
	assert.Equal(t, "true", eval[string](bench, "String("+nodeAt+`.startsWith(" 0,"))`, "/Dogs/0/At"), "the keys were replayed")

	// A view that panics, and then rules that desync.
	g.edit("main.go", "g := f.Current", `g := f.Current; if f.Step > 20 { panic("in the view") }`)
	bench.await(`document.querySelector("#error").textContent.includes("in the view")`)
	g.edit("rules.go", "g.StepsLeft--", "for n := range map[int32]bool{1: true, 2: true, 3: true} { g.Score = g.Score*3 + n }")
	g.edit("main.go", `; if f.Step > 20 { panic("in the view") }`, "")
	bench.await(`[...document.querySelectorAll(".trouble")].some(e => e.textContent.includes("Score"))`)
	bench.await(`document.querySelector(".report:not([hidden])")`)
	bench.await(`/rules\.go:\d+.*map/.test(document.querySelector("#findings").textContent)`)

	browser.open(url + "/play/").awaitStage("lobby")
}
