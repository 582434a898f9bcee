package profile

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/coopkit/coopkit/coop"
)

// ImportOptions say what an import may do.
type ImportOptions struct {
	// Replace lets the export take the place of what the store has of the same player, and
	// of the secret that a [Keeper] keeps. Export that profile first: it is lost.
	Replace bool
	// KeepOwner leaves a Keeper's secret alone, as a server does that keeps many profiles.
	KeepOwner bool
}

// CheckExport returns whose profile a file holds, or the [ErrDamaged] or [ErrNewer] that
// [Import] would. Call it before an open profile is closed to make way.
func CheckExport(export []byte) (coop.PlayerKey, error) {
	d, err := DescribeExport(export)
	return d.Key, err
}

// ExportedSecret returns the secret in an export, for a store that must prove the player's key.
func ExportedSecret(export []byte) (Secret, error) {
	secret, _, err := decodeExport(export)
	if err != nil {
		return Secret{}, fmt.Errorf("reading the export: %w", err)
	}
	return secret, nil
}

// Description is what an export holds, to show before it replaces a profile.
type Description struct {
	Key              coop.PlayerKey
	Experience, Runs int64
	Balances         map[Item]int64
}

// DescribeExport is [CheckExport] with more of what the file holds.
func DescribeExport(export []byte) (Description, error) {
	secret, s, err := decodeExport(export)
	if err != nil {
		return Description{}, fmt.Errorf("reading the export: %w", err)
	}
	v, _ := newView(&s) // the decoding has made one too
	for _, row := range s.Journal {
		v.post(row, row.Key.Digest())
	}
	progression := func(name string) int64 { return number(v.entries[place{progressionSection, name}]) }
	return Description{secret.Key(), progression("experience"), progression("runs"), v.balances}, nil
}

// Import puts an export in a store, and returns its player's secret. A [Keeper] keeps the
// secret, so that [Open] opens that profile. No profile that it touches may be open. If it
// would overwrite anything the error is [ErrOccupied]. One that failed can be tried again.
//
// It checks all of the file before it touches the store.
func Import(ctx context.Context, store Store, export []byte, options ImportOptions) (Secret, error) {
	secret, s, err := decodeExport(export)
	if err == nil {
		err = importInto(ctx, store, secret, options, func(lease Lease) error {
			return restore(ctx, store, lease, secret, export, restoring(&s), options.Replace)
		})
	}
	if err != nil {
		return Secret{}, fmt.Errorf("importing the profile: %w", err)
	}
	return secret, nil
}

// importInto restores the profile before it keeps the secret, so that a crash between the
// two leaves the store's owner as it was.
func importInto(ctx context.Context, store Store, secret Secret, options ImportOptions, restore func(Lease) error) error {
	keeper, keeps := store.(Keeper)
	if !keeps || options.KeepOwner {
		return leased(ctx, store, secret, restore)
	}
	owner, err := keeper.SwapSecret(ctx, Secret{}, Secret{})
	if err != nil {
		return err
	}
	adopt := func(Lease) error {
		if err := leased(ctx, store, secret, restore); err != nil {
			return err
		}
		kept, err := keeper.SwapSecret(ctx, owner, secret)
		if err == nil && kept != secret {
			return ErrInUse
		}
		return err
	}
	switch {
	case owner == Secret{} || owner == secret:
		return adopt(Lease{})
	case options.Replace:
		return leased(ctx, store, owner, adopt)
	}
	return fmt.Errorf("%w, of the player %s", ErrOccupied, owner.Key())
}

func leased(ctx context.Context, store Store, secret Secret, use func(Lease) error) error {
	player, writer := secret.Key(), newWriter()
	lease, err := store.Acquire(ctx, player, writer, false)
	if err == nil {
		err = use(lease)
	}
	if failed := release(ctx, store, player, writer); err == nil {
		return failed
	}
	return err
}

func restore(ctx context.Context, store Store, lease Lease, secret Secret, export []byte, writes []Write, replace bool) error {
	there, err := store.Load(ctx, lease, true)
	switch {
	case err != nil || bytes.Equal(encodeExport(secret, &there), export):
		return err
	case !replace && len(there.Entries)+len(there.Digests) > 0:
		return fmt.Errorf("%w, of the same player, and it differs", ErrOccupied)
	}
	verdicts, err := store.Apply(ctx, lease, writes)
	if i := slices.IndexFunc(verdicts, Verdict.refuses); err == nil && i >= 0 {
		return verdicts[i]
	}
	return err
}
