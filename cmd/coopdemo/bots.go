package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"text/tabwriter"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/rtc"
	"github.com/coopkit/coopkit/internal/cli"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/internal/demo/bot"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal/server"
)

type botsCommand struct {
	Players int         `default:"4" placeholder:"N" help:"How many bots (default ${default}). The player's flags are the host's."`
	Steps   rules.Step  `default:"600" placeholder:"N" help:"Play exactly this many steps, 60 a second (default ${default}). 0 plays until the game is won or lost."`
	Mode    modeFlags   `embed:""`
	Player  playerFlags `embed:""`
}

// Validate finds wrong usage.
func (c *botsCommand) Validate() error {
	return errors.Join(checkPlayers(c.Players, 1), c.Player.check(), c.Mode.check())
}

// Run plays one run, and prints a summary.
func (c *botsCommand) Run(ctx context.Context, env cli.Env) error {
	return withServer(func(addr string) error { return c.play(ctx, env, addr) })
}

func (c *botsCommand) play(ctx context.Context, env cli.Env, server string) error {
	config := bot.Config{Players: c.Players, Settings: c.Mode.settings(c.Steps)}
	if err := c.Player.fill(&config, env, rtc.Options{Server: server, LoopbackOnly: true}); err != nil {
		return err
	}
	if !c.Player.JSON {
		config.Say = sayBriefly(env)
	}
	ends, err := bot.Party(ctx, config, config.Rooms)
	if err != nil || c.Player.JSON {
		return reported(err)
	}

	table := tabwriter.NewWriter(env.Stdout, 0, 0, 2, ' ', 0)
	for _, end := range ends {
		fmt.Fprintf(table, "  %s\t%v\n", cli.Printable(end.Name), end.Stats)
	}
	fmt.Fprintf(table, "%s after %d steps, and all agree on the final hash %s\n", ends[0].Outcome, ends[0].Step, ends[0].Hash)
	return table.Flush()
}

// sayBriefly shows the room once, as it was at the start, and leaves out the
// lines that the summary makes needless.
func sayBriefly(env cli.Env) func(bot.Line) {
	var room bot.Line
	reportShown := false
	return func(l bot.Line) {
		switch l.About.(type) {
		case coop.Lobby:
			room = l
		case coop.Started:
			say(env, false, room)
			fmt.Fprintln(env.Stdout, "playing...")
		case demo.Left, coop.Desynced, demo.RoundChanged:
			say(env, false, l)
		case coop.Failed:
			// All have the same report.
			if reportShown {
				l.Report = nil
			}
			reportShown = true
			say(env, false, l)
		}
	}
}

// withServer runs a signalling server on a free port of the loopback address while use
// does. It carries no links, since those would pass by the benchmark's bad network.
func withServer(use func(addr string) error) error {
	rooms, err := server.New(server.Options{NoRelay: true})
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	web := &http.Server{Handler: rooms, ReadHeaderTimeout: 10 * time.Second}
	served := make(chan error, 1)
	go func() { served <- web.Serve(listener) }()
	err = errors.Join(use(listener.Addr().String()), rooms.Shutdown(context.Background()), web.Close())
	if serveErr := <-served; !errors.Is(serveErr, http.ErrServerClosed) {
		return errors.Join(err, serveErr)
	}
	return err
}
