//go:build !js

package coop

import (
	"sync"
	"time"
)

// systemTicker ticks on a goroutine, by the monotonic clock.
type systemTicker struct{ systemClock }

func newSystemTicker(WorkerOptions) Ticker { return systemTicker{systemClock{time.Now()}} }

func (systemTicker) Start(tick func()) (stop func()) {
	stopped := make(chan struct{})
	go func() {
		ticker := time.NewTicker(tickInterval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				tick()
			case <-stopped:
				return
			}
		}
	}()
	return sync.OnceFunc(func() { close(stopped) })
}

// onPageExit has nothing to watch: a native program calls Leave itself.
func onPageExit(func()) (stop func()) { return func() {} }
