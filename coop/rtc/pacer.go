package rtc

import (
	"context"
	"sync"
	"time"

	"github.com/coopkit/coopkit/internal/socket"
)

const (
	// longestPause is short enough for a lobby, and long enough that Firefox adds
	// little to it in the 30 s that a lobby waits.
	longestPause = 5 * time.Second
	// For each failed dial, a probe that has worked is believed for this long.
	probeTrust, longestProbeTrust = 15 * time.Second, time.Minute
)

// probeResult is what became of an HTTP request to the server's URL.
type probeResult int

const (
	probeTimedOut probeResult = iota
	// probeAnswered may be a proxy's answer, with no server behind it.
	probeAnswered
	// probeFailed may be the doing of the page's content security policy, or of a
	// proxy that passes only WebSockets.
	probeFailed
)

// dialPacer keeps failed dials few. Firefox holds a WebSocket back half as long again
// after each failure, up to a minute, so a client that dials often through an outage is
// kept out long after it. It does not hold back HTTP, so a probe asks in a dial's place.
//
// A probe can be wrong either way, so whatever it says, a dial follows in time.
type dialPacer struct {
	probe func(context.Context) probeResult

	mu       sync.Mutex
	failures int // dials in a row
	failedAt time.Time
	// works says that a probe has been answered, and down that the last one failed.
	works, down bool
}

// pace calls dial when its time has come, or fails as dial would. A nil pacer calls it at once.
func (p *dialPacer) pace(ctx context.Context, dial func() error) error {
	if p == nil {
		return dial()
	}
	if p.failing() {
		pause, err := p.plan(p.probe(ctx), time.Now())
		if err != nil {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	err := dial()
	if ctx.Err() == nil { // Firefox does not count a dial that was given up
		p.record(err == nil, time.Now())
	}
	return err
}

// calibrate learns whether probes work, while the server is known to be up.
func (p *dialPacer) calibrate(ctx context.Context) {
	if p == nil {
		return
	}
	result := p.probe(ctx)
	p.mu.Lock()
	defer p.mu.Unlock()
	if result != probeTimedOut {
		p.works = result == probeAnswered
	}
}

func (p *dialPacer) failing() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.failures > 0
}

// plan returns how long to wait before dialling, or an error if the server is down.
func (p *dialPacer) plan(result probeResult, now time.Time) (time.Duration, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	cameBack := p.down && result == probeAnswered
	p.down = result == probeFailed
	p.works = p.works || result == probeAnswered

	sinceFailure := now.Sub(p.failedAt)
	trusted := p.works && sinceFailure < min(longestProbeTrust, time.Duration(p.failures)*probeTrust)
	switch {
	case cameBack:
		return 0, nil
	case p.down && trusted:
		return 0, socket.ErrNoConnection
	}
	pause := min(longestPause, time.Second/2<<min(p.failures, 4))
	return pause - sinceFailure, nil
}

func (p *dialPacer) record(connected bool, now time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if connected {
		p.failures, p.down = 0, false
		return
	}
	p.failures++
	p.failedAt = now
}
