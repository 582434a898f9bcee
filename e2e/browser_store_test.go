//go:build integration && unix && !race

package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop/profile"
)

const storePackage = "../coop/profile/indexeddb"

// buildStoreTests returns the page of the IndexedDB store's own tests.
func buildStoreTests(t *testing.T) http.Handler {
	watchSources()
	wasm := filepath.Join(t.TempDir(), "test.wasm")
	build := exec.Command("go", "test", "-c", "-vet=off", "-trimpath", "-ldflags=-s -w", "-o", wasm, storePackage)
	build.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm", "GOFLAGS=")
	out, err := build.CombinedOutput()
	require.NoError(t, err, string(out))
	root, err := exec.Command("go", "env", "GOROOT").Output()
	require.NoError(t, err)

	site := http.NewServeMux()
	site.Handle("/", http.FileServer(http.Dir(storePackage+"/testdata")))
	site.Handle("/test.wasm", http.FileServer(http.Dir(filepath.Dir(wasm))))
	site.Handle("/wasm_exec.js", http.FileServer(http.Dir(filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm"))))
	return site
}

// keeper is a tab that works a profile.
type keeper struct{ *tab }

type keeperView struct {
	Key        string `json:"key"`
	Coins      int    `json:"coins"`
	Superseded bool   `json:"superseded"`
}

func (k keeper) ask(call, text string) string {
	k.t.Helper()
	k.await("window.page?.look")
	return eval[string](k.tab, "page.%s(%q, %d)", call, text, patience.Milliseconds())
}

func (k keeper) must(call, text string) {
	k.t.Helper()
	require.Equal(k.t, "ok", k.ask(call, text), call)
}

func (k keeper) look() keeperView { return eval[keeperView](k.tab, "page.look()") }

func TestBrowserStore(t *testing.T) {
	browser := startChromium(t)
	page := buildStoreTests(t)
	// Each site is an origin, with databases of its own.
	newSite := func(t *testing.T) (chromium, string) {
		site := httptest.NewServer(page)
		t.Cleanup(site.Close)
		return chromium{t, browser.ctx}, site.URL
	}

	t.Run("its own tests", func(t *testing.T) {
		browser, site := newSite(t)
		p := browser.open(site)
		p.await("window.page?.exit !== undefined")
		assert.Zero(t, eval[int](p, "page.exit"))
		assert.Equal(t, 1, p.logged("--- PASS: TestTheStoreKeepsTheContract ("))
	})
	for name, query := range map[string]string{"with Web Locks": "/?player", "over plain HTTP": "/?player&plain"} {
		t.Run("two tabs "+name, func(t *testing.T) {
			browser, site := newSite(t)
			twoTabs(t, keeper{browser.open(site + query)}, keeper{browser.open(site + query)})
		})
	}
	for name, persist := range map[string]string{
		"nobody answers the prompt": `() => { asked++; return new Promise(() => {}) }`,
		"the request is rejected":   `() => { asked++; return Promise.reject(new TypeError("no shelf")) }`,
		"the request throws":        `() => { asked++; throw new TypeError("no shelf") }`,
		"the browser answers":       `(real => function () { asked++; return real.call(this) })(navigator.storage.persist)`,
		"it cannot be asked":        `(asked++, undefined)`, // as in a worker
	} {
		t.Run("persistence where "+name, func(t *testing.T) {
			browser, site := newSite(t)
			k := keeper{browser.open(site + "/?player")}
			k.await("window.page?.look")
			eval[bool](k.tab, `window.asked = 0, window.uncaught = 0, onunhandledrejection = () => uncaught++,
				replace(StorageManager.prototype, "persist", {value: %s}), true`, persist)
			k.must("open", "")
			k.must("earn", "a")
			assert.Equal(t, []int{1, 0}, eval[[]int](k.tab, "[asked, uncaught]"))
		})
	}
	t.Run("a full disk", func(t *testing.T) {
		browser, site := newSite(t)
		k := keeper{browser.open(site + "/?player")}
		call(k.tab, storage.OverrideQuotaForOrigin, storage.OverrideQuotaForOriginParams{Origin: site, QuotaSize: new(1.0)})
		assert.Contains(t, k.ask("open", ""), "no more room")
		call(k.tab, storage.OverrideQuotaForOrigin, storage.OverrideQuotaForOriginParams{Origin: site})
		k.must("open", "")
		k.must("earn", "a")
	})
}

func twoTabs(t *testing.T, first, second keeper) {
	const dump = `dump("coopkit/game")`
	first.must("open", "")
	first.must("earn", "a")
	key, stored := first.look().Key, eval[string](first.tab, dump)
	for range 2 {
		assert.Contains(t, second.ask("open", ""), profile.ErrInUse.Error())
	}
	assert.Equal(t, stored, eval[string](first.tab, dump), "the second tab has written")
	first.must("earn", "b")

	run(first.tab, chromedp.Reload())
	first.must("open", "")
	assert.Equal(t, keeperView{Key: key, Coins: 2}, first.look())

	second.must("open", "takeOver")
	second.must("earn", "c")
	assert.Contains(t, eval[string](first.tab, `page.earn("d", 200)`), profile.ErrUnsaved.Error())
	first.await("page.look().superseded")
	second.close()
	first.must("flush", "")
	assert.Equal(t, keeperView{Key: key, Coins: 4}, first.look())
	first.must("close", "")
}
