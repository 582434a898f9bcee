package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/coopkit/coopkit/content/load"
	"github.com/coopkit/coopkit/coop/rtc"
	"github.com/coopkit/coopkit/internal/cli"
	"github.com/coopkit/coopkit/internal/demo"
	"github.com/coopkit/coopkit/internal/demo/bot"
	"github.com/coopkit/coopkit/internal/demo/maps"
	"github.com/coopkit/coopkit/internal/demo/progress"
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

func checkLength(flag, text string, limit int) error {
	if len(text) > limit {
		return fmt.Errorf("%s must be at most %d bytes, not %d", flag, limit, len(text))
	}
	return nil
}

// fill adds the flags to what a command has put in a bot's config.
func (f playerFlags) fill(c *bot.Config, env cli.Env, network rtc.Options) (err error) {
	c.Source = f.Source.source()
	if f.Verbose {
		logger := slog.New(slog.NewTextHandler(env.Stderr, &slog.HandlerOptions{Level: slog.LevelDebug}))
		network.Logger, c.Source.Log = logger, func(line string) { logger.Info(line) }
	}
	c.Name, c.Pick = f.Name, f.Pick
	c.Game, c.DesyncAt = demo.Rules{Classic: f.Classic, Healing: f.Heal}, f.DesyncAt
	c.Record, c.Report = f.Record, f.Report
	c.Say = func(l bot.Line) { say(env, f.JSON, l) }
	c.Rooms, err = rtc.New(network)
	return err
}

// peerFlags are those of a command whose one bot plays with other processes.
type peerFlags struct {
	Profile       string      `placeholder:"DIR" help:"Keep this player's key and progress in that folder, which is made if need be."`
	ProfileServer bool        `help:"Keep the progress on the signald, which needs --profiles. The folder then holds only the key and what is unsent."`
	Signal        string      `default:"ws://127.0.0.1:8080" placeholder:"ws://HOST:PORT" help:"The signald to use (default ${default})."`
	SignIn        string      `placeholder:"FILE" help:"Sign in with the token in this file, which is read again for each connection and renewal."`
	STUN          []string    `placeholder:"stun:HOST:PORT" help:"A STUN server, for players behind different routers."`
	LoopbackOnly  bool        `help:"Link only to players on this machine."`
	RelayedOnly   bool        `help:"Hide this machine's addresses from other players, by linking only through signald."`
	Say           string      `placeholder:"TEXT" help:"Say this once in the lobby, when another player is linked, and once in the run."`
	LocalPlayers  int         `default:"1" placeholder:"N" help:"How many bots play on this one seat (default ${default})."`
	Player        playerFlags `embed:""`
}

func (f peerFlags) network() rtc.Options {
	options := rtc.Options{Server: f.Signal, LoopbackOnly: f.LoopbackOnly, RelayedOnly: f.RelayedOnly, SignIn: signInFrom(f.SignIn)}
	if len(f.STUN) > 0 {
		options.ICEServers = []rtc.ICEServer{{URLs: f.STUN}}
	}
	return options
}

// signInFrom returns nil for no file.
func signInFrom(file string) func(context.Context) (string, error) {
	if file == "" {
		return nil
	}
	return func(context.Context) (string, error) { return cli.ReadFile(file, readCredential) }
}

func readCredential(r io.Reader) (string, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), 2*signal.MaxCredential))
	return strings.TrimSpace(string(text)), err
}

func (f peerFlags) check() error {
	_, err := rtc.New(f.network())
	if f.LocalPlayers < 1 || f.LocalPlayers > rules.MaxLocalPlayers {
		err = fmt.Errorf("--local-players must be from 1 to %d, not %d", rules.MaxLocalPlayers, f.LocalPlayers)
	}
	if f.ProfileServer && f.Profile == "" {
		err = errors.New("--profile-server needs --profile DIR, for the player's key")
	}
	if !utf8.ValidString(f.Say) {
		err = errors.New("--say must be UTF-8 text")
	}
	return errors.Join(f.Player.check(), checkLength("--say", f.Say, demo.MaxChat), err)
}

// play has a bot play one run, with the profile if there is one.
func (f peerFlags) play(ctx context.Context, env cli.Env, config bot.Config) error {
	if err := f.Player.fill(&config, env, f.network()); err != nil {
		return err
	}
	config.Words, config.Couch = f.Say, f.LocalPlayers-1
	if f.Profile == "" {
		return reported(bot.Play(ctx, config))
	}
	return withProfile(ctx, f.Profile, serverIf(f.ProfileServer, f.Signal, f.SignIn), func(own *progress.Progress) error {
		config.Progress = own
		return reported(bot.Play(ctx, config))
	})
}

func checkPlayers(n, least int) error {
	if n < least || n > rules.MaxSlots {
		return fmt.Errorf("--players must be from %d to %d, not %d", least, rules.MaxSlots, n)
	}
	return nil
}

// modeFlags are a host's choice of how the run is played.
type modeFlags struct {
	Mode    string `default:"survival" enum:"survival,timed" placeholder:"MODE" help:"survival, or timed for a race in several rounds (default ${default})."`
	Map     string `placeholder:"MAP" help:"ruins, keep, or a folder in the maps of --content. Without it the arena is open."`
	Rounds  uint8  `placeholder:"N" help:"The rounds of a timed run, unless --steps fixes its length (default 3)."`
	Seconds uint16 `placeholder:"N" help:"The longest that a timed round lasts (default 60)."`
	Goal    uint16 `placeholder:"N" help:"The enemies to slay in a timed round (default 40)."`
}

func (f modeFlags) settings(steps rules.Step) demo.Settings {
	mode := demo.Survival
	if f.Mode == "timed" {
		mode = demo.Timed
	}
	return demo.NewSettings(steps, mode, demo.Race{Rounds: f.Rounds, Seconds: f.Seconds, Goal: f.Goal}, f.Map)
}

func (f modeFlags) check() error { return f.settings(0).Check() }

// sourceFlags say where the content comes from.
type sourceFlags struct {
	Content string   `type:"existingdir" placeholder:"DIR" help:"Use this content instead of the built-in."`
	Mod     []string `sep:"none" placeholder:"DIR|ZIP" help:"Lay this folder or zip file over the content and the map. Give it to every player; repeat it for more."`
	Cache   string   `placeholder:"DIR" help:"Keep baked maps there, instead of in the user's cache folder."`
}

func (f sourceFlags) source() maps.Source {
	var source maps.Source
	if f.Content != "" {
		source.Content = os.DirFS(f.Content)
	}
	for _, mod := range f.Mod {
		source.Mods = append(source.Mods, load.Path(mod))
	}
	if f.Cache != "" {
		source.Cache = load.DiskCache(f.Cache, 0)
	} else if folder, err := os.UserCacheDir(); err == nil {
		source.Cache = load.DiskCache(filepath.Join(folder, name), 0)
	}
	return source
}
