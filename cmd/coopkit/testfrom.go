package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/coopkit/coopkit/cmd/coopkit/internal/testfrom"
	"github.com/coopkit/coopkit/internal/cli"
	"github.com/coopkit/coopkit/replay"
)

type testFromCommand struct {
	File  string `arg:"" help:"A replay, or a desync report."`
	Rules string `placeholder:"TYPE" help:"The game's rules, if it has several: Rules, or game.Rules."`
}

// Help is the long form of the command's help.
func (testFromCommand) Help() string {
	return "Run it in a game's folder. It copies the file to testdata beside the game's rules, writes a test there, " +
		"and overwrites nothing. The test of a recording fails on a panic or a hash that differs. " +
		"That of a desync report fails until the game is deterministic."
}

// Run prints what it wrote, what is left to fill in, and how to run the test.
func (c testFromCommand) Run(ctx context.Context, env cli.Env) error {
	recording, err := cli.ReadFile(c.File, c.read)
	if err != nil {
		return err
	}
	game, err := testfrom.FindGame(ctx, c.Rules)
	if err != nil {
		return err
	}
	test, err := testfrom.Write(game, recording)
	if err != nil {
		return err
	}
	for _, path := range test.Files {
		fmt.Fprintf(env.Stdout, "Wrote %s\n", nearby(path))
	}
	for _, note := range test.Notes {
		fmt.Fprintln(env.Stdout, note)
	}
	fmt.Fprintf(env.Stdout, "Run it with: go test -run %s %s\n", test.Name, game.Rules.Obj().Pkg().Path())
	return nil
}

// read keeps the bytes that it has checked, since a game may still be adding to the file.
func (c testFromCommand) read(file io.Reader) (testfrom.Recording, error) {
	var data bytes.Buffer
	parsed, err := replay.Read(io.TeeReader(file, &data))
	return testfrom.Recording{Replay: parsed, Name: filepath.Base(c.File), Data: data.Bytes()}, err
}

// nearby returns a path from the current folder, fit to print.
func nearby(path string) string {
	here, _ := os.Getwd() // without it the path stays whole
	if short, err := filepath.Rel(here, path); err == nil {
		path = short
	}
	return cli.Printable(path)
}
