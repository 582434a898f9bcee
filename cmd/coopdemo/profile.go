package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/remote"
	"github.com/coopkit/coopkit/internal/cli"
	"github.com/coopkit/coopkit/internal/demo/bot"
	"github.com/coopkit/coopkit/internal/demo/progress"
)

// profileFile is what makes a folder a profile's.
const profileFile = "profile.db"

// serverTimeout is how long coopdemo profile waits for a server in all.
const serverTimeout = time.Minute

// serverIf returns nil for a profile that stays in its folder.
func serverIf(wanted bool, signal, signIn string) *remote.Options {
	if !wanted {
		return nil
	}
	return &remote.Options{Server: signal, SignIn: signInFrom(signIn)}
}

func withProfile(ctx context.Context, dir string, server *remote.Options, use func(*progress.Progress) error) error {
	store, err := openStore(dir)
	if err != nil {
		return advised(err)
	}
	var open *profile.Profile
	if server != nil {
		open, err = remote.Open(ctx, store, *server, profile.Options{})
	} else {
		open, err = profile.Open(ctx, store, profile.Options{CloseStore: true})
	}
	if err != nil {
		return advised(fmt.Errorf("%s: %w", dir, err))
	}
	own := progress.New(time.Now)
	own.Use(open)
	err = use(own)
	return cmp.Or(open.Close(), err)
}

// advised adds to an error of a profile's folder what can be done about it.
func advised(err error) error {
	for cause, advice := range map[error]string{
		profile.ErrInUse:    "Wait for that program to end, or name another folder.",
		profile.ErrDamaged:  "It is left as it is. Name another folder, and import an export there if you have one.",
		profile.ErrNewer:    "It is left as it is. Use a newer coopdemo, or name another folder.",
		profile.ErrOccupied: "Export that one first, and then give --replace. Or name another folder.",
	} {
		if errors.Is(err, cause) {
			return fmt.Errorf("%w\n%s", err, advice)
		}
	}
	return err
}

type profileCommand struct {
	Dir     string   `arg:"" help:"The profile's folder."`
	Create  bool     `help:"Make a new profile if the folder has none."`
	Import  string   `placeholder:"FILE" help:"Take the profile from an export, of this program or of the page."`
	Replace bool     `help:"Let --import replace a profile that is there, which is then lost."`
	Buy     bool     `help:"Buy the next level of vigor, which adds health in every run."`
	Block   []string `placeholder:"KEY" help:"Turn the player with that key away whenever this one hosts."`
	Unblock []string `placeholder:"KEY" help:"Lift a block."`
	Export  string   `placeholder:"FILE" help:"Write the profile to a new file. It holds the player's secret key."`

	ProfileServer bool      `help:"Use the profile that the signald keeps. One in the folder is merged into it."`
	Signal        string    `default:"ws://127.0.0.1:8080" placeholder:"ws://HOST:PORT" help:"The signald of --profile-server (default ${default})."`
	SignIn        string    `placeholder:"FILE" help:"Sign in to it with the token in this file."`
	Crew          crewFlags `embed:""`

	block, unblock []coop.PlayerKey
}

// Validate finds wrong usage.
func (c *profileCommand) Validate() (err error) {
	if c.Replace && c.Import == "" {
		return errors.New("--replace is for --import")
	}
	if _, err := remote.NewStore(profile.NewSecret(), *serverIf(true, c.Signal, c.SignIn)); err != nil {
		return err
	}
	if err := c.Crew.check(c.ProfileServer); err != nil {
		return err
	}
	if c.block, err = parseKeys("--block", c.Block); err == nil {
		c.unblock, err = parseKeys("--unblock", c.Unblock)
	}
	return err
}

func parseKeys(flag string, texts []string) (keys []coop.PlayerKey, err error) {
	for _, text := range texts {
		key, err := coop.ParsePlayerKey(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", flag, err)
		}
		keys = append(keys, key)
	}
	return keys, nil
}

// Run makes the changes in the order of their flags above, and prints the profile.
func (c *profileCommand) Run(ctx context.Context, env cli.Env) error {
	if c.Import != "" {
		if err := c.importFile(ctx); err != nil {
			return err
		}
	}
	if _, err := os.Stat(filepath.Join(c.Dir, profileFile)); errors.Is(err, fs.ErrNotExist) && !c.Create {
		return fmt.Errorf("%s holds no profile: play with --profile, or give --create or --import", c.Dir)
	}
	server := serverIf(c.ProfileServer, c.Signal, c.SignIn)
	if server != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, serverTimeout)
		defer cancel()
	}
	return withProfile(ctx, c.Dir, server, func(own *progress.Progress) error {
		stats := own.Profile().Stats()
		reached := stats.Warm && stats.HasSpool
		if server != nil && !reached {
			return fmt.Errorf("%s cannot give the profile just now; what %s holds is left as it is", c.Signal, c.Dir)
		}
		if err := c.change(own); err != nil {
			return err
		}
		if err := c.Crew.change(ctx, own); err != nil {
			return err
		}
		if err := own.Await(ctx); err != nil {
			return err
		}
		if c.Export != "" {
			if err := exportFile(ctx, own.Profile(), c.Export); err != nil {
				return err
			}
		}
		_, err := fmt.Fprintf(env.Stdout, "%s\n", bot.PlainJSON(own.Summary()))
		return err
	})
}

func (c *profileCommand) change(own *progress.Progress) error {
	if c.Buy {
		if err := own.Buy(); err != nil {
			return fmt.Errorf("buying vigor: %w", err)
		}
	}
	for _, key := range c.block {
		if err := own.Block(key, ""); err != nil {
			return fmt.Errorf("blocking %s: %w", key, err)
		}
	}
	for _, key := range c.unblock {
		if err := own.Unblock(key); err != nil {
			return fmt.Errorf("unblocking %s: %w", key, err)
		}
	}
	return nil
}

func (c *profileCommand) importFile(ctx context.Context) error {
	export, err := cli.ReadFile(c.Import, func(r io.Reader) ([]byte, error) {
		data, err := io.ReadAll(io.LimitReader(r, profile.MaxExport+1))
		if err == nil {
			_, err = profile.CheckExport(data) // before a folder is made for it
		}
		return data, err
	})
	if err != nil {
		return err
	}
	store, err := openStore(c.Dir)
	if err != nil {
		return advised(err)
	}
	_, err = profile.Import(ctx, store, export, profile.ImportOptions{Replace: c.Replace})
	return errors.Join(advised(err), store.Close())
}

// exportFile replaces no file, since that could be the only copy of another profile.
func exportFile(ctx context.Context, open *profile.Profile, path string) error {
	export, err := open.Export(ctx)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return fmt.Errorf("exporting: %w", err)
	}
	_, err = file.Write(export)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(fmt.Errorf("exporting: %w", err), os.Remove(path))
	}
	return nil
}
