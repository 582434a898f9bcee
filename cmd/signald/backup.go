package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/coopkit/coopkit/internal/cli"
	"github.com/coopkit/coopkit/internal/durable"
)

type backupCommand struct {
	File string `arg:"" help:"The file to make."`
}

func (b *backupCommand) Run(ctx context.Context, env cli.Env, c *operatorCommands) error {
	// A server that has lost its profiles must not cost the last good backup too.
	if _, err := os.Lstat(b.File); err == nil {
		return fmt.Errorf("%s exists already, and a backup replaces nothing", b.File)
	}
	var backup bytes.Buffer
	if err := c.client.Backup(ctx, &backup); err != nil {
		return err
	}
	if err := durable.Replace(b.File, backup.Bytes()); err != nil {
		return err
	}
	fmt.Fprintf(env.Stderr, "wrote %d bytes to %s\n", backup.Len(), cli.Printable(b.File))
	return nil
}

type restoreCommand struct {
	File    string `arg:"" help:"A file that signald backup has made."`
	Replace bool   `env:"-" help:"Go on though the server has profiles. All that was stored since the backup is lost."`
}

func (r *restoreCommand) Run(ctx context.Context, env cli.Env, c *operatorCommands) error {
	_, err := cli.ReadFile(r.File, func(backup io.Reader) (struct{}, error) {
		return struct{}{}, c.client.Restore(ctx, io.NopCloser(backup), r.Replace)
	})
	if err == nil {
		fmt.Fprintln(env.Stderr, "restored")
	}
	return err
}
