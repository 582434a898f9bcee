//go:build !js

package coop

import (
	"sync"
	"sync/atomic"
	"time"
)

// restInterval takes the place of tickInterval for a dedicated host that is alone. Any longer would pass for starvation.
const restInterval = 80 * time.Millisecond

// systemTicker ticks on a goroutine, by the monotonic clock.
type systemTicker struct {
	systemClock
	resting atomic.Bool
}

func newSystemTicker(WorkerOptions) Ticker {
	return &systemTicker{systemClock: systemClock{time.Now()}}
}

func (t *systemTicker) rest(resting bool) { t.resting.Store(resting) }

func (t *systemTicker) interval() time.Duration {
	if t.resting.Load() {
		return restInterval
	}
	return tickInterval
}

func (t *systemTicker) Start(tick func()) (stop func()) {
	stopped := make(chan struct{})
	go func() {
		interval := tickInterval
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				tick()
			case <-stopped:
				return
			}
			if next := t.interval(); next != interval {
				interval = next
				ticker.Reset(interval)
			}
		}
	}()
	return sync.OnceFunc(func() { close(stopped) })
}

// onPageExit has nothing to watch: a native program calls Leave itself.
func onPageExit(func()) (stop func()) { return func() {} }
