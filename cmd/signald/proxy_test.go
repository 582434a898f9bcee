//go:build linux

package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/capture"
	"github.com/coopkit/coopkit/signal"
)

// front is a proxy as its clients see it.
type front struct {
	url string
	tls *tls.Config
}

// dialling has a client come from one of Linux's many loopback addresses.
func (f front) dialling(from string, header http.Header) *websocket.DialOptions {
	dialer := &net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(from)}}
	transport := &http.Transport{DialContext: dialer.DialContext, TLSClientConfig: f.tls, DisableKeepAlives: true}
	return &websocket.DialOptions{HTTPClient: &http.Client{Transport: transport}, HTTPHeader: header}
}

// tellsClientsApart needs a server that lets an address open one room.
func (f front) tellsClientsApart(t *testing.T) {
	const victim = "127.0.0.99"
	forged := http.Header{"Forwarded": {"for=" + victim}, "X-Forwarded-For": {victim, victim + ", 127.0.0.1"}}
	for _, name := range []string{"Fly-Client-IP", "CF-Connecting-IP", "X-Real-IP"} {
		forged.Set(name, victim)
	}
	for _, client := range []string{"127.0.0.11", "127.0.0.12", "127.0.0.13"} {
		require.IsType(t, signal.Welcome{}, enter(t, f.url, f.dialling(client, nil))(), client)
		for _, header := range []http.Header{nil, forged} {
			refusal, _ := enter(t, f.url, f.dialling(client, header))().(signal.Error)
			assert.Equal(t, signal.AddressFull, refusal.Cause, "%s with %v", client, header)
		}
	}
	assert.IsType(t, signal.Welcome{}, enter(t, f.url, f.dialling(victim, nil))())
}

// fromManual returns the first group of a pattern's match.
func fromManual(t *testing.T, pattern string) string {
	found := regexp.MustCompile(pattern).FindStringSubmatch(manual(t))
	require.NotNil(t, found, "the manual lacks %s", pattern)
	return found[1]
}

// startBehind starts signald with the flags that the manual gives for a proxy, and returns
// its address. Every proxy of a test is at 127.0.0.1.
func startBehind(t *testing.T, proxy string) string {
	flags := fromManual(t, `\| `+proxy+" \\| `(--trusted-proxy [^`]+)`")
	args := strings.Fields(strings.NewReplacer("172.16.0.0/12", "127.0.0.1", "RANGES", "127.0.0.1").Replace(flags))
	return startServer(t, append(args, "--max-rooms-per-address", "1")...).addr(t, "listening")
}

// recipe returns the manual's block in a language, with each old text replaced by a new one.
func recipe(t *testing.T, language string, oldNew ...string) string {
	text := fromManual(t, "(?s)```"+language+"\n(.*?)```")
	for i := 0; i < len(oldNew); i += 2 {
		require.Contains(t, text, oldNew[i])
	}
	return strings.NewReplacer(oldNew...).Replace(text)
}

// realProxy is an outside program with a folder, a port and a certificate.
type realProxy struct {
	front

	program, dir, addr string
	certificate        tlsFlags
}

func newRealProxy(t *testing.T, name string) *realProxy {
	program, err := exec.LookPath(name)
	if err != nil {
		require.Empty(t, os.Getenv("CI"), err)
		t.Skip(err)
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, free.Close())
	p := &realProxy{program: program, dir: t.TempDir(), addr: free.Addr().String(), certificate: tlsFlags{fileOf(t, ""), fileOf(t, "")}}
	p.front = front{"wss://" + p.addr, &tls.Config{RootCAs: x509.NewCertPool()}}
	p.tls.RootCAs.AddCert(issue(t, p.certificate))
	return p
}

// start gives the program the path of its configuration as the last argument.
func (p *realProxy) start(t *testing.T, config string, args ...string) {
	path := filepath.Join(p.dir, "config")
	require.NoError(t, os.WriteFile(path, []byte(config), 0o600))
	var output capture.Text
	cmd := exec.CommandContext(t.Context(), p.program, append(args, path)...)
	cmd.Env, cmd.Stderr = []string{"HOME=" + p.dir}, &output
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // so that it ends its workers
	cmd.WaitDelay = patience
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		assert.ErrorIs(t, cmd.Wait(), context.Canceled, "%s", &output)
	})
	require.Eventually(t, func() bool {
		conn, err := tls.Dial("tcp", p.addr, p.tls)
		return err == nil && conn.Close() == nil
	}, patience, poll)
}

func TestTheRecipeForNginx(t *testing.T) {
	t.Parallel()
	p := newRealProxy(t, "nginx")
	paths := "http { access_log off;"
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		paths += fmt.Sprintf(" %s_temp_path %s;", kind, kind)
	}
	config := recipe(t, "nginx", "listen 443", "listen "+p.addr, "127.0.0.1:8080", startBehind(t, "nginx"),
		"/etc/ssl/game/fullchain.pem", p.certificate.Cert, "/etc/ssl/game/key.pem", p.certificate.Key, "http {", paths)
	p.start(t, "daemon off; pid pid; error_log stderr;"+config, "-e", "stderr", "-p", p.dir, "-c")
	p.tellsClientsApart(t)
}

func TestTheRecipeForCaddy(t *testing.T) {
	t.Parallel()
	p := newRealProxy(t, "caddy")
	// With a certificate given and automatic HTTPS off, Caddy asks nobody for one.
	site := fmt.Sprintf("https://%s {\nbind 127.0.0.1\ntls %s %s", p.addr, p.certificate.Cert, p.certificate.Key)
	config := recipe(t, "caddyfile", "game.example {", site, "127.0.0.1:8080", startBehind(t, "Caddy"))
	p.start(t, "{\nadmin off\nauto_https off\n}\n"+config, "run", "--adapter", "caddyfile", "--config")
	p.tellsClientsApart(t)
}

// mockProxy sets a header to its client's address, and appends that address and any of its
// own to X-Forwarded-For.
func mockProxy(t *testing.T, backend, header string, own ...string) front {
	web := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: backend})
		client := netip.MustParseAddrPort(r.In.RemoteAddr).Addr().String()
		hops := append(r.In.Header.Values("X-Forwarded-For"), client)
		r.Out.Header.Set("X-Forwarded-For", strings.Join(append(hops, own...), ", "))
		r.Out.Header.Set(header, client)
	}})
	t.Cleanup(web.Close)
	return front{url: web.URL}
}

// The mocks follow fly.io/docs/networking/request-headers and
// developers.cloudflare.com/fundamentals/reference/http-headers.
func TestTheRecipesForHostedProxies(t *testing.T) {
	t.Parallel()
	const appAddress = "203.0.113.7"
	t.Run("Fly", func(t *testing.T) {
		mockProxy(t, startBehind(t, "Fly"), "Fly-Client-IP", appAddress).tellsClientsApart(t)
	})
	t.Run("Cloudflare", func(t *testing.T) {
		mockProxy(t, startBehind(t, "Cloudflare"), "CF-Connecting-IP").tellsClientsApart(t)
	})
	t.Run("by hops", func(t *testing.T) {
		mockProxy(t, startBehind(t, "One that appends its own address too"), "X-Real-IP", appAddress).tellsClientsApart(t)
	})
}

func TestAClientThatGoesRoundTheProxyIsNotBelieved(t *testing.T) {
	t.Parallel()
	front{url: "ws://" + startBehind(t, "Cloudflare")}.tellsClientsApart(t)
}
