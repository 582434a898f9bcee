package main

import "github.com/coopkit/coopkit/internal/demo"

// modeFlags are a host's choice of how the run is played.
type modeFlags struct {
	Mode    string `default:"survival" enum:"survival,timed" placeholder:"MODE" help:"survival, or timed for a race in several rounds (default ${default})."`
	Map     string `placeholder:"MAP" help:"ruins, keep, or a folder in the maps of --content. Without it the arena is open."`
	Rounds  uint8  `placeholder:"N" help:"The rounds of a timed run, unless --steps fixes its length (default 3)."`
	Seconds uint16 `placeholder:"N" help:"The longest that a timed round lasts (default 60)."`
	Goal    uint16 `placeholder:"N" help:"The enemies to slay in a timed round (default 40)."`
}

func (f modeFlags) read() (demo.GameMode, demo.Race, error) {
	mode, err := demo.ParseMode(f.Mode)
	race := demo.Race{Rounds: f.Rounds, Seconds: f.Seconds, Goal: f.Goal}
	if err == nil {
		err = demo.Settings{Mode: mode, Race: race}.Check()
	}
	return mode, race, err
}

func (f modeFlags) check() error {
	_, _, err := f.read()
	return err
}
