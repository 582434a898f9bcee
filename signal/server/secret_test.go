package server

import (
	"bytes"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/signal"
)

func TestAMissingSecretIsWarnedOfAndAShortOneRefused(t *testing.T) {
	var log bytes.Buffer
	_, err := New(Options{Logger: slog.New(slog.NewTextHandler(&log, nil))})
	require.NoError(t, err)
	assert.Contains(t, log.String(), `level=WARN msg="no secret`)

	_, err = New(Options{Secret: make([]byte, 15)})
	assert.ErrorContains(t, err, "at least 16")
}

func TestNeitherSecretNorPasswordIsLogged(t *testing.T) {
	var log bytes.Buffer
	logger := slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	onFakeClock(t, Options{Logger: logger, Secret: []byte("swordfish and sixteen bytes")}, func(_ *testing.T, r *rig) {
		host := r.dial("").enter(signal.Create{Version: signal.Version, Password: "swordfish"})
		stranger := r.dial("")
		stranger.say(signal.Join{Version: signal.Version, Code: host.Code, Password: "swordfish?"})
		stranger.expectEnd(signal.WrongPassword)
	})
	assert.NotEmpty(t, log.String())
	assert.NotContains(t, log.String(), "swordfish")
}

func TestARecordPassesASmallLimitOnMessages(t *testing.T) {
	onFakeClock(t, Options{Limits: Limits{MessageBytes: 1 << 10}}, func(t *testing.T, r *rig) {
		host := r.dial("").enter(lasting)
		join := host.rejoin()
		join.Record = make([]byte, signal.MaxRecord)
		assert.Equal(t, host.Welcome, r.dial("").enter(join).Welcome)
	})
}
