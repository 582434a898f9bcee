package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/coopkit/coopkit/cmd/coopkit/internal/dev"
	"github.com/coopkit/coopkit/internal/cli"
	"github.com/coopkit/coopkit/internal/servername"
	"github.com/coopkit/coopkit/internal/socket"
	"github.com/coopkit/coopkit/web/serve"
)

// listName is the file in which a build lists its own, so that the next replaces only those.
const listName = "coopkit-files.json"

type buildCommand struct {
	Server string `placeholder:"URL" help:"The signald that players meet at, such as wss://game.example. Without one the game is played alone."`
	Out    string `default:"dist" placeholder:"DIR" help:"Where to write the site (default ${default})."`

	server *url.URL
}

// Validate finds wrong usage.
func (c *buildCommand) Validate() (err error) {
	if c.Server == "" {
		return nil
	}
	if c.server, err = socket.ParseURL(c.Server); err != nil {
		return fmt.Errorf("--server %q: %w; write it as wss://game.example", c.Server, err)
	}
	return nil
}

// Run touches the folder only once the game has been built.
func (c *buildCommand) Run(ctx context.Context, env cli.Env) error {
	say := func(message string) { fmt.Fprintln(env.Stderr, "coopkit:", cli.Printable(message)) }
	page, err := dev.Page(".")
	if err != nil {
		return err
	}
	former, err := c.formerFiles()
	if err != nil {
		return err
	}
	game, err := serve.Builder{Dir: ".", Package: ".", Say: say}.Build(ctx)
	if err != nil {
		return err
	}
	var server string
	if c.server != nil {
		server = c.server.String()
	}
	files, err := serve.Static(page, game, server)
	if err != nil {
		return err
	}
	if err := c.write(files, former); err != nil {
		return err
	}
	switch {
	case c.server == nil:
		say("with no --server, it is played alone")
	case c.server.Scheme == "ws" && !servername.OfURL(c.server).IsLocal():
		say("a page that comes by HTTPS cannot reach ws://, so give it a wss:// server")
	}
	fmt.Fprintln(env.Stdout, cli.Printable(filepath.Join(c.Out, "index.html")))
	return nil
}

// formerFiles returns those of the last build in the folder. It refuses a folder that has files and is no build's.
func (c *buildCommand) formerFiles() (names []string, err error) {
	out, err := filepath.Abs(c.Out)
	if err != nil {
		return nil, err
	}
	page, _ := filepath.Abs(dev.PageFolder) // it fails as the last would have
	if within, err := filepath.Rel(page, out); err == nil && filepath.IsLocal(within) {
		return nil, fmt.Errorf("--out %s is in the page's own folder", c.Out)
	}
	entries, err := os.ReadDir(c.Out)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0 {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	list, err := os.ReadFile(filepath.Join(c.Out, listName))
	if err != nil || json.Unmarshal(list, &names) != nil || slices.ContainsFunc(names, func(name string) bool { return !filepath.IsLocal(name) }) {
		return nil, fmt.Errorf("%s is not empty, and is no earlier build: it has %s. Name another --out", c.Out, entries[0].Name())
	}
	return names, nil
}

// write leaves alone whatever the developer has put beside the last build.
func (c *buildCommand) write(files serve.Files, former []string) error {
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(c.Out, name)); err == nil && !slices.Contains(former, name) {
			return fmt.Errorf("%s is not from the last build, and this one has a file of that name", filepath.Join(c.Out, name))
		}
	}
	// The list goes first and has both builds' files, so that a build that is cut short can be made again.
	err := c.writeList(slices.Concat(former, names))
	if err == nil {
		err = writeFiles(c.Out, files)
	}
	if err != nil {
		return err
	}
	for _, name := range former {
		if _, kept := files[name]; kept {
			continue
		}
		if err := os.Remove(filepath.Join(c.Out, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return c.writeList(names)
}

func (c *buildCommand) writeList(names []string) error {
	list, err := json.Marshal(names)
	if err != nil {
		return err
	}
	return writeFiles(c.Out, serve.Files{listName: list})
}
