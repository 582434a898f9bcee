//go:build integration && linux && !race

package e2e

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/pem"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/rtc"
	"github.com/coopkit/coopkit/internal/acmetest"
)

// The guide's examples, which exist only inside a test's namespace.
const guideDomain, guideIP = "game.example", "203.0.113.7"

// guideCommand returns the flags of the command with which the guide opens.
func guideCommand(t *testing.T) []string {
	guide, err := os.ReadFile("../docs/operating.md")
	require.NoError(t, err)
	_, block, _ := strings.Cut(string(guide), "```sh\n")
	command := regexp.MustCompile("^signald (.*)\n```").FindStringSubmatch(block)
	require.NotNil(t, command, "the guide opens with one command")
	return strings.Fields(command[1])
}

// trust has the system's roots, in this process and in those with the returned variable, be the CA's.
func trust(t *testing.T, ca *acmetest.CA) (variable string) {
	var bundle []byte
	for _, der := range [][]byte{ca.Root.Raw, ca.DirectoryCertificate.Raw} {
		bundle = append(bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})...)
	}
	path := filepath.Join(t.TempDir(), "roots.pem")
	require.NoError(t, os.WriteFile(path, bundle, 0o600))
	t.Setenv("SSL_CERT_FILE", path)
	return "SSL_CERT_FILE=" + path
}

func (p *process) awaitLog(text string) {
	p.t.Helper()
	p.await(text, func() bool { return strings.Contains(p.stderr.String(), text) })
}

// playOnTURN has Chromium join a native host, and checks that their link runs through TURN.
func playOnTURN(t *testing.T, browser chromium, url string) {
	w, probe := worldWith(t, rtc.Options{Server: url}), browser.openProbe(probeOptions{server: url})
	host := w.host(coop.HostOptions{})
	w.enter(probe, host)
	w.until("two hashes are compared", func() bool { return host.Debug().Step > 130 })
	probe.await("probe.steps > 130 && probe.look().path === %q", coop.PathTURN)
	assert.Equal(t, coop.PathTURN, host.Stats().Links[0].Path)
}

func TestBrowserPlaysWithNoUDPOnTheGuidesServer(t *testing.T) {
	findChromium(t)
	if !isolate(t) {
		return
	}
	becomeHost(t, guideDomain, guideIP)
	blockUDP(t)
	ca := acmetest.Start(t, 443, 90*24*time.Hour)
	// Without the relay, TURN over TLS is the one path left.
	env := []string{trust(t, ca), "HOME=" + t.TempDir(), "SIGNALD_ACME_DIRECTORY=" + ca.Directory, "SIGNALD_NO_RELAY=true"}
	first := startIn(t, env, "signald", guideCommand(t)...)
	first.awaitLog("serving a certificate")
	first.signal(syscall.SIGTERM)
	assert.NotRegexp(t, "WARN|ERROR", first.exits(0).stderr.String())

	startIn(t, env, "signald", guideCommand(t)...).awaitLog("listening")
	issuer := sha256.Sum256(ca.Intermediate.RawSubjectPublicKeyInfo)
	browser := startChromium(t,
		chromedp.Flag("host-resolver-rules", "MAP "+guideDomain+" "+guideIP+", MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("ignore-certificate-errors-spki-list", base64.StdEncoding.EncodeToString(issuer[:])))
	playOnTURN(t, browser, "wss://"+guideDomain)
	assert.EqualValues(t, 1, ca.Orders.Load(), "the restart kept the certificate")
}

func TestBrowserPlaysWithNoUDPOverPlainTCP(t *testing.T) {
	findChromium(t)
	if !isolate(t) {
		return
	}
	blockUDP(t)
	server := startSignald(t, "--turn-addr", "127.0.0.1:3478", "--turn-tcp-addr", "127.0.0.1:3478", "--no-relay")
	playOnTURN(t, startChromium(t), server.addr)
}
