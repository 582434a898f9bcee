package indexeddb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/kv"
)

// Errors of the browser's own, beside those of a [profile.Store].
var (
	ErrRefused = errors.New("the browser does not let this page store data")
	ErrQuota   = errors.New("the browser has no more room for this site's data")
)

// namePrefix keeps a profile apart from the other databases of its origin.
const namePrefix = "coopkit/"

// defaultCheckpoint is short because a page cannot wait for a flush as it closes.
const defaultCheckpoint = 250 * time.Millisecond

// Open opens the profile that the page's origin keeps under a name, such as the game's. While
// another tab has it open the error is [profile.ErrInUse]. ctx bounds the opening alone.
// The default of [profile.Options.Checkpoint] is 250 ms here.
func Open(ctx context.Context, name string, options profile.Options) (*profile.Profile, error) {
	store, err := OpenStore(ctx, name)
	if err != nil {
		return nil, err
	}
	options.CloseStore = true
	options.Checkpoint = cmp.Or(options.Checkpoint, defaultCheckpoint)
	return profile.Open(ctx, store, options)
}

// OpenStore opens a database as a store of any number of profiles, for [profile.Import]. Any
// number of tabs can. One that is damaged or newer is left as it is.
//
// It asks the browser to keep the site's data for good, which Firefox puts to the player.
func OpenStore(ctx context.Context, name string) (*kv.Store, error) {
	d, err := openDB(ctx, namePrefix+name)
	if err != nil {
		return nil, fmt.Errorf("opening the profile %q: %w", name, err)
	}
	store := kv.New(d)
	if _, err := store.SwapSecret(ctx, profile.Secret{}, profile.Secret{}); err != nil {
		return nil, errors.Join(fmt.Errorf("opening the profile %q: %w", name, err), store.Close())
	}
	askToPersist()
	return store, nil
}

// OpenDB opens a database of plain rows under its full name, as package saves does for a shelf.
func OpenDB(ctx context.Context, name string) (kv.DB, error) {
	d, err := openDB(ctx, name)
	if err != nil {
		return nil, err
	}
	askToPersist()
	return d, nil
}
