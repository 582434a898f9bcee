package server

import (
	"bytes"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/signal"
)

var lasting = signal.Create{Version: signal.Version, GraceSeconds: 5, Migrate: true}

func (r *rig) hasTimer() bool {
	synctest.Wait()
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	return r.server.alarm.timer != nil
}

func (c *client) rejoin() signal.Join {
	return signal.Join{Version: signal.Version, Code: c.Code, Token: c.Token, Claim: c.Claim}
}

func TestASeatExpiresOnTimeAndLeavesNoTimer(t *testing.T) {
	onFakeClock(t, Options{}, func(t *testing.T, r *rig) {
		host := r.dial("").enter(signal.Create{Version: signal.Version, GraceSeconds: 5})
		guest := r.join(host)
		host.expectMembers(2)

		began := time.Now()
		require.NoError(t, guest.ws.CloseNow())
		assert.True(t, host.expectMembers(2).Members[1].Away)
		host.expectMembers(1)
		assert.Equal(t, 5*time.Second, time.Since(began))
		assert.True(t, r.hasTimer(), "the room has its record to renew")

		host.say(signal.Leave{})
		assert.False(t, r.hasTimer())
	})
}

func TestAFrozenHostIsUnseatedAfterTwoSeconds(t *testing.T) {
	onFakeClock(t, Options{}, func(t *testing.T, r *rig) {
		began, host := time.Now(), r.dial("").enter(lasting)
		guest := r.join(host)
		guest.say(signal.Report{Able: true})
		expect[signal.Probe](host)
		host.say(signal.Pong{})
		assert.Equal(t, host.Self, guest.expectMembers(2).Host)
		assert.Equal(t, guest.Self, guest.expectMembers(2).Host)
		assert.Equal(t, 2*time.Second, time.Since(began))
	})
}

func TestAClientDroppedAsTooSlowKeepsItsSeat(t *testing.T) {
	var log bytes.Buffer
	var token signal.Token
	logger := slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	onFakeClock(t, Options{Logger: logger}, func(t *testing.T, r *rig) {
		host := r.dial("").enter(lasting)
		token = host.Token
		host.expectEnd(signal.TooSlow)
		assert.Equal(t, host.Welcome, r.dial("").enter(host.rejoin()).Welcome)
	})
	assert.Contains(t, log.String(), "silent")
	assert.NotContains(t, log.String(), string(token))
}

func TestShutdownForgetsRoomsThatWait(t *testing.T) {
	onFakeClock(t, Options{}, func(t *testing.T, r *rig) {
		host := r.dial("").enter(lasting)
		host.expectMembers(1)
		host.say(signal.Leave{Keep: true})
		_, _, err := host.ws.Read(t.Context())
		require.Error(t, err, "the server hangs up after a goodbye")
		assert.True(t, r.hasTimer())

		require.NoError(t, r.server.Shutdown(t.Context()))
		assert.False(t, r.hasTimer())
	})
}
