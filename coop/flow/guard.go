package flow

import (
	"fmt"
	"runtime/debug"

	"github.com/coopkit/coopkit/coop"
)

// guard calls the game's own code. A panic in it becomes a fault on the next step, since
// this goroutine may be the client's and the flow may be halfway through a transition.
func (f *Flow) guard(call func()) {
	defer func() {
		if value := recover(); value != nil && !f.state.has(final) {
			f.crash = &coop.Failed{
				Reason: coop.ReasonBug, Message: fmt.Sprint("the game crashed: ", value),
				Err: fmt.Errorf("panic: %v\n\n%s", value, debug.Stack()),
			}
		}
	}()
	call()
}

func (f *Flow) watchCrash() bool {
	crash := f.crash
	f.crash = nil
	return crash != nil && !f.state.has(final) && f.fail(EventFail, FaultGame, crash.Message, crash)
}
