package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/coopkit/coopkit/cmd/coopkit/internal/vet"
	"github.com/coopkit/coopkit/internal/cli"
)

type vetCommand struct {
	Packages []string `arg:"" help:"The game's packages, as the go command names them: ./... for all."`
}

// Help is the long form of the command's help.
func (vetCommand) Help() string {
	return "It follows what each game's New, Step and State reach, and reports map order, the clock, global " +
		"randomness, goroutines, select, writes to package variables, values of the machine, and floats that differ " +
		"between CPUs. The exit status is 1 if it finds any. " +
		"The comment \"//coopkit:allow REASON\" waives a line or a function."
}

// Run prints nothing for a sound game.
func (c vetCommand) Run(ctx context.Context, env cli.Env) error {
	findings, err := vet.Check(ctx, c.Packages...)
	if err != nil || len(findings) == 0 {
		return err
	}
	here, err := os.Getwd()
	if err != nil {
		return err
	}
	for _, finding := range findings {
		if short, err := filepath.Rel(here, finding.Position.Filename); err == nil && filepath.IsLocal(short) {
			finding.Position.Filename = short
		}
		fmt.Fprintf(env.Stdout, "%s: %s\n", cli.Printable(finding.Position.String()), finding.Message)
		if len(finding.Path) > 0 {
			fmt.Fprintf(env.Stdout, "\treached by %s\n", strings.Join(finding.Path, " -> "))
		}
	}
	return cli.ErrReported
}
