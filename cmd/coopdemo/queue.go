package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/cli"
	"github.com/coopkit/coopkit/internal/demo/quickplay"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

type queueCommand struct {
	Players  int           `default:"2" placeholder:"N" help:"The size of a full match (default ${default})."`
	Steps    rules.Step    `placeholder:"N" help:"Play exactly this many steps, 60 a second. Without it, play until the game is won or lost."`
	Patience time.Duration `default:"10s" placeholder:"TIME" help:"How long to wait for a full match, before two players will do (default ${default})."`
	Bots     bool          `help:"After the patience, play even alone, with the game's bots in the empty slots."`
	Timeout  time.Duration `default:"2m" placeholder:"TIME" help:"When to give up (default ${default})."`
	Region   string        `placeholder:"NAME" help:"Meet only players who name the same."`
	Skill    int           `placeholder:"N" help:"This player's rating, from 0 to 10000."`
	Mode     modeFlags     `embed:""`
	Profile  profileFlag   `embed:""`
	Network  networkFlags  `embed:""`
	Player   playerFlags   `embed:""`
}

// Validate finds wrong usage.
func (c *queueCommand) Validate() error {
	var err error
	switch {
	case c.Players < 2 || c.Players > rules.MaxSlots:
		err = fmt.Errorf("--players must be from 2 to %d, not %d", rules.MaxSlots, c.Players)
	case min(c.Patience, c.Timeout) < time.Millisecond || max(c.Patience, c.Timeout) > time.Hour:
		err = fmt.Errorf("--patience and --timeout must be from 1ms to 1h, not %v and %v", c.Patience, c.Timeout)
	case c.Skill < 0 || c.Skill > signal.MaxSkill:
		err = fmt.Errorf("--skill must be from 0 to %d, not %d", signal.MaxSkill, c.Skill)
	}
	return errors.Join(err, checkLength("--region", c.Region, signal.MaxGame), c.Player.check(), c.Mode.check(), c.Network.check())
}

// Run finds one match, and plays it.
func (c *queueCommand) Run(ctx context.Context, env cli.Env) error {
	config, err := c.Player.config(env, c.Network.options())
	if err != nil {
		return err
	}
	if config.Mode, config.Race, err = c.Mode.read(); err != nil {
		return err
	}
	playlist := quickplay.Playlist(c.Players)
	playlist.Patience, playlist.Timeout = c.Patience, c.Timeout
	if c.Bots {
		playlist.Bots, playlist.MinPlayers = true, 1
	}
	config.Map = c.Mode.Map
	config.Steps, config.Search = c.Steps, &coop.SearchOptions{Playlist: playlist, Region: c.Region, Skill: c.Skill}
	return c.Profile.play(ctx, config)
}
