package main

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/coopkit/coopkit/internal/cli"
	"github.com/coopkit/coopkit/signal"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func run(ctx context.Context, stderr io.Writer, args ...string) int {
	return cli.Run(ctx, cli.Env{Stdout: io.Discard, Stderr: stderr}, args, name, description, &command{})
}

type lines chan []byte

func (l lines) Write(line []byte) (int, error) {
	l <- append([]byte(nil), line...)
	return len(line), nil
}

func TestServesUntilStopped(t *testing.T) {
	t.Setenv("SIGNALD_ROOM_SIZE", "1")
	t.Setenv("SIGNALD_SECRET", "sixteen or more bytes")
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	logs, status := make(lines, 16), make(chan int, 1)
	go func() { status <- run(ctx, logs, "--addr", "127.0.0.1:0", "--log-format", "json") }()
	var listening struct{ Msg, Addr string }
	require.NoError(t, json.Unmarshal(<-logs, &listening))
	require.Equal(t, "listening", listening.Msg)

	connect := func(first signal.Message) (next func() signal.Message) {
		ws, _, err := websocket.Dial(ctx, "ws://"+listening.Addr, nil) //nolint:bodyclose // Dial owns the body
		require.NoError(t, err)
		require.NoError(t, ws.Write(ctx, websocket.MessageBinary, signal.Encode(first)))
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
	host := connect(signal.Create{Version: signal.Version})
	code := host().(signal.Welcome).Code
	assert.IsType(t, signal.Roster{}, host())
	assert.Equal(t, signal.Error{Cause: signal.Full}, connect(signal.Join{Version: signal.Version, Code: code})())

	stop()
	assert.Equal(t, signal.Error{Cause: signal.ShuttingDown}, host())
	assert.Zero(t, <-status)
}

func TestWrongUsage(t *testing.T) {
	for flag, value := range map[string]string{"--addr": "8080", "--room-size": "17", "--log-level": "loud", "--log-format": "xml"} {
		var stderr strings.Builder
		assert.Equal(t, 2, run(t.Context(), &stderr, flag, value), flag)
		assert.Contains(t, stderr.String(), flag)
	}
}

func TestAnAddressInUseIsAFailure(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = taken.Close() })
	var stderr strings.Builder
	assert.Equal(t, 1, run(t.Context(), &stderr, "--addr", taken.Addr().String()))
	assert.Contains(t, stderr.String(), taken.Addr().String())
}
