// Signald is coopkit's signalling server. It holds rooms and helps their
// members link to each other. docs/signalling.md is its manual.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/coopkit/coopkit/internal/cli"
	"github.com/coopkit/coopkit/signal"
	"github.com/coopkit/coopkit/signal/server"
)

const (
	name        = "signald"
	description = "The signalling server: it holds rooms and helps their members link to each other."

	httpTimeout     = 10 * time.Second
	shutdownTimeout = 5 * time.Second
)

func main() {
	cli.Main(name, description, &command{})
}

type command struct {
	Addr      string     `env:"SIGNALD_ADDR" default:"127.0.0.1:8080" placeholder:"HOST:PORT" help:"Where to serve HTTP and WebSocket (default ${default}). Port 0 takes a free one."`
	RoomSize  int        `env:"SIGNALD_ROOM_SIZE" default:"16" placeholder:"N" help:"Members a room, whatever the game's own limit (default and most ${default})."`
	LogLevel  slog.Level `env:"SIGNALD_LOG_LEVEL" default:"info" placeholder:"LEVEL" help:"The least level to log: debug, info, warn or error (default ${default})."`
	LogFormat string     `env:"SIGNALD_LOG_FORMAT" default:"text" enum:"text,json" placeholder:"FORMAT" help:"How to write logs: text or json (default ${default})."`

	Signing secretFlags `embed:""`
	secret  []byte      // read once, since its file may be a pipe
}

// Validate finds wrong usage.
func (c *command) Validate() error {
	if _, _, err := net.SplitHostPort(c.Addr); err != nil {
		return fmt.Errorf("--addr must be HOST:PORT, such as 127.0.0.1:8080 or :8080, not %q", c.Addr)
	}
	if c.RoomSize < 1 || c.RoomSize > signal.MaxMembers {
		return fmt.Errorf("--room-size must be from 1 to %d, not %d", signal.MaxMembers, c.RoomSize)
	}
	var err error
	c.secret, err = c.Signing.read()
	return err
}

// Run serves until ctx ends.
func (c *command) Run(ctx context.Context, env cli.Env) error {
	logger := c.logger(env.Stderr)
	rooms, err := server.New(server.Options{RoomSize: c.RoomSize, Logger: logger, Secret: c.secret})
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", c.Addr)
	if err != nil {
		return err
	}
	web := &http.Server{
		Handler:        rooms,
		ReadTimeout:    httpTimeout,
		WriteTimeout:   httpTimeout,
		MaxHeaderBytes: 16 << 10,
		ErrorLog:       slog.NewLogLogger(logger.Handler(), slog.LevelWarn),
	}
	logger.Info("listening", "addr", listener.Addr().String())

	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	select {
	case err = <-failed:
	case <-ctx.Done():
	}

	logger.Info("shutting down")
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	// The rooms go first, so that /readyz can say so meanwhile. What is then
	// left to the HTTP server is not worth waiting for.
	return errors.Join(err, rooms.Shutdown(grace), web.Close())
}

func (c *command) logger(w io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: c.LogLevel}
	if c.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}
