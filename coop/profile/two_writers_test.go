package profile_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/testing/profiletest"
)

// meanwhile has another writer take the profile over, post a row and close.
func (w world) meanwhile(changes ...profile.Change) {
	w.Helper()
	other := w.openOn(w.store(), profile.Options{Secret: ann, TakeOver: true})
	other.post("meanwhile", changes...)
	other.close()
}

func TestCountAndBestInOneCheckpointKeepAnotherWritersCount(t *testing.T) {
	for want, changes := range map[int64][]profile.Change{
		101: {profile.Count("n", 1), profile.Best("n", 2)},
		103: {profile.Best("n", 2), profile.Count("n", 3)},
		501: {profile.Count("n", 1), profile.Best("n", 500), profile.Count("n", 1)},
	} {
		simulate(t, func(w world) {
			p := w.open(ann)
			p.save(changes...)
			w.meanwhile(profile.Count("n", 100))
			p.close()
			assert.Equal(w, want, w.open(ann).Counter("n"))
		})
	}
}

func TestACheckpointDoesWhatItsChangesWouldOneByOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			db := &profiletest.DB{}
			store := profiletest.NewStoreOn(db)
			store.SetFaults(stalled)
			p, err := profile.Open(t.Context(), store, profile.Options{Secret: ann, Background: true, Outbox: 1})
			require.NoError(t, err)
			defer func() { _ = p.Close() }()

			want := rapid.Int64Range(-50, 50).Draw(t, "stored")
			other, err := profile.Open(t.Context(), profiletest.NewStoreOn(db), profile.Options{Secret: ann})
			require.NoError(t, err)
			require.NoError(t, other.Save(profile.Count("n", want)))
			require.NoError(t, other.Close())

			for _, n := range rapid.SliceOf(rapid.Int64Range(-50, 50)).Draw(t, "numbers") {
				if rapid.Bool().Draw(t, "best") {
					require.NoError(t, p.Save(profile.Best("n", n)))
					want = max(want, n)
				} else {
					require.NoError(t, p.Save(profile.Count("n", n)))
					want += n
				}
			}
			store.SetFaults(nil)
			require.NoError(t, p.Flush(t.Context()))
			require.NoError(t, p.Warm(t.Context()))
			require.Equal(t, want, p.Counter("n"))
		})
	})
}
