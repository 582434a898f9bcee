//go:build integration && unix && !race

package e2e

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
)

func TestBrowserPlaysThroughTheServersTURNAlone(t *testing.T) {
	browser, server := startChromium(t), startSignald(t, "--turn-addr", "127.0.0.1:0", "--no-relay")
	w, probe := worldAt(t, server.addr), browser.openProbe(probeOptions{server: server.addr, relayedOnly: true})
	host := w.host(coop.HostOptions{})
	probe.do("spy.sent = []")
	w.enter(probe, host)
	w.until("two hashes are compared", func() bool { return host.Debug().Step > 130 })
	probe.await("probe.steps > 130 && probe.look().path === %q", coop.PathTURN)

	sent := eval[string](probe, `spy.sent.join("\n")`)
	candidates := regexp.MustCompile(`candidate:.*`).FindAllString(sent, -1)
	require.NotEmpty(t, candidates)
	for _, line := range candidates {
		assert.Regexp(t, ` typ relay raddr 0\.0\.0\.0 rport 0$`, line)
	}
	assert.Contains(t, sent, "c=IN IP4 0.0.0.0")
}

func TestBrowserPlaysThroughTheRelayAlone(t *testing.T) {
	browser, server := startChromium(t), startSignald(t)
	w, probe := worldAt(t, server.addr), browser.openProbe(probeOptions{server: server.addr, relayedOnly: true})
	host := w.host(coop.HostOptions{})
	w.enter(probe, host)
	w.until("two hashes are compared", func() bool { return host.Debug().Step > 130 })
	probe.await("probe.steps > 130 && probe.look().path === %q", coop.PathRelay)
}

func TestBrowserHearsWhyAGuardRefusedIt(t *testing.T) {
	browser, server := startChromium(t), startSignald(t, "--origin", "https://game.example")
	probe := browser.openProbe(probeOptions{server: server.addr})
	probe.do(`probe.join("ABC234")`)
	probe.await(`probe.failure === "room wrongOrigin"`)
}
