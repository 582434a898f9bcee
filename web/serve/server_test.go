//go:build !js

package serve

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/coder/websocket"
	"github.com/pion/stun/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/coopkit/coopkit/coop"
)

func TestMain(m *testing.M) {
	compression = gzip.NoCompression
	goleak.VerifyTestMain(m)
}

const testWasm = "\x00asm, and so on"

func start(t *testing.T) *Server {
	s, err := Listen("127.0.0.1:0")
	require.NoError(t, err)
	page := fstest.MapFS{"index.html": {Data: []byte("the page")}, "js/main.js": {Data: []byte("the script")}}
	game := Game{GzippedWasm: gzipped([]byte(testWasm)), WasmExec: []byte("the loader")}
	served := make(chan error)
	go func() { served <- s.Serve(t.Context(), page, game) }()
	t.Cleanup(func() { assert.NoError(t, <-served) })
	return s
}

type reply struct {
	http.Header

	status int
	body   string
}

// ask takes headers as names and values in turn.
func ask(t *testing.T, method, url string, headers ...string) reply {
	t.Helper()
	request, err := http.NewRequest(method, url, nil)
	require.NoError(t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := (&http.Transport{DisableCompression: true, DisableKeepAlives: true}).RoundTrip(request)
	require.NoError(t, err)
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	return reply{response.Header, response.StatusCode, string(body)}
}

func TestEveryFileHasItsType(t *testing.T) {
	s := start(t)
	for path, want := range map[string]struct{ contentType, body string }{
		"/?join=ABCDEF": {"text/html", "the page"},
		"/js/main.js":   {"text/javascript", "the script"},
		"/wasm_exec.js": {"text/javascript", "the loader"},
		"/tick.js":      {"text/javascript", coop.WorkerScript()},
		"/game.wasm":    {"application/wasm", testWasm},
		"/config.json":  {"application/json", fmt.Sprintf(`{"stunPort":%d,"origin":""}`, s.Port())},
		"/healthz":      {"text/plain", "ok\n"},
		"/readyz":       {"text/plain", "ready\n"},
	} {
		got := ask(t, "GET", s.URL()+path)
		assert.Equal(t, want.body, got.body, path)
		assert.Equal(t, want.contentType, strings.TrimSuffix(got.Get("Content-Type"), "; charset=utf-8"), path)
		assert.Equal(t, "nosniff", got.Get("X-Content-Type-Options"), path)
	}
	assert.Equal(t, http.StatusNotFound, ask(t, "GET", s.URL()+"/js/").status)
	assert.Equal(t, http.StatusMethodNotAllowed, ask(t, "POST", s.URL()).status)
}

func TestWasmIsGzippedWhereAccepted(t *testing.T) {
	url := start(t).URL() + "/game.wasm"
	for accepted, zipped := range map[string]bool{
		"gzip": true, "br, GZIP;q=0.5": true, "": false, "br": false, "gzip; q=0": false,
	} {
		got := ask(t, "GET", url, "Accept-Encoding", accepted)
		if zipped {
			assert.Equal(t, "gzip", got.Get("Content-Encoding"), accepted)
			assert.Equal(t, string(gzipped([]byte(testWasm))), got.body, accepted)
		} else {
			assert.Empty(t, got.Get("Content-Encoding"), accepted)
			assert.Equal(t, testWasm, got.body, accepted)
		}
		assert.Equal(t, "Accept-Encoding", got.Get("Vary"))
		assert.Equal(t, fmt.Sprint(len(testWasm)), got.Get("X-Wasm-Size"))
		assert.Equal(t, fmt.Sprint(len(got.body)), got.Get("Content-Length"))
	}
}

func TestACachedCopyIsRevalidated(t *testing.T) {
	url := start(t).URL() + "/game.wasm"
	first := ask(t, "GET", url, "Accept-Encoding", "gzip")
	assert.Equal(t, "no-cache", first.Get("Cache-Control"))
	assert.Equal(t, http.StatusNotModified, ask(t, "GET", url, "Accept-Encoding", "gzip", "If-None-Match", first.Get("ETag")).status)
	assert.Equal(t, http.StatusOK, ask(t, "GET", url, "If-None-Match", first.Get("ETag")).status, "the other encoding")
}

func TestThePolicyAllowsOnlyItsOwnOrigin(t *testing.T) {
	s := start(t)
	assert.Equal(t, "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; img-src 'self'; "+
		fmt.Sprintf("connect-src 'self' ws://127.0.0.1:%d; ", s.Port())+
		"worker-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
		ask(t, "GET", s.URL()).Get("Content-Security-Policy"))
	for _, host := range []string{"[::1]:8080", "a;sandbox", "*", ""} {
		assert.Contains(t, policy(host), "connect-src 'self'; ", host)
	}
}

func TestAnyPathTakesAWebSocket(t *testing.T) {
	s := start(t)
	for _, path := range []string{"", "/signal", "/game.wasm"} {
		ws, _, err := websocket.Dial(context.Background(), s.URL()+path, nil) //nolint:bodyclose // Dial owns the body
		require.NoError(t, err, path)
		assert.NoError(t, ws.Close(websocket.StatusNormalClosure, ""))
	}
}

func TestSTUNAnswersBindingRequestsAlone(t *testing.T) {
	socket, err := net.Dial("udp", fmt.Sprint("127.0.0.1:", start(t).Port()))
	require.NoError(t, err)
	t.Cleanup(func() { _ = socket.Close() })
	request := stun.MustBuild(stun.TransactionID, stun.BindingRequest)
	for _, packet := range [][]byte{
		{}, []byte("junk"), make([]byte, 4000), request.Raw[:19],
		stun.MustBuild(stun.TransactionID, stun.BindingSuccess).Raw,
		request.Raw,
	} {
		_, err := socket.Write(packet)
		require.NoError(t, err)
	}

	require.NoError(t, socket.SetReadDeadline(time.Now().Add(time.Minute)))
	packet := make([]byte, 1500)
	n, err := socket.Read(packet)
	require.NoError(t, err)
	answer := &stun.Message{Raw: packet[:n]}
	require.NoError(t, answer.Decode())
	assert.Equal(t, request.TransactionID, answer.TransactionID)
	var mapped stun.XORMappedAddress
	require.NoError(t, mapped.GetFrom(answer))
	assert.Equal(t, socket.LocalAddr().String(), mapped.String())
}

func TestAPortThatIsTakenForUDP(t *testing.T) {
	s, err := Listen("127.0.0.1:0")
	require.NoError(t, err)
	defer s.Close()
	require.NoError(t, s.tcp.Close())
	_, err = Listen(s.tcp.Addr().String())
	assert.ErrorContains(t, err, "STUN")
}

func TestFriendsGetTheLikeliestAddressFirst(t *testing.T) {
	for all, want := range map[string]string{
		"127.0.0.1 ::1 fe80::1 169.254.0.9":                      "[]",
		"127.0.0.1 fd00::2":                                      "[fd00::2]",
		"172.17.0.1 fd00::2 100.64.0.3 192.168.1.5 10.0.0.7 ::1": "[192.168.1.5 10.0.0.7 100.64.0.3 172.17.0.1]",
	} {
		var ips []netip.Addr
		for ip := range strings.FieldsSeq(all) {
			ips = append(ips, netip.MustParseAddr(ip))
		}
		assert.Equal(t, want, fmt.Sprint(likeliestFirst(ips)))
	}
}

func TestAStaticSiteHasNoHiddenFiles(t *testing.T) {
	page := fstest.MapFS{"index.html": {}, ".env": {}, ".git/config": {}, ".well-known/a": {}, "play.js": {Data: []byte("mine")}}
	files, err := Static(page, Game{GzippedWasm: gzipped([]byte(testWasm))}, "wss://game.example")
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"index.html", ".well-known/a", "play.js", "coopkit.js", "tick.js", "wasm_exec.js", "config.json", "game.wasm.gz"}, slices.Collect(maps.Keys(files)))
	assert.Equal(t, "mine", string(files["play.js"]))
	assert.JSONEq(t, fmt.Sprintf(`{"server": "wss://game.example", "wasm": "game.wasm.gz", "size": %d}`, len(testWasm)), string(files["config.json"]))
}
