// Gen writes the files that a release build of package site embeds. Run it
// with "go generate ./internal/demo/site".
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/coopkit/coopkit/internal/cli"
	"github.com/coopkit/coopkit/internal/demo/site"
)

func main() {
	cli.Main("gen", "Build the demo game for the browser, for a release build to embed.", &command{})
}

type command struct {
	Dir string `arg:"" help:"The folder to write to."`
}

// Run writes the wasm and its loader.
func (c *command) Run(ctx context.Context, env cli.Env) error {
	game, err := site.Game(ctx, func(message string) { fmt.Fprintln(env.Stderr, message) })
	if err != nil {
		return err
	}
	if err := os.MkdirAll(c.Dir, 0o755); err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(c.Dir, "game.wasm.gz"), game.GzippedWasm, 0o644),
		os.WriteFile(filepath.Join(c.Dir, "wasm_exec.js"), game.WasmExec, 0o644),
	)
}
