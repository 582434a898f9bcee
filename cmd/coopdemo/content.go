package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/coopkit/coopkit/internal/cli"
	"github.com/coopkit/coopkit/internal/demo"
)

type contentCommand struct {
	Dir string `arg:"" help:"The folder to write to. It is made if need be, and no file in it is replaced."`
}

// Run writes all the documents, or none if one is in the way.
func (c *contentCommand) Run(_ context.Context, env cli.Env) error {
	documents, err := fs.ReadDir(demo.Files(), ".")
	if err != nil {
		return err
	}
	for _, d := range documents {
		path := filepath.Join(c.Dir, d.Name())
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s is already there: name another folder", path)
		}
	}
	if err := os.CopyFS(c.Dir, demo.Files()); err != nil {
		return err
	}
	for _, d := range documents {
		fmt.Fprintln(env.Stdout, cli.Printable(filepath.Join(c.Dir, d.Name())))
	}
	return nil
}
