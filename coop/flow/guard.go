package flow

import (
	"fmt"
	"runtime/debug"

	"github.com/coopkit/coopkit/coop"
)

// guard catches a panic in the game's own code, and keeps it for later: this goroutine may
// be the client's, and the flow may be halfway through a transition.
type guard struct{ crash *coop.Failed }

func (g *guard) call(game func()) {
	defer func() {
		if value := recover(); value != nil {
			g.crash = &coop.Failed{
				Reason: coop.ReasonBug, Message: fmt.Sprint("the game crashed: ", value),
				Err: fmt.Errorf("panic: %v\n\n%s", value, debug.Stack()),
			}
		}
	}()
	game()
}

func (g *guard) takeCrash() *coop.Failed {
	crash := g.crash
	g.crash = nil
	return crash
}
