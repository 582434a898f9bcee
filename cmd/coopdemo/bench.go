package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/coopkit/coopkit/cmd/coopdemo/internal/bench"
	"github.com/coopkit/coopkit/internal/cli"
)

type benchCommand struct {
	Links   []string       `default:"good,poor,awful" enum:"good,poor,awful" placeholder:"LINK" help:"The links to measure (default ${default})."`
	Presets []bench.Preset `default:"classic,resilient" enum:"classic,resilient" placeholder:"PRESET" help:"The presets to measure (default ${default})."`
	Players int            `default:"4" placeholder:"N" help:"How many bots, the host included (default ${default})."`
	Length  time.Duration  `default:"15s" placeholder:"TIME" help:"About how long to measure each run for, after its warm-up (default ${default})."`
	Seed    uint64         `default:"1" placeholder:"N" help:"Seeds the delays and losses (default ${default})."`
	JSON    bool           `help:"Print one JSON object for each run, in place of the table."`
	Plot    string         `placeholder:"FILE" help:"Also draw the figures in this SVG file."`
}

// Validate finds wrong usage.
func (c *benchCommand) Validate() error {
	switch {
	case c.Length < time.Second || c.Length > time.Hour:
		return fmt.Errorf("--length must be from 1s to 1h, not %v", c.Length)
	case len(c.Links) == 0 || len(c.Presets) == 0:
		return errors.New("--links and --presets cannot be empty")
	}
	// Now, rather than after minutes of measuring.
	if folder, err := os.Stat(filepath.Dir(c.Plot)); err != nil || !folder.IsDir() {
		return fmt.Errorf("--plot: there is no folder %s", filepath.Dir(c.Plot))
	}
	return checkPlayers(c.Players, 2)
}

// Run measures each preset on each link.
func (c *benchCommand) Run(ctx context.Context, env cli.Env) error {
	var results []bench.Result
	err := withServer(func(addr string) (err error) {
		results, err = c.measure(ctx, env, addr)
		return err
	})
	if err != nil {
		return err
	}
	if !c.JSON {
		if err := bench.WriteTable(env.Stdout, results); err != nil {
			return err
		}
	}
	if c.Plot == "" {
		return nil
	}
	return os.WriteFile(c.Plot, bench.Plot(results), 0o666)
}

// measure plays one run at a time, so that none takes processor time from another.
func (c *benchCommand) measure(ctx context.Context, env cli.Env, server string) ([]bench.Result, error) {
	var results []bench.Result
	for _, link := range bench.Links {
		for _, preset := range []bench.Preset{bench.Classic, bench.Resilient} {
			if !slices.Contains(c.Links, link.Name) || !slices.Contains(c.Presets, preset) {
				continue
			}
			fmt.Fprintf(env.Stderr, "measuring %s on the %s link...\n", preset, link.Name)
			result, err := bench.Run(ctx, bench.Config{
				Server: server, Link: link, Preset: preset, Players: c.Players, Length: c.Length, Seed: c.Seed,
			})
			if err == nil && c.JSON {
				err = json.NewEncoder(env.Stdout).Encode(result)
			}
			if err != nil {
				return nil, err
			}
			results = append(results, result)
		}
	}
	return results, nil
}
