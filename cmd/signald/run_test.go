package main

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/signal"
)

// patience only turns a hang into a failure.
const patience, poll = time.Minute, 5 * time.Millisecond

// running is a server that lasts until stop, or the test's end.
type running struct {
	stop   context.CancelFunc
	ended  chan struct{}
	status int // set before ended is closed

	mu   sync.Mutex
	logs []string
}

// Write never waits for the test, or a server that logs much would stall.
func (s *running) Write(line []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.logs = append(s.logs, string(line))
	return len(line), nil
}

func (s *running) logged() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.logs)
}

func launch(t *testing.T, args ...string) *running {
	ctx, stop := context.WithCancel(t.Context())
	s := &running{stop: stop, ended: make(chan struct{})}
	go func() {
		defer close(s.ended)
		s.status = run(ctx, s, slices.Concat(args, []string{"--addr", "127.0.0.1:0", "--log-format", "json"})...)
	}()
	t.Cleanup(func() { <-s.ended })
	return s
}

func startServer(t *testing.T, args ...string) *running {
	s := launch(t, args...)
	t.Cleanup(func() {
		<-s.ended
		assert.Zero(t, s.status)
	})
	s.addr(t, "listening")
	return s
}

// awaitLog returns the address in a message's line, or false if the server ends without one.
func (s *running) awaitLog(t *testing.T, message string) (addr string, found bool) {
	for began, ended := time.Now(), false; !ended; {
		require.Less(t, time.Since(began), patience, "%q is not among %q", message, s.logged())
		select {
		case <-s.ended:
			ended = true
		case <-time.After(poll):
		}
		for _, text := range s.logged() {
			if line := (struct{ Msg, Addr string }{}); json.Unmarshal([]byte(text), &line) == nil && line.Msg == message {
				return line.Addr, true
			}
		}
	}
	return "", false
}

func (s *running) addr(t *testing.T, message string) string {
	addr, found := s.awaitLog(t, message)
	require.True(t, found, "%q is not among %q", message, s.logged())
	return addr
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
		var m signal.Message = signal.Ping{}
		for m == (signal.Ping{}) { // when one comes depends on the machine's speed
			_, frame, err := ws.Read(t.Context())
			require.NoError(t, err)
			m, err = signal.Decode(frame)
			require.NoError(t, err)
		}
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
		return enter(t, "ws://"+s.addr(t, "listening"), &websocket.DialOptions{HTTPHeader: http.Header{"X-Forwarded-For": {address}}})
	}
	for _, address := range []string{"192.0.2.1", "192.0.2.2"} {
		next := from(address)
		assert.IsType(t, signal.Welcome{}, next())
		assert.Equal(t, []string{"turn:" + s.addr(t, "serving STUN and TURN") + "?transport=udp"}, next().(signal.ICE).URLs)
	}
	assert.Equal(t, signal.AddressFull, from("192.0.2.1")().(signal.Error).Cause)

	_, page := get(t, "http://"+s.addr(t, "serving metrics")+"/metrics")
	assert.Subset(t, strings.Split(page, "\n"), []string{
		"signald_ready 1", "signald_rooms 2", "signald_members 2", "signald_accepted_total 3",
		`signald_guard_refusals_total{guard="address_rooms"} 1`, `signald_guard_refusals_total{guard="rooms"} 0`,
		`signald_errors_total{cause="addressFull"} 1`, `signald_turn_refusals_total{reason="peer"} 0`,
	})
	status, _ := get(t, "http://"+s.addr(t, "listening")+"/metrics")
	assert.Equal(t, http.StatusUpgradeRequired, status, "metrics are not for players")
}

func TestLendsAnOutsideTURNServer(t *testing.T) {
	s := startServer(t, "--turn-url", "turn:127.0.0.1:1,turns:127.0.0.1:2", "--turn-secret-file", fileOf(t, "sixteen or more bytes\n"))
	next := enter(t, "ws://"+s.addr(t, "listening"), nil)
	next()
	assert.Equal(t, []string{"turn:127.0.0.1:1", "turns:127.0.0.1:2"}, next().(signal.ICE).URLs)
}

func TestTheNoticeComesOnlyAfterTheDrainDelay(t *testing.T) {
	const delay = 300 * time.Millisecond
	s := startServer(t, "--drain-delay", delay.String())
	next := enter(t, "ws://"+s.addr(t, "listening"), nil)
	next()
	next()
	began := time.Now()
	s.stop()
	_, draining := s.awaitLog(t, "draining")
	assert.True(t, draining)
	assert.Equal(t, signal.Error{Cause: signal.ShuttingDown}, next())
	assert.GreaterOrEqual(t, time.Since(began), delay)
}
