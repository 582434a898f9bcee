package lobby

import (
	"errors"

	"github.com/coopkit/coopkit/signal"
)

// Ending is a host's word that a run's ending is final. A guest sends it back once it has
// reported that to its game.
type Ending signal.Ending

func (Ending) kind() byte { return kindEnding }

func (e Ending) check() error {
	if e.Run == 0 || e.ID == 0 {
		return errors.New("an ending names no run")
	}
	return nil
}
