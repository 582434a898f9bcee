package synccheck

import (
	"testing"
	"testing/synctest"
)

// onStoppedClock calls f where it is always the same instant, until f sleeps.
// A game that reads the clock then repeats itself, but for the trials of that.
func onStoppedClock(t *testing.T, f func()) {
	if t == nil {
		f()
		return
	}
	entered := false
	defer func() {
		// Fake clocks do not nest, so a test that is on one stays on its own.
		if !entered && recover() != nil {
			f()
		}
	}()
	synctest.Test(t, func(*testing.T) {
		entered = true
		f()
	})
}
