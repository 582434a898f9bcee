//go:build js && wasm

package main

import (
	"context"
	"errors"
	"sync"
	"syscall/js"
	"time"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/indexeddb"
	"github.com/coopkit/coopkit/coop/profile/kv"
	"github.com/coopkit/coopkit/coop/profile/remote"
	"github.com/coopkit/coopkit/internal/demo/player"
	"github.com/coopkit/coopkit/internal/demo/progress"
)

const (
	databaseName = "coopdemo"
	storeTimeout = 10 * time.Second
	// serverTimeout outlasts remote.Open's own patience with a server that is away.
	serverTimeout = time.Minute
)

// profiles keeps a player's progress in the browser, and carries its commands to JavaScript.
// Each returns what went wrong or null, or if it waits for the browser calls back with that.
type profiles struct {
	player *player.Player
	// server is nil where the profile stays in the browser.
	server *remote.Options
	// busy is held by whatever waits.
	busy sync.Mutex
}

func (p *profiles) exports() map[string]any {
	own := p.player.Progress
	return map[string]any{
		"buy": query(func([]js.Value) any { return problemOf(own.Buy()) }),
		"block": withKey(func(key coop.PlayerKey, args []js.Value) error {
			return p.player.Block(key, args[1].String())
		}),
		"unblock":   withKey(func(key coop.PlayerKey, _ []js.Value) error { return own.Unblock(key) }),
		"befriend":  withKey(func(key coop.PlayerKey, args []js.Value) error { return own.Befriend(key, args[1].String()) }),
		"unfriend":  withKey(func(key coop.PlayerKey, _ []js.Value) error { return own.Unfriend(key) }),
		"invite":    withKey(func(key coop.PlayerKey, _ []js.Value) error { return own.Invite(key) }),
		"foundCrew": query(func(args []js.Value) any { return problemOf(own.FoundCrew(args[0].String())) }),
		"joinCrew":  query(func(args []js.Value) any { return problemOf(own.JoinCrew(args[0].String())) }),
		"leaveCrew": query(func(args []js.Value) any { return problemOf(own.LeaveCrew(args[0].String())) }),
		"refresh":   command(func([]js.Value) { own.Refresh() }),
		"describe": query(func(args []js.Value) any {
			summary, err := progress.Describe(fromBytes(args[0]))
			if err != nil {
				summary.Problem = err.Error()
			}
			return toJSON(summary)
		}),

		"reopen": p.waiting(func(ctx context.Context, _ []js.Value) ([]byte, error) { return nil, p.open(ctx) }),
		"export": p.waiting(p.export),
		"import": p.waiting(func(ctx context.Context, args []js.Value) ([]byte, error) {
			return nil, p.replace(ctx, fromBytes(args[0]))
		}),
	}
}

func withKey(act func(coop.PlayerKey, []js.Value) error) js.Func {
	return query(func(args []js.Value) any {
		key, err := coop.ParsePlayerKey(args[0].String())
		if err == nil {
			err = act(key, args)
		}
		return problemOf(err)
	})
}

// waiting runs work on a goroutine, since a call from the page must not wait. The first
// argument is the callback, which is given the problem and the bytes.
func (p *profiles) waiting(work func(context.Context, []js.Value) ([]byte, error)) js.Func {
	return command(func(args []js.Value) {
		if !p.busy.TryLock() {
			args[0].Invoke("the profile is busy")
			return
		}
		go func() {
			ctx, cancel := context.WithTimeout(context.Background(), p.timeout())
			defer cancel()
			data, err := work(ctx, args[1:])
			p.busy.Unlock()
			args[0].Invoke(problemOf(err), toBytes(data))
		}()
	})
}

// open gives the player its profile, or else the reason why nothing is kept.
func (p *profiles) open(ctx context.Context) error {
	own := p.player.Progress
	if own.Profile() != nil {
		return nil
	}
	var secret profile.Secret
	store, err := indexeddb.OpenStore(ctx, databaseName)
	if err == nil {
		// A second tab is still the same player: to those who block it, and to a seat that it takes over.
		secret, _ = store.SwapSecret(ctx, secret, secret) // Open fails likewise
		var open *profile.Profile
		if open, err = p.openOn(ctx, store); err == nil {
			own.Use(open)
			return nil
		}
	}
	own.GoWithout(secret, p.whyNotKept(err))
	return err
}

func (p *profiles) openOn(ctx context.Context, store *kv.Store) (*profile.Profile, error) {
	if p.server != nil {
		return remote.Open(ctx, store, *p.server, profile.Options{})
	}
	return profile.Open(ctx, store, profile.Options{CloseStore: true})
}

func (p *profiles) timeout() time.Duration {
	if p.server != nil {
		return serverTimeout
	}
	return storeTimeout
}

func (p *profiles) whyNotKept(err error) string {
	switch {
	case errors.Is(err, profile.ErrInUse) && p.server == nil:
		return "Your profile is open in another tab."
	case errors.Is(err, profile.ErrInUse):
		return "Your profile is open in another tab, or on another device."
	case errors.Is(err, indexeddb.ErrRefused):
		return "This browser does not let the page store anything."
	case errors.Is(err, profile.ErrNewer):
		return "Your profile is from a newer version of the game, and is left as it is."
	case errors.Is(err, profile.ErrDamaged):
		return "Your profile is damaged, and is left as it is. To start over or import one, clear this site’s data."
	case errors.Is(err, context.DeadlineExceeded):
		return "The browser’s storage did not answer."
	}
	return "Your profile did not open (" + err.Error() + ")."
}

func (p *profiles) export(ctx context.Context, _ []js.Value) ([]byte, error) {
	if open := p.player.Progress.Profile(); open != nil {
		return open.Export(ctx)
	}
	return nil, progress.ErrNotKept
}

// replace puts an export in the profile's place. If that fails the old one is opened again.
func (p *profiles) replace(ctx context.Context, export []byte) error {
	own := p.player.Progress
	if open := own.Profile(); open != nil {
		own.GoWithout(profile.Secret{}, "A profile is being imported.")
		_ = open.Close() // what it could not save was to be replaced
	}
	store, err := indexeddb.OpenStore(ctx, databaseName)
	if err == nil {
		_, err = profile.Import(ctx, store, export, profile.ImportOptions{Replace: true})
		err = errors.Join(err, store.Close())
	}
	_ = p.openInTime() // the summary tells of a failure
	return err
}

func (p *profiles) openInTime() error {
	ctx, cancel := context.WithTimeout(context.Background(), p.timeout())
	defer cancel()
	return p.open(ctx)
}

func problemOf(err error) any {
	if err != nil {
		return err.Error()
	}
	return nil
}
