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
	const secureProxy = "http://127.0.0.1:1"
	if os.Getenv("HTTPS_PROXY") != secureProxy {
		_, server := serve(t)
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "HTTP_PROXY="+startProxy(t, server).String(), "HTTPS_PROXY="+secureProxy, "NO_PROXY=near.invalid")
		out, err := child.CombinedOutput()
		require.NoError(t, err, "%s", out)
		return
	}
	c := connect(t, Options{Server: "ws://far.invalid:8080"})
	c.Send(signal.Create{Version: signal.Version})
	await[signal.Welcome](t, c)

	proxy, err := proxyFor("wss://far.invalid")
	require.NoError(t, err)
	assert.Equal(t, secureProxy, proxy.String())
	for _, server := range []string{"wss://near.invalid", "ws://127.0.0.1:8080"} {
		proxy, err = proxyFor(server)
		require.NoError(t, err)
		assert.Nil(t, proxy, server)
	}
}

func TestAProxysRefusalIsNamed(t *testing.T) {
	life, end := context.WithCancel(t.Context())
	defer end()
	proxy := startProxy(t, "")
	proxy.User = url.UserPassword("u", "wrong")
	_, err := dialByProxy(life, "wss://far.invalid", proxy)
	assert.EqualError(t, err, "through the proxy "+proxy.Host+": it answered 407 Proxy Authentication Required")
}

func TestWhichServersAreOnTheLAN(t *testing.T) {
	for server, want := range map[string]bool{
		"ws://192.168.1.5:8080": true, "ws://[fd00::1]:1": true, "ws://den.local": true, "ws://203.0.113.1": false, "wss://game.example": false,
	} {
		assert.Equal(t, want, onLAN(server), server)
	}
}
