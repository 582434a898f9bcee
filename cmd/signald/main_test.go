package main

import (
	"context"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/coopkit/coopkit/internal/cli"
	"github.com/coopkit/coopkit/signal"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func run(ctx context.Context, stderr io.Writer, args ...string) int {
	return runIn(ctx, cli.Env{Stdout: io.Discard, Stderr: stderr}, args)
}

func runIn(ctx context.Context, env cli.Env, args []string) int {
	description, grammar := grammarFor(args)
	return cli.Run(ctx, env, args, name, description, grammar, variables)
}

func TestServesUntilStopped(t *testing.T) {
	t.Setenv("SIGNALD_ROOM_SIZE", "1")
	t.Setenv("SIGNALD_SECRET", "sixteen or more bytes")
	s := startServer(t)
	url := "ws://" + s.addr(t, "listening")
	host := enter(t, url, nil)
	code := host().(signal.Welcome).Code
	assert.IsType(t, signal.Roster{}, host())
	assert.Equal(t, signal.Error{Cause: signal.Full}, connect(t, url, nil, signal.Join{Version: signal.Version, Code: code})())

	s.stop()
	assert.Equal(t, signal.Error{Cause: signal.ShuttingDown}, host())
}

func TestWrongUsage(t *testing.T) {
	for flag, value := range map[string]string{
		"--addr": "8080", "--room-size": "17", "--log-level": "loud", "--log-format": "xml", "--metrics-addr": "9090",
		"--max-rooms": "0", "--max-message-bytes": "100000", "--hello-timeout": "0s", "--silence-timeout": "1s",
		"--origin": "game.example", "--trusted-proxy": "proxy", "--tls-cert": "alone.pem", "--drain-timeout": "0s",
		"--auth-jwks": "keys.json", "--auth-issuer": "alone", "--admin-addr": "127.0.0.1:0", "--admin-token": "sixteen or more bytes, and no address",
		"--proxy-header": "Fly-Client-IP", "--proxy-hops": "2",
		"--turn-addr": ":3478", "--public-ip": "192.0.2.1", "--turn-ports": "9-1", "--turn-allow": "10.0.0.0/33",
		"--turn-url": "turn:no.secret.example", "--turn-secret": "sixteen or more bytes, and no URL",
	} {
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

const clusterSecret = "sixteen or more bytes"

func refusal(t *testing.T, args ...string) string {
	for began := time.Now(); ; {
		s := launch(t, args...)
		_, started := s.awaitLog(t, "listening")
		s.stop()
		<-s.ended
		logs := strings.Join(s.logged(), "")
		if !started {
			assert.Equal(t, 1, s.status)
			return logs
		}
		require.Contains(t, logs, "NATS is away")
		require.Less(t, time.Since(began), patience)
	}
}
