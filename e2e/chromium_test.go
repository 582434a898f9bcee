//go:build integration && unix && !race

// The race detector sees into neither a browser nor a built program, so the
// browser tests are left out under it.

package e2e

import (
	"context"
	_ "embed"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const browserVariable = "COOPKIT_CHROMIUM"

func findChromium(t *testing.T) string {
	t.Helper()
	if name := os.Getenv(browserVariable); name != "" {
		path, err := exec.LookPath(name)
		require.NoError(t, err, browserVariable)
		return path
	}
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	const advice = "no browser: put chromium on PATH, or name it in " + browserVariable
	if os.Getenv("CI") != "" {
		t.Fatal(advice)
	}
	t.Skip(advice)
	return ""
}

// chromium is a browser that closes when its test ends. A browser keeps two
// cores busy, so its tests do not run in parallel.
type chromium struct {
	t   *testing.T
	ctx context.Context
}

func startChromium(t *testing.T, more ...chromedp.ExecAllocatorOption) chromium {
	t.Helper()
	// Not chromedp's defaults, which turn off the throttling of hidden tabs.
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(findChromium(t)), chromedp.WindowSize(800, 600),
		chromedp.Headless, chromedp.DisableGPU, chromedp.NoFirstRun, chromedp.NoDefaultBrowserCheck,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // as root it does not start otherwise
		chromedp.Flag("disable-dev-shm-usage", true),
		chromedp.Flag("force-device-scale-factor", "0.5"), // with no GPU, pixels are most of the work
		chromedp.Flag("password-store", "basic"),
		chromedp.Flag("use-mock-keychain", true),

		// Links use the loopback address, under its own name.
		chromedp.Flag("allow-loopback-in-peer-connection", true),
		chromedp.Flag("use-fake-ui-for-media-stream", true),

		// Nothing leaves the machine, not even multicast.
		chromedp.Flag("disable-features", "WebRtcHideLocalIpsWithMdns,MediaRouter"),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-extensions", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-sync", true),
	}
	ctx, release := chromedp.NewExecAllocator(context.Background(), append(options, more...)...)
	t.Cleanup(release)
	ctx, stop := chromedp.NewContext(ctx)
	t.Cleanup(stop)
	require.NoError(t, chromedp.Do(ctx))
	return chromium{t, ctx}
}

//go:embed testdata/spy.js
var spyScript string

var frameDelay = flag.Duration("frame-delay", 0, "hold back each frame of a page, to expose a test that reads it too soon")

// tab is a page in a window of its own. An error in its console fails the test.
type tab struct {
	t   *testing.T
	ctx context.Context
	// close closes the tab as a person does.
	close func()
	// excused holds parts of the errors that the test provokes.
	excused []string

	mu      sync.Mutex
	console []chromedp.ConsoleMessage
}

func (c chromium) open(url string) *tab {
	c.t.Helper()
	ctx, closeTab := chromedp.NewContext(c.ctx)
	p := &tab{t: c.t, ctx: ctx, close: closeTab}
	messages := chromedp.Console(ctx)
	var reader sync.WaitGroup
	reader.Go(func() {
		for m, err := range messages {
			if err != nil {
				return
			}
			p.mu.Lock()
			p.console = append(p.console, m)
			p.mu.Unlock()
		}
	})
	c.t.Cleanup(func() {
		if c.t.Failed() {
			p.logText()
		}
		closeTab()
		reader.Wait()
		p.checkConsole()
	})
	script := spyScript
	if *frameDelay > 0 {
		script += fmt.Sprintf("spy.delayFrames(%d);", frameDelay.Milliseconds())
	}
	call(p, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script})
	run(p, chromedp.Navigate(url))
	return p
}

// logText logs what the page shows, if it is still there to ask.
func (p *tab) logText() {
	ctx, cancel := context.WithTimeout(p.ctx, 5*time.Second)
	defer cancel()
	text, err := chromedp.Run(ctx, chromedp.Evaluate[string]("document.body.innerText"))
	p.t.Logf("the page shows %q (%v)", text, err)
}

func (p *tab) checkConsole() {
	for _, m := range p.console {
		excused := slices.ContainsFunc(p.excused, func(part string) bool { return strings.Contains(m.Text, part) })
		// Go prints a panic as plain lines.
		if !excused && (m.Type == chromedp.ConsoleError || m.IsException() || strings.HasPrefix(m.Text, "panic: ")) {
			assert.Fail(p.t, "the console has an error", m.String())
		}
	}
	if p.t.Failed() {
		p.t.Log("console:", p.console)
	}
}

// logged counts the console's messages that hold some text.
func (p *tab) logged(text string) (n int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, m := range p.console {
		if strings.Contains(m.Text, text) {
			n++
		}
	}
	return n
}

func run[T any](p *tab, action chromedp.Action[T], what ...any) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	require.NoError(p.t, err, what...)
	return result
}

func call[P, R any](p *tab, command cdp.Command[P, R], params P) R {
	p.t.Helper()
	return run(p, func(ctx context.Context, _ *chromedp.Target) (R, error) { return chromedp.Call(ctx, command, params) })
}

// eval returns the value of some JavaScript, or what it promises.
func eval[T any](p *tab, format string, args ...any) T {
	p.t.Helper()
	script := fmt.Sprintf(format, args...)
	return run(p, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise), script)
}

func (p *tab) do(format string, args ...any) {
	p.t.Helper()
	eval[chromedp.Void](p, format, args...)
}

// await asks from outside, since a hidden page has no frames to poll on.
func (p *tab) await(format string, args ...any) {
	p.t.Helper()
	condition := fmt.Sprintf(format, args...)
	until(p.t, condition, func() bool {
		time.Sleep(10 * time.Millisecond)
		return eval[bool](p, "Boolean(%s)", condition)
	})
}

// click waits until a person could click the element, and clicks its middle.
func (p *tab) click(selector string) {
	p.t.Helper()
	until(p.t, "a click lands on "+selector, func() bool {
		x, y := p.middleOf(selector)
		p.do("spy.aim = %q, spy.missed = false", selector)
		run(p, chromedp.MouseClickXY(x, y))
		return !eval[bool](p, "spy.aim = null, spy.missed === true")
	})
}

func (p *tab) middleOf(selector string) (x, y float64) {
	p.t.Helper()
	var at []float64
	until(p.t, selector+" can be clicked", func() bool {
		at = eval[[]float64](p, `(e => {
			if (!e || e.disabled) return null;
			e.scrollIntoView({block: "center"});
			const box = e.getBoundingClientRect(), at = [box.x + box.width / 2, box.y + box.height / 2];
			return e.contains(document.elementFromPoint(...at)) ? at : null;
		})(document.querySelector(%q))`, selector)
		return at != nil
	})
	return at[0], at[1]
}

func (p *tab) typeKeys(keys string) {
	p.t.Helper()
	run(p, chromedp.KeyEvent(keys))
}

// hold presses a letter's key, and keeps it down.
func (p *tab) hold(letter string) (release func()) {
	p.t.Helper()
	key := input.DispatchKeyEventParams{Type: "keyDown", Key: letter, Code: "Key" + strings.ToUpper(letter)}
	call(p, input.DispatchKeyEvent, key)
	key.Type = "keyUp"
	return func() { call(p, input.DispatchKeyEvent, key) }
}

func (p *tab) text(selector string) string {
	p.t.Helper()
	return eval[string](p, "document.querySelector(%q).textContent", selector)
}

// setHidden minimizes or restores the window, which really hides a tab.
func (p *tab) setHidden(hidden bool) {
	p.t.Helper()
	state := browser.WindowStateNormal
	if hidden {
		state = browser.WindowStateMinimized
	}
	window := call(p, browser.GetWindowForTarget, browser.GetWindowForTargetParams{})
	call(p, browser.SetWindowBounds, browser.SetWindowBoundsParams{WindowID: window.WindowID, Bounds: &browser.Bounds{WindowState: state}})
	p.await("document.hidden === %t", hidden)
}
