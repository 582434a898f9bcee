package main

import (
	"context"
	"errors"

	"github.com/coopkit/coopkit/internal/cli"
	"github.com/coopkit/coopkit/rules"
)

type hostCommand struct {
	Players  int          `default:"2" placeholder:"N" help:"Start when this many are linked, the host included (default ${default})."`
	Steps    rules.Step   `placeholder:"N" help:"Play exactly this many steps, 60 a second. Without it, play until the game is won or lost."`
	SeatFile string       `placeholder:"FILE" help:"Keep the seat's token there, for a later join to take the seat back."`
	Password string       `placeholder:"TEXT" help:"Ask every newcomer for this password."`
	Public   bool         `help:"List the room for those who browse."`
	Mode     modeFlags    `embed:""`
	Profile  profileFlag  `embed:""`
	Network  networkFlags `embed:""`
	Player   playerFlags  `embed:""`
}

// Validate finds wrong usage.
func (c *hostCommand) Validate() error {
	return errors.Join(checkPlayers(c.Players), c.Player.check(), checkPassword(c.Password), c.Mode.check(), c.Network.check())
}

// Run hosts one run.
func (c *hostCommand) Run(ctx context.Context, env cli.Env) error {
	config, err := c.Player.config(env, c.Network.options())
	if err != nil {
		return err
	}
	if config.Mode, config.Race, err = c.Mode.read(); err != nil {
		return err
	}
	config.Players, config.Steps, config.SeatFile = c.Players, c.Steps, c.SeatFile
	config.Password, config.Public, config.Map = c.Password, c.Public, c.Mode.Map
	return c.Profile.play(ctx, config)
}

type joinCommand struct {
	Code     string       `arg:"" help:"The room's code."`
	SeatFile string       `placeholder:"FILE" help:"Keep the seat's token there. A restarted join takes its seat back."`
	Password string       `placeholder:"TEXT" help:"The room's password, if it has one."`
	Spectate bool         `help:"Watch without a slot."`
	Profile  profileFlag  `embed:""`
	Network  networkFlags `embed:""`
	Player   playerFlags  `embed:""`
}

// Validate finds wrong usage.
func (c *joinCommand) Validate() error {
	if c.Player.Classic && (c.Spectate || c.SeatFile != "") {
		return errors.New("classic lockstep has neither --spectate nor --seat-file")
	}
	return errors.Join(c.Player.check(), checkPassword(c.Password), c.Network.check())
}

// Run plays one run as a guest.
func (c *joinCommand) Run(ctx context.Context, env cli.Env) error {
	config, err := c.Player.config(env, c.Network.options())
	if err != nil {
		return err
	}
	config.Code, config.SeatFile, config.Spectate, config.Password = c.Code, c.SeatFile, c.Spectate, c.Password
	return c.Profile.play(ctx, config)
}
