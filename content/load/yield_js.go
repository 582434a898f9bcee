package load

import "time"

// longestHold is how long stages may keep a page's only thread.
const longestHold = 12 * time.Millisecond

var lastYield time.Time // one thread, so no lock

// yield lets the browser draw and deliver messages, which it does only when every goroutine waits.
func yield() {
	if time.Since(lastYield) > longestHold {
		time.Sleep(time.Millisecond)
		lastYield = time.Now()
	}
}
