//go:build !js

package rtc

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/socket"
)

// firefox dials a server that is down until backAt, with that browser's back-off at its worst.
type firefox struct {
	backAt, failedAt time.Time
	delay            time.Duration
}

func (f *firefox) serverUp() bool { return !time.Now().Before(f.backAt) }

func (f *firefox) dial() error {
	time.Sleep(time.Until(f.failedAt.Add(f.delay)))
	if f.serverUp() {
		return nil
	}
	f.failedAt, f.delay = time.Now(), min(time.Minute, max(400*time.Millisecond, f.delay*3/2))
	return socket.ErrNoConnection
}

// lateness is how long after an outage a client is back that tries twice a second.
// Probes give one result while the server is up, and another while it is down.
func lateness(t *testing.T, outage time.Duration, paced bool, up, down probeResult) (late time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		var browser firefox
		var pacer *dialPacer
		if paced {
			pacer = &dialPacer{probe: func(context.Context) probeResult {
				if browser.serverUp() {
					return up
				}
				return down
			}}
		}
		pacer.calibrate(t.Context())
		browser.backAt = time.Now().Add(outage)
		for pacer.pace(t.Context(), browser.dial) != nil {
			require.Less(t, time.Since(browser.backAt), time.Hour)
			time.Sleep(time.Second / 2)
		}
		late = time.Since(browser.backAt)
	})
	return late
}

func TestFirefoxIsBackSoonAfterAnOutage(t *testing.T) {
	require.Greater(t, lateness(t, 21*time.Second, false, 0, 0), 9*time.Second, "unpaced, a lobby is lost")

	for outage := time.Second; outage <= 25*time.Second; outage += time.Second {
		assert.LessOrEqual(t, lateness(t, outage, true, probeAnswered, probeFailed), time.Second, outage)
		for _, always := range []probeResult{probeAnswered, probeFailed, probeTimedOut} {
			assert.LessOrEqual(t, lateness(t, outage, true, always, always), longestPause, "%v, probes say %d", outage, always)
		}
	}
	assert.LessOrEqual(t, lateness(t, 2*time.Minute, true, probeAnswered, probeFailed), time.Second)
}

func TestAProbeThatStopsWorkingKeepsNoDialBackForLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pacer := &dialPacer{works: true, probe: func(context.Context) probeResult { return probeFailed }}
		browser := firefox{backAt: time.Now().Add(time.Second)}
		for pacer.pace(t.Context(), browser.dial) != nil {
			require.Less(t, time.Since(browser.backAt), probeTrust)
			time.Sleep(time.Second)
		}
		pacer.calibrate(t.Context())
		assert.False(t, pacer.works)
	})
}
