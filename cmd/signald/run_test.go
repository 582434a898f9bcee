package main

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/signal"
)

// running is a server that lasts until stop, or the test's end.
type running struct {
	addrs map[string]string // by the message that logged each
	logs  lines
	stop  context.CancelFunc
}

func startServer(t *testing.T, args ...string) running {
	ctx, stop := context.WithCancel(t.Context())
	s, status := running{map[string]string{}, make(lines, 16), stop}, make(chan int)
	go func() { status <- run(ctx, s.logs, append(args, "--addr", "127.0.0.1:0", "--log-format", "json")...) }()
	t.Cleanup(func() { assert.Zero(t, <-status) })
	s.awaitLog(t, "listening")
	return s
}

func (s running) awaitLog(t *testing.T, message string) {
	var line struct{ Msg, Addr string }
	for line.Msg != message {
		text := <-s.logs
		require.NoError(t, json.Unmarshal(text, &line), "%s", text)
		s.addrs[line.Msg] = line.Addr
	}
}

// enter opens a room, and returns the way to the server's messages.
func enter(t *testing.T, url string, options *websocket.DialOptions) (next func() signal.Message) {
	return connect(t, url, options, signal.Create{Version: signal.Version})
}

func connect(t *testing.T, url string, options *websocket.DialOptions, first signal.Message) (next func() signal.Message) {
	ws, _, err := websocket.Dial(t.Context(), url, options) //nolint:bodyclose // Dial owns the body
	require.NoError(t, err)
	t.Cleanup(func() { _ = ws.CloseNow() })
	require.NoError(t, ws.Write(t.Context(), websocket.MessageBinary, signal.Encode(first)))
	return func() signal.Message {
		_, frame, err := ws.Read(t.Context())
		require.NoError(t, err)
		m, err := signal.Decode(frame)
		require.NoError(t, err)
		if _, last := m.(signal.Error); last {
			_ = ws.CloseNow()
		}
		return m
	}
}

func get(t *testing.T, url string) (status int, body string) {
	response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Get(url)
	require.NoError(t, err)
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	return response.StatusCode, string(text)
}

func TestGuardsAndTURNShowInMetrics(t *testing.T) {
	t.Setenv("SIGNALD_MAX_ROOMS_PER_ADDRESS", "1")
	s := startServer(t, "--metrics-addr", "127.0.0.1:0", "--turn-addr", "127.0.0.1:0", "--trusted-proxy", "127.0.0.1")
	from := func(address string) func() signal.Message {
		return enter(t, "ws://"+s.addrs["listening"], &websocket.DialOptions{HTTPHeader: http.Header{"X-Forwarded-For": {address}}})
	}
	for _, address := range []string{"192.0.2.1", "192.0.2.2"} {
		next := from(address)
		assert.IsType(t, signal.Welcome{}, next())
		assert.Equal(t, []string{"turn:" + s.addrs["serving STUN and TURN"] + "?transport=udp"}, next().(signal.ICE).URLs)
	}
	assert.Equal(t, signal.AddressFull, from("192.0.2.1")().(signal.Error).Cause)

	_, page := get(t, "http://"+s.addrs["serving metrics"]+"/metrics")
	assert.Subset(t, strings.Split(page, "\n"), []string{
		"signald_ready 1", "signald_rooms 2", "signald_members 2", "signald_accepted_total 3",
		`signald_guard_refusals_total{guard="address_rooms"} 1`, `signald_guard_refusals_total{guard="rooms"} 0`,
		`signald_errors_total{cause="addressFull"} 1`, `signald_turn_refusals_total{reason="peer"} 0`,
	})
	status, _ := get(t, "http://"+s.addrs["listening"]+"/metrics")
	assert.Equal(t, http.StatusUpgradeRequired, status, "metrics are not for players")
}

func TestLendsAnOutsideTURNServer(t *testing.T) {
	s := startServer(t, "--turn-url", "turn:127.0.0.1:1,turns:127.0.0.1:2", "--turn-secret-file", fileOf(t, "sixteen or more bytes\n"))
	next := enter(t, "ws://"+s.addrs["listening"], nil)
	next()
	assert.Equal(t, []string{"turn:127.0.0.1:1", "turns:127.0.0.1:2"}, next().(signal.ICE).URLs)
}

func TestTheNoticeComesOnlyAfterTheDrainDelay(t *testing.T) {
	const delay = 300 * time.Millisecond
	s := startServer(t, "--drain-delay", delay.String())
	next := enter(t, "ws://"+s.addrs["listening"], nil)
	next()
	next()
	began := time.Now()
	s.stop()
	s.awaitLog(t, "draining")
	assert.Equal(t, signal.Error{Cause: signal.ShuttingDown}, next())
	assert.GreaterOrEqual(t, time.Since(began), delay)
}
