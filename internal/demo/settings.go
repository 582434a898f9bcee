package demo

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/coopkit/coopkit/rules"
)

// Settings are the host's choices for a run.
type Settings struct {
	// Steps, unless zero, is the exact length of the run, pauses included. A
	// win or a loss before then begins a fresh attempt.
	Steps rules.Step
	Mode  GameMode
	Race  Race
	// Map names the map to load. Empty is the open arena.
	Map string
	// AwaitsAway is as in [round.Round]. Every new timed run has it, and a replay plays as it was recorded.
	AwaitsAway bool `cbor:",omitzero" coop:"added"`
}

// NewSettings returns those of a new run.
func NewSettings(steps rules.Step, mode GameMode, race Race, mapName string) Settings {
	return Settings{Steps: steps, Mode: mode, Race: race, Map: mapName, AwaitsAway: mode == Timed}
}

var settingsCodec = rules.CBOR[Settings](256)

// Encode returns the bytes for [rules.Setup.Settings].
func (s Settings) Encode() []byte {
	data, err := settingsCodec.Encode(s)
	if err != nil {
		panic(err) // Every Settings fits its codec.
	}
	return data
}

// DecodeSettings undoes [Settings.Encode], and checks the result.
func DecodeSettings(data []byte) (Settings, error) {
	s := settingsCodec.Read(data)
	// Unlike inputs, settings reach the game unchecked.
	if len(data) > 0 && !bytes.Equal(data, s.Encode()) {
		return Settings{}, errors.New("the host's settings are not those of this game")
	}
	return s, s.Check()
}

// GameMode is the way that a run is played.
type GameMode uint8

// The modes of a run.
const (
	// Survival is one stand against the waves, up to the boss.
	Survival GameMode = iota
	// Timed is several short rounds, each a race to slay a number of enemies.
	Timed
)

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
	case s.Mode > Timed:
		return fmt.Errorf("this game has no mode %d", s.Mode)
	case s.Mode != Timed && s.Race != Race{}:
		return errors.New("rounds, seconds and a goal are for the timed mode only")
	}
	return nil
}
