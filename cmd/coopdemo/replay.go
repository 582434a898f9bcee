package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/cli"
	"github.com/coopkit/coopkit/internal/demo/bot"
	"github.com/coopkit/coopkit/replay"
	"github.com/coopkit/coopkit/rules"
)

type replayCommand struct {
	File     string      `arg:"" help:"A replay, or a desync report."`
	JSON     bool        `help:"Print one JSON object a line."`
	Source   sourceFlags `embed:""`
	DesyncAt *rules.Step `placeholder:"STEP" help:"Flip the bit that the recorder did."`
}

// Run plays the file to its end.
func (c *replayCommand) Run(ctx context.Context, env cli.Env) error {
	recorded, err := cli.ReadFile(c.File, replay.Read)
	if err != nil {
		return err
	}
	set, err := c.Source.source().Recorded(ctx, recorded.Header.Settings)
	if err != nil {
		return err
	}
	hashes := 0
	err = bot.Replay(ctx, recorded, set, c.DesyncAt, func(l bot.Line) {
		_, isHash := l.About.(coop.Hashed)
		switch end, isEnd := l.About.(bot.Ended); {
		case c.JSON || !isHash && !isEnd:
			say(env, c.JSON, l)
		case isHash:
			hashes++
		default:
			fmt.Fprintf(env.Stdout, "%s after %d steps: hash %s (%d hashes checked)\n", end.Outcome, end.Step, end.Hash, hashes)
		}
	})
	if err != nil && !errors.Is(err, bot.ErrFailed) {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	if recorded.CutOff {
		fmt.Fprintf(env.Stderr, "%s: %s: %v after step %d\n", name, cli.Printable(c.File), replay.ErrCutOff, recorded.Last)
	}
	return reported(err)
}
