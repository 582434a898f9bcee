//go:build integration && !js

package bench

import (
	"context"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/coopkit/coopkit/signal/server"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func shortRun(t *testing.T, preset Preset) Config {
	rooms, err := server.New(server.Options{})
	require.NoError(t, err)
	web := httptest.NewServer(rooms)
	t.Cleanup(func() {
		require.NoError(t, rooms.Shutdown(context.Background()))
		web.Close()
	})
	return Config{Server: web.URL, Link: Links[0], Preset: preset, Players: 2, Length: time.Second, Seed: 1}
}

func TestARunCrossesTheLink(t *testing.T) {
	t.Parallel()
	for _, preset := range []Preset{Classic, Resilient} {
		t.Run(string(preset), func(t *testing.T) {
			t.Parallel()
			r, err := Run(t.Context(), shortRun(t, preset))
			require.NoError(t, err)
			require.Len(t, r.Players, 2)
			assert.GreaterOrEqual(t, r.Players[1].RTTMs, 40.0, "both directions are delayed")
			assert.Positive(t, r.GuestKbps)
			assert.Positive(t, r.HostKbps)
		})
	}
}

func TestARunStopsWithItsContext(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 500*ms)
	defer cancel()
	_, err := Run(ctx, shortRun(t, Resilient))
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestAFailedRunSaysWhy(t *testing.T) {
	t.Parallel()
	web := httptest.NewServer(nil)
	defer web.Close()
	_, err := Run(t.Context(), Config{Server: web.URL, Link: Links[1], Preset: Classic, Players: 2})
	assert.ErrorContains(t, err, "classic on the poor link: failed (room)")
}
