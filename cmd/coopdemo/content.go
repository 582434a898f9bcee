package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/coopkit/coopkit/internal/cli"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/internal/demo/maps"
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
	var paths []string
	for _, d := range documents {
		paths = append(paths, filepath.Join(c.Dir, d.Name()))
	}
	mapsFolder := filepath.Join(c.Dir, maps.Folder)
	paths = append(paths, mapsFolder)
	for _, path := range paths {
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s is already there: name another folder", path)
		}
	}
	if err := errors.Join(os.CopyFS(c.Dir, demo.Files()), os.CopyFS(mapsFolder, maps.Files())); err != nil {
		return err
	}
	for _, path := range paths {
		fmt.Fprintln(env.Stdout, cli.Printable(path))
	}
	return nil
}
