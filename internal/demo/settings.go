package demo

import (
	"bytes"
	"errors"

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
