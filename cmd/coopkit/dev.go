package main

import (
	"context"
	"fmt"
	"net"
	"net/netip"

	"github.com/coopkit/coopkit/cmd/coopkit/internal/dev"
	"github.com/coopkit/coopkit/internal/cli"
	"github.com/coopkit/coopkit/rules"
)

type devCommand struct {
	Addr    string `default:"127.0.0.1:8080" placeholder:"HOST:PORT" help:"Where to listen, on loopback (default ${default}). Port 0 takes a free one."`
	Players int    `default:"2" placeholder:"N" help:"How many players begin (default ${default})."`
}

// Validate finds wrong usage.
func (c *devCommand) Validate() error {
	if c.Players < 1 || c.Players > rules.MaxSlots {
		return fmt.Errorf("--players must be from 1 to %d, not %d", rules.MaxSlots, c.Players)
	}
	host, port, err := net.SplitHostPort(c.Addr)
	if host == "" || host == "localhost" {
		host = "127.0.0.1"
	}
	if ip, _ := netip.ParseAddr(host); err != nil || !ip.IsLoopback() {
		return fmt.Errorf("--addr must be on loopback, such as 127.0.0.1:8080, since the workbench shows your code; not %q", c.Addr)
	}
	c.Addr = net.JoinHostPort(host, port)
	return nil
}

// Run serves until it is interrupted.
func (c *devCommand) Run(ctx context.Context, env cli.Env) error {
	if _, err := dev.Page("."); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", c.Addr)
	if err != nil {
		return fmt.Errorf("%w; give another --addr", err)
	}
	fmt.Fprintf(env.Stdout, "The workbench is at http://%s\n", listener.Addr())
	return dev.Serve(ctx, listener, dev.Options{Players: c.Players, Say: func(message string) { cli.Report(env, "coopkit", message) }})
}
