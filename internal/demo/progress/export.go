package progress

import (
	"context"
	"errors"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile"
)

// CheckExport reports what is wrong with a file, before a store is made or closed for it.
func CheckExport(export []byte) error {
	// Import checks all of the file before its first call of the store.
	if _, err := profile.Import(context.Background(), noStore{}, export, profile.ImportOptions{}); !errors.Is(err, errNoStore) {
		return err
	}
	return nil
}

var errNoStore = errors.New("there is no store")

// noStore gives no lease, so nothing else is asked of it.
type noStore struct{ profile.Store }

func (noStore) Acquire(context.Context, coop.PlayerKey, profile.WriterID, bool) (profile.Lease, error) {
	return profile.Lease{}, errNoStore
}

func (noStore) Release(context.Context, profile.Lease) error { return nil }
