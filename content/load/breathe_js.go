package load

import "time"

// longestHold is how long stages may keep a page's only thread.
const longestHold = 12 * time.Millisecond

var lastBreath time.Time // one thread, so no lock

// breathe lets the browser draw and deliver messages, which it does only when every goroutine waits.
func breathe() {
	if time.Since(lastBreath) > longestHold {
		time.Sleep(time.Millisecond)
		lastBreath = time.Now()
	}
}
