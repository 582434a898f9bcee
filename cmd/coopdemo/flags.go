package main

import (
	"errors"
	"fmt"
	"log/slog"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/rtc"
	"github.com/coopkit/coopkit/internal/cli"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/internal/demo/bot"
	"github.com/coopkit/coopkit/rules"
	"github.com/coopkit/coopkit/signal"
)

// playerFlags are those of every command that plays.
type playerFlags struct {
	JSON     bool        `help:"Print one JSON object a line."`
	Name     string      `placeholder:"NAME" help:"The player's name."`
	Pick     string      `placeholder:"HERO" help:"The player's hero. Without it the bot picks."`
	Source   sourceFlags `embed:""`
	Classic  bool        `help:"Play classic lockstep in place of the resilient preset. Give it to every player."`
	Heal     bool        `help:"Heal a desync and play on. Give it to every player."`
	Record   string      `placeholder:"FILE" help:"Write a replay there."`
	Report   string      `placeholder:"FILE" help:"After a desync, write its report and the steps that led to it there."`
	DesyncAt *rules.Step `placeholder:"STEP" help:"Flip one bit of this player's state at that step, to show a desync report."`
	Verbose  bool        `help:"Log what the network and each load do."`
}

// check refuses a name that the room would cut.
func (f playerFlags) check() error { return checkLength("--name", f.Name, signal.MaxName) }

func checkPassword(password string) error {
	return checkLength("--password", password, signal.MaxPassword)
}

func checkLength(flag, text string, limit int) error {
	if len(text) > limit {
		return fmt.Errorf("%s must be at most %d bytes, not %d", flag, limit, len(text))
	}
	return nil
}

func (f playerFlags) config(env cli.Env, network rtc.Options) (bot.Config, error) {
	source := f.Source.source()
	if f.Verbose {
		logger := slog.New(slog.NewTextHandler(env.Stderr, &slog.HandlerOptions{Level: slog.LevelDebug}))
		network.Logger, source.Log = logger, func(line string) { logger.Info(line) }
	}
	rooms, err := rtc.New(network)
	return bot.Config{
		Rooms: rooms, Source: source, Name: f.Name, Pick: f.Pick,
		Game: demo.Rules{Classic: f.Classic, Healing: f.Heal}, DesyncAt: f.DesyncAt, Record: f.Record, Report: f.Report,
		Say: func(l bot.Line) { say(env, f.JSON, l) },
	}, err
}

func say(env cli.Env, asJSON bool, l bot.Line) {
	failure, failed := l.(bot.Failed)
	out := env.Stdout
	switch {
	case asJSON:
		fmt.Fprintf(out, "%s\n", bot.JSON(l))
	case failed:
		out = env.Stderr
		fmt.Fprintf(out, "%s: %s\n", name, cli.Printable(l.String()))
	default:
		fmt.Fprintln(out, cli.Printable(l.String()))
	}
	if report := bot.ReportOf(l); report != nil && !asJSON {
		fmt.Fprintln(out, report)
	}
	if failed && failure.Reason == coop.ReasonBug {
		fmt.Fprintln(env.Stderr, failure.Err)
	}
}

// reported keeps a failure that a line has told from being told twice.
func reported(err error) error {
	if errors.Is(err, bot.ErrFailed) {
		return cli.ErrReported
	}
	return err
}

// networkFlags say how to reach other processes.
type networkFlags struct {
	Signal       string   `default:"ws://127.0.0.1:8080" placeholder:"ws://HOST:PORT" help:"The signald to use (default ${default})."`
	STUN         []string `placeholder:"stun:HOST:PORT" help:"A STUN server, for players behind different routers."`
	LoopbackOnly bool     `help:"Link only to players on this machine."`
	RelayedOnly  bool     `help:"Hide this machine's addresses from other players, by linking only through signald."`
}

func (f networkFlags) options() rtc.Options {
	options := rtc.Options{Server: f.Signal, LoopbackOnly: f.LoopbackOnly, RelayedOnly: f.RelayedOnly}
	if len(f.STUN) > 0 {
		options.ICEServers = []rtc.ICEServer{{URLs: f.STUN}}
	}
	return options
}

func (f networkFlags) check() error {
	_, err := rtc.New(f.options())
	return err
}

func checkPlayers(n int) error {
	if n < 1 || n > rules.MaxSlots {
		return fmt.Errorf("--players must be from 1 to %d, not %d", rules.MaxSlots, n)
	}
	return nil
}
