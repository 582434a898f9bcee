package demo

import (
	"cmp"
	"errors"
	"fmt"
)

// GameMode is the way that a run is played.
type GameMode uint8

// The modes of a run.
const (
	// Survival is one stand against the waves, up to the boss.
	Survival GameMode = iota
	// Timed is several short rounds, each a race to slay a number of enemies.
	Timed
)

var modeNames = [...]string{Survival: "survival", Timed: "timed"}

// ParseMode reads a mode's name. No name is Survival.
func ParseMode(name string) (GameMode, error) {
	for mode, known := range modeNames {
		if name == known || name == "" {
			return GameMode(mode), nil
		}
	}
	return 0, fmt.Errorf("the mode is %q, and must be survival or timed", name)
}

// Race shapes the timed mode. A field that is zero takes its default.
type Race struct {
	// Rounds is how many make a run, unless [Settings.Steps] fixes its length.
	Rounds uint8 `json:"rounds"`
	// Seconds is the longest that a round lasts.
	Seconds uint16 `json:"seconds"`
	// Goal is the number of enemies that a player slays to complete.
	Goal uint16 `json:"goal"`
}

func (r Race) withDefaults() Race {
	return Race{cmp.Or(r.Rounds, 3), cmp.Or(r.Seconds, 60), cmp.Or(r.Goal, 40)}
}

// Check reports what is wrong with the choice of mode.
func (s Settings) Check() error {
	switch {
	case int(s.Mode) >= len(modeNames):
		return fmt.Errorf("this game has no mode %d", s.Mode)
	case s.Mode != Timed && s.Race != Race{}:
		return errors.New("rounds, seconds and a goal are for the timed mode only")
	}
	return nil
}
