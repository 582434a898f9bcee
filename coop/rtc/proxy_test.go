//go:build !js

package rtc

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/socket"
	"github.com/coopkit/coopkit/signal"
)

// startProxy tunnels to a server whatever name is asked for, for the user "u" with the password "p".
func startProxy(t *testing.T, server string) *url.URL {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || r.Header.Get("Proxy-Authorization") != "Basic dTpw" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		far, err := net.Dial("tcp", strings.TrimPrefix(server, "http://"))
		if !assert.NoError(t, err) {
			return
		}
		near, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() {
			_, _ = io.Copy(far, near)
			_ = far.Close()
		}()
		_, _ = io.Copy(near, far)
		_ = near.Close()
	}))
	t.Cleanup(proxy.Close)
	return &url.URL{Scheme: "http", User: url.UserPassword("u", "p"), Host: proxy.Listener.Addr().String()}
}

// net/http reads the environment once, so the test runs itself again with another.
func TestTheEnvironmentNamesTheProxy(t *testing.T) {
	const child = "COOPKIT_TEST_BEHIND_PROXY"
	if os.Getenv(child) == "" {
		_, server := serve(t)
		proxy := startProxy(t, server)
		wrongPassword := "http://u:wrong@" + proxy.Host
		again := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		again.Env = append(os.Environ(), child+"=1", "HTTP_PROXY="+proxy.String(), "HTTPS_PROXY="+wrongPassword, "NO_PROXY=near.invalid")
		out, err := again.CombinedOutput()
		require.NoError(t, err, "%s", out)
		return
	}
	c := connect(t, Options{Server: "ws://far.invalid:8080"})
	c.Send(signal.Create{Version: signal.Version})
	await[signal.Welcome](t, c)

	life, end := context.WithCancel(t.Context())
	defer end()
	_, err := socket.Dial(life, "wss://far.invalid", signal.MaxFrame)
	require.Error(t, err)
	assert.Regexp(t, `^through the proxy 127.0.0.1:\d+: it answered 407 Proxy Authentication Required$`, err.Error())

	for host, direct := range map[string]bool{
		"near.invalid": true, "127.0.0.1": true, "192.168.1.5": true, "[fd00::1]": true, "[fe80::1]": true, "den.local": true, "den": true,
		"203.0.113.1": false, "[2001:db8::1]": false, "game.example": false,
	} {
		proxy, err := socket.ProxyFor("wss://" + host + ":8080")
		require.NoError(t, err)
		assert.Equal(t, direct, proxy == nil, host)
	}
}
