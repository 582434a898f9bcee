package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"strconv"

	"github.com/coopkit/coopkit/coop/profile/service"
	"github.com/coopkit/coopkit/internal/cli"
	"github.com/coopkit/coopkit/internal/demo/site"
	"github.com/coopkit/coopkit/web/serve"
)

type serveCommand struct {
	Addr string `default:"127.0.0.1:8080" placeholder:"HOST:PORT" help:"Where to serve (default ${default}). :8080 lets in friends on your network, and port 0 takes a free one."`
	JSON bool   `help:"Print the addresses as one line of JSON."`

	Profiles string `placeholder:"DIR" help:"Keep players' profiles and crews there, in place of in each browser."`
}

// Validate finds wrong usage.
func (c *serveCommand) Validate() error {
	_, port, _ := net.SplitHostPort(c.Addr)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return fmt.Errorf("--addr must be HOST:PORT, such as 127.0.0.1:8080 or :8080, not %q", c.Addr)
	}
	return nil
}

// Run serves the browser game until ctx ends.
func (c *serveCommand) Run(ctx context.Context, env cli.Env) error {
	server, err := serve.Listen(c.Addr)
	if err != nil {
		return fmt.Errorf("%w\nChoose another address with --addr; port 0 takes a free one", err)
	}
	defer server.Close()
	if c.Profiles != "" {
		kept, err := keepProfiles(ctx, c.Profiles, server)
		if err != nil {
			return fmt.Errorf("--profiles: %w", err)
		}
		defer kept.Close() //nolint:errcheck // every write that was acknowledged is durable already
	}
	game, err := site.Game(ctx, func(message string) { fmt.Fprintf(env.Stderr, "%s: %s\n", name, message) })
	if err != nil {
		return err
	}
	if err := c.announce(env, server); err != nil {
		return err
	}
	return server.Serve(ctx, site.Page(), game)
}

func keepProfiles(ctx context.Context, dir string, server *serve.Server) (*service.Service, error) {
	db, err := openDB(dir)
	if err != nil {
		return nil, err
	}
	kept, err := service.New(db, service.Options{Screen: server.Screen})
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	if _, err := kept.Usage(ctx); err != nil {
		return nil, errors.Join(err, kept.Close())
	}
	server.Profiles = kept
	return kept, nil
}

func (c *serveCommand) announce(env cli.Env, server *serve.Server) error {
	if c.JSON {
		return json.NewEncoder(env.Stdout).Encode(struct {
			Event string   `json:"event"`
			URL   string   `json:"url"`
			LAN   []string `json:"lan"`
		}{"serving", server.URL(), server.LAN()})
	}
	fmt.Fprintln(env.Stdout, "Open", server.URL(), "to play. Ctrl+C stops the server.")
	if server.LoopbackOnly() {
		fmt.Fprintf(env.Stdout, "Only this machine can reach it. To let in friends on your network, add --addr :%d\n", server.Port())
	}
	for _, url := range server.LAN() {
		if url != server.URL() {
			fmt.Fprintln(env.Stdout, "Friends on your network can open", url)
		}
	}
	return nil
}
