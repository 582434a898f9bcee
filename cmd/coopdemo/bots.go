package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"text/tabwriter"
	"time"

	"github.com/coopkit/coopkit/coop/rtc"
	"github.com/coopkit/coopkit/internal/cli"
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
	return errors.Join(checkPlayers(c.Players), c.Player.check(), c.Mode.check())
}

// Run plays one run, and prints a summary.
func (c *botsCommand) Run(ctx context.Context, env cli.Env) (err error) {
	addr, stop, err := serveRooms()
	if err != nil {
		return err
	}
	defer func() {
		if stopErr := stop(); err == nil {
			err = stopErr
		}
	}()
	config, err := c.Player.config(env, rtc.Options{Server: addr, LoopbackOnly: true})
	if err != nil {
		return err
	}
	if config.Mode, config.Race, err = c.Mode.read(); err != nil {
		return err
	}
	config.Players, config.Steps, config.Map = c.Players, c.Steps, c.Mode.Map
	if !c.Player.JSON {
		config.Say = c.sayBriefly(env)
	}
	ends, err := bot.Party(ctx, config)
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
func (c *botsCommand) sayBriefly(env cli.Env) func(bot.Line) {
	var room bot.Lobby
	reportShown := false
	return func(l bot.Line) {
		switch l := l.(type) {
		case bot.Lobby:
			room = l
		case bot.Started:
			say(env, false, room)
			fmt.Fprintln(env.Stdout, "playing...")
		case bot.Left, bot.Desynced, bot.Round:
			say(env, false, l)
		case bot.Failed:
			// All have the same report.
			if reportShown {
				l.Desync = nil
			}
			reportShown = true
			say(env, false, l)
		}
	}
}

// serveRooms runs a signalling server on a free port of the loopback address. It
// carries no links, since those would pass by the benchmark's bad network.
func serveRooms() (addr string, stop func() error, err error) {
	rooms, err := server.New(server.Options{NoRelay: true})
	if err != nil {
		return "", nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	web := &http.Server{Handler: rooms, ReadHeaderTimeout: 10 * time.Second}
	served := make(chan error, 1)
	go func() { served <- web.Serve(listener) }()
	return listener.Addr().String(), func() error {
		err := errors.Join(rooms.Shutdown(context.Background()), web.Close())
		if serveErr := <-served; !errors.Is(serveErr, http.ErrServerClosed) {
			return serveErr
		}
		return err
	}, nil
}
