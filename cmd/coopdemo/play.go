package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/cli"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/internal/demo/bot"
	"github.com/coopkit/coopkit/internal/demo/quickplay"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

type hostCommand struct {
	Players   int         `default:"2" placeholder:"N" help:"Start when this many slots are taken, the host's included unless it is dedicated (default ${default})."`
	Steps     rules.Step  `placeholder:"N" help:"Play exactly this many steps, 60 a second. Without it, play until the game is won or lost."`
	SeatFile  string      `placeholder:"FILE" help:"Keep the seat's token there, for a later join to take the seat back."`
	Password  string      `placeholder:"TEXT" help:"Ask every newcomer for this password."`
	Public    bool        `help:"List the room for those who browse."`
	Save      string      `placeholder:"FILE" help:"Save the run there every 5 s and on leaving."`
	Resume    string      `placeholder:"FILE" help:"Open the room on a save, or on a replay's last step. --steps counts from the first run's start."`
	ResumeAt  *rules.Step `placeholder:"STEP" help:"Open the room on that step of the replay."`
	Dedicated bool        `help:"Host with no slot. With --save or --resume the code stays the same, by a secret in FILE.secret."`
	Pace      rules.Pace  `placeholder:"PERCENT" help:"Play at this pace, from 25 to 400."`
	Mode      modeFlags   `embed:""`
	Peer      peerFlags   `embed:""`
}

// Validate finds wrong usage.
func (c *hostCommand) Validate() error {
	least := 1
	switch {
	case c.ResumeAt != nil && c.Resume == "":
		return errors.New("--resume-at needs --resume")
	case c.Resume != "" && c.Mode.settings(0) != demo.Settings{}:
		return errors.New("--resume takes the mode and the map from its file")
	case c.Pace != 0 && c.Pace.Check() != nil:
		return fmt.Errorf("--pace must be from %d to %d, not %d", rules.MinPace, rules.MaxPace, c.Pace)
	case c.Dedicated && c.Peer.LocalPlayers > 1:
		return errors.New("a --dedicated host has no --local-players")
	case c.Dedicated:
		least = 0
	}
	return errors.Join(checkPlayers(c.Players, least), checkLength("--password", c.Password, signal.MaxPassword), c.Mode.check(), c.Peer.check())
}

// Run hosts one run.
func (c *hostCommand) Run(ctx context.Context, env cli.Env) error {
	return c.Peer.play(ctx, env, bot.Config{
		Players: c.Players, Settings: c.Mode.settings(c.Steps), SeatFile: c.SeatFile, Password: c.Password, Public: c.Public,
		Save: c.Save, Resume: c.Resume, ResumeAt: c.ResumeAt, Dedicated: c.Dedicated, Pace: c.Pace,
	})
}

type joinCommand struct {
	Code         string    `arg:"" help:"The room's code."`
	SeatFile     string    `placeholder:"FILE" help:"Keep the seat's token there. A restarted join takes its seat back."`
	Password     string    `placeholder:"TEXT" help:"The room's password, if it has one."`
	Save         string    `placeholder:"FILE" help:"Save the run there every 5 s and on leaving."`
	Spectate     bool      `help:"Watch without a slot."`
	FetchContent bool      `help:"Take what differs from the host's content, in place of failing."`
	Peer         peerFlags `embed:""`
}

// Validate finds wrong usage.
func (c *joinCommand) Validate() error {
	if c.Spectate && c.Peer.LocalPlayers > 1 {
		return errors.New("--spectate takes no slot, so it has no --local-players")
	}
	if c.Peer.Player.Classic && (c.Spectate || c.SeatFile != "") {
		return errors.New("classic lockstep has neither --spectate nor --seat-file")
	}
	return errors.Join(checkLength("--password", c.Password, signal.MaxPassword), c.Peer.check())
}

// Run plays one run as a guest.
func (c *joinCommand) Run(ctx context.Context, env cli.Env) error {
	return c.Peer.play(ctx, env, bot.Config{
		Code: c.Code, SeatFile: c.SeatFile, Spectate: c.Spectate, Password: c.Password, Save: c.Save, Fetch: c.FetchContent,
	})
}

type queueCommand struct {
	Players  int           `default:"2" placeholder:"N" help:"The size of a full match (default ${default})."`
	Steps    rules.Step    `placeholder:"N" help:"Play exactly this many steps, 60 a second. Without it, play until the game is won or lost."`
	Patience time.Duration `default:"10s" placeholder:"TIME" help:"How long to wait for a full match, before two players will do (default ${default})."`
	Bots     bool          `help:"After the patience, play even alone, with the game's bots in the empty slots."`
	Timeout  time.Duration `default:"2m" placeholder:"TIME" help:"When to give up (default ${default})."`
	Region   string        `placeholder:"NAME" help:"Meet only players who name the same."`
	Skill    int           `placeholder:"N" help:"This player's rating, from 0 to 10000."`
	Mode     modeFlags     `embed:""`
	Peer     peerFlags     `embed:""`
}

// Validate finds wrong usage.
func (c *queueCommand) Validate() error {
	var err error
	switch {
	case min(c.Patience, c.Timeout) < time.Millisecond || max(c.Patience, c.Timeout) > time.Hour:
		err = fmt.Errorf("--patience and --timeout must be from 1ms to 1h, not %v and %v", c.Patience, c.Timeout)
	case c.Skill < 0 || c.Skill > signal.MaxSkill:
		err = fmt.Errorf("--skill must be from 0 to %d, not %d", signal.MaxSkill, c.Skill)
	}
	return errors.Join(checkPlayers(c.Players, 2), err, checkLength("--region", c.Region, signal.MaxGame), c.Mode.check(), c.Peer.check())
}

// Run finds one match, and plays it.
func (c *queueCommand) Run(ctx context.Context, env cli.Env) error {
	playlist := quickplay.Playlist(c.Players)
	playlist.Patience, playlist.Timeout = c.Patience, c.Timeout
	if c.Bots {
		playlist.Bots, playlist.MinPlayers = true, 1
	}
	search := &coop.SearchOptions{Playlist: playlist, Region: c.Region, Skill: c.Skill}
	return c.Peer.play(ctx, env, bot.Config{Search: search, Settings: c.Mode.settings(c.Steps)})
}

func say(env cli.Env, asJSON bool, l bot.Line) {
	failure, failed := l.About.(coop.Failed)
	out := env.Stdout
	switch {
	case asJSON:
		fmt.Fprintf(out, "%s\n", l.JSON())
	case failed:
		out = env.Stderr
		fmt.Fprintf(out, "%s: %s\n", name, cli.Printable(l.Text))
	default:
		fmt.Fprintln(out, cli.Printable(l.Text))
	}
	if l.Report != nil && !asJSON {
		fmt.Fprintln(out, l.Report)
	}
	if failure.Reason == coop.ReasonBug {
		fmt.Fprintln(env.Stderr, failure.Err)
	}
}

// reported keeps a failure that a line has told from being told twice.
func reported(err error) error {
	if errors.Is(err, bot.ErrFailed) {
		return cli.ErrReported
	}
	return err
}
