package main

import (
	"context"
	"errors"

	"github.com/coopkit/coopkit/internal/bot"
	"github.com/coopkit/coopkit/internal/cli"
	"github.com/coopkit/coopkit/rules"
)

type hostCommand struct {
	Players int          `default:"2" placeholder:"N" help:"Start when this many are linked, the host included (default ${default})."`
	Steps   rules.Step   `placeholder:"N" help:"Play exactly this many steps, 60 a second. Without it, play until the game is won or lost."`
	Network networkFlags `embed:""`
	Player  playerFlags  `embed:""`
}

// Validate finds wrong usage.
func (c *hostCommand) Validate() error {
	return errors.Join(checkPlayers(c.Players), c.Network.check())
}

// Run hosts one run.
func (c *hostCommand) Run(ctx context.Context, env cli.Env) error {
	config, err := c.Player.config(env, c.Network.options())
	if err != nil {
		return err
	}
	config.Players, config.Steps = c.Players, c.Steps
	return reported(bot.Play(ctx, config))
}

type joinCommand struct {
	Code    string       `arg:"" help:"The room's code."`
	Network networkFlags `embed:""`
	Player  playerFlags  `embed:""`
}

// Validate finds wrong usage.
func (c *joinCommand) Validate() error { return c.Network.check() }

// Run plays one run as a guest.
func (c *joinCommand) Run(ctx context.Context, env cli.Env) error {
	config, err := c.Player.config(env, c.Network.options())
	if err != nil {
		return err
	}
	config.Code = c.Code
	return reported(bot.Play(ctx, config))
}
