//go:build integration && unix && !race

package e2e

import (
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/turntest"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/testing/testgame"
)

const fallbackWarning = "ticking without a Web Worker"

func TestBrowserTicksOnAWorker(t *testing.T) {
	browser := startChromium(t)
	for _, c := range []struct{ worker, policy, loaded string }{
		{worker: "", loaded: "^blob:"},
		{worker: "tick.js", policy: "worker-src 'self'", loaded: `^tick\.js$`},
	} {
		probe := browser.openProbe(probeOptions{worker: c.worker, policy: c.policy})
		probe.playAlone()
		probe.await("spy.ticks > 10")
		assert.Regexp(t, c.loaded, eval[string](probe, "spy.made.workers[0].url"))
		probe.leaveProbe()
		assert.Zero(t, probe.logged(fallbackWarning))
		probe.close()
	}
}

func TestBrowserWithoutAWorkerSaysSoOnceAndPlays(t *testing.T) {
	browser := startChromium(t)
	for _, options := range []probeOptions{
		{policy: "worker-src 'self'"},
		{policy: "worker-src 'none'", worker: "tick.js"},
		{worker: "missing.js"},
	} {
		probe := browser.openProbe(options)
		probe.excused = []string{"worker-src", "404"}
		probe.playAlone()
		until(t, "the fallback is told", func() bool { return probe.logged(fallbackWarning) > 0 })
		probe.playAlone()
		probe.leaveProbe()
		assert.Equal(t, 1, probe.logged(fallbackWarning), options)
		assert.Zero(t, eval[int](probe, "spy.ticks"), options)
		probe.close()
	}
}

func TestBrowserIsNotStarvedBySlowSteps(t *testing.T) {
	// A tick simulates 250 ms at most. The browser may run a few in a row.
	const fewTicks = 4 * 15
	browser := startChromium(t)
	for _, policy := range []string{"worker-src blob:", "worker-src 'none'"} {
		probe := browser.openProbe(probeOptions{policy: policy})
		probe.excused = []string{"worker-src"}
		probe.playAlone()
		probe.do("probe.stepMs = 25") // more than a step lasts, so it never catches up
		probe.await("probe.steps > %d", eval[int](probe, "probe.steps")+30)
		for _, schedule := range []string{"setTimeout", "requestAnimationFrame"} {
			assert.LessOrEqual(t, eval[int](probe, "probe.longestTurn(f => %s(f), 3)", schedule), fewTicks, "%s, %s", schedule, policy)
		}
		probe.close()
	}
}

func TestBrowserSaysGoodbyeAsItsPageGoes(t *testing.T) {
	browser := startChromium(t)
	url, _, _ := serve(t, 0)
	w := worldAt(t, url)
	for how, leave := range map[string]func(*tab){
		"closing":    func(p *tab) { p.close() },
		"navigating": func(p *tab) { run(p, chromedp.Navigate("about:blank")) },
	} {
		host, probe := w.host(coop.HostOptions{}), browser.openProbe(probeOptions{server: url})
		w.enter(probe, host)
		leave(probe)
		guest := func() testgame.Player { return host.Debug().State.Players[1] }
		w.until("the guest is gone", func() bool { return guest().Left != 0 })
		assert.Equal(t, rules.Quit, guest().Left, how)
		w.leave(host)
	}
}

func TestBrowserSeatsLeaveNothingInGo(t *testing.T) {
	url, _, _ := serve(t, 0)
	w, probe := worldAt(t, url), startChromium(t).openProbe(probeOptions{server: url})
	everyEnding := func() {
		host := w.host(coop.HostOptions{})
		probe.do("probe.join(%q)", host.code())
		probe.await("spy.made.sockets.at(-1)?.readyState <= WebSocket.OPEN")
		probe.leaveProbe() // while it links
		w.leave(host)

		host = w.host(coop.HostOptions{})
		w.enter(probe, host)
		probe.leaveProbe()
		w.leave(host)

		host = w.host(coop.HostOptions{})
		w.enter(probe, host)
		probe.do(`probe.failure = ""`)
		w.leave(host)
		probe.await(`probe.failure === "hostLost "`)
		probe.leaveProbe()
	}
	everyEnding()
	// Finalizers let go of values a while after a collection, so take the least.
	held := eval[int](probe, "Math.min(...Array.from({length: 10}, () => probe.collect().held()))")
	goroutines := eval[int](probe, "probe.collect().goroutines")
	for range 3 {
		everyEnding()
	}
	probe.await("probe.collect().held() <= %d && probe.goroutines <= %d", held, goroutines)
}

func TestBrowserOutlivesItsServer(t *testing.T) {
	browser, server := startChromium(t), startSignald(t)
	w := worldAt(t, server.addr)
	host, probe := w.host(coop.HostOptions{}), browser.openProbe(probeOptions{server: server.addr})
	probe.excused = []string{"WebSocket connection"}
	w.enter(probe, host)

	// A socket that breaks as it closes fires "error" on the way.
	server.signal(syscall.SIGSTOP)
	probe.do("probe.leave()")
	probe.await("probe.released")
	server.signal(syscall.SIGKILL)
	probe.await("spy.open() === 0")

	probe.do("probe.join(%q)", host.code())
	probe.await(`probe.failure === "room unreachable"`)
	probe.playAlone()
}

func TestBrowserLinksThroughTURN(t *testing.T) {
	browser := startChromium(t)
	url, _, _ := serve(t, 0)
	w, probe := worldAt(t, url), browser.openProbe(probeOptions{server: url, turn: turntest.Start(t), relayedOnly: true})
	w.enter(probe, w.host(coop.HostOptions{}))
	probe.await("probe.look().path === %q", coop.PathTURN)
}
