package kv_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/kv"
	"github.com/coopkit/coopkit/internal/golden"
	"github.com/coopkit/coopkit/testing/profiletest"
)

var roomy = kv.Quota{Profile: 1 << 20, Total: 1 << 24}

// tenant writes one player's profile.
type tenant struct {
	t     *testing.T
	store *kv.Store
	lease profile.Lease
	last  profile.Ticket
}

func moveIn(t *testing.T, store *kv.Store, player byte) *tenant {
	lease, err := store.Acquire(t.Context(), coop.PlayerKey{player}, profile.WriterID{1}, false)
	require.NoError(t, err)
	return &tenant{t: t, store: store, lease: lease}
}

func (w *tenant) try(writes ...profile.Write) ([]profile.Verdict, error) {
	for i := range writes {
		w.last++
		writes[i].Ticket = w.last
	}
	return w.store.Apply(w.t.Context(), w.lease, writes)
}

func (w *tenant) apply(writes ...profile.Write) []profile.Verdict {
	verdicts, err := w.try(writes...)
	require.NoError(w.t, err)
	return verdicts
}

func (w *tenant) load() profile.Snapshot {
	s, err := w.store.Load(w.t.Context(), profile.Lease{Player: w.lease.Player}, true)
	require.NoError(w.t, err)
	return s
}

func blob(name string, size int) profile.Write {
	return profile.Write{Edits: []profile.Edit{{Section: "s", Name: name, Op: profile.OpPut, Value: make([]byte, size)}}}
}

func earn(key string) profile.Write {
	return profile.Write{Row: profile.Row{Key: profile.RowKey(key), Moves: []profile.Move{{Item: "coins", Amount: 1}}}}
}

func TestAWritePastTheQuotaIsRefusedWhole(t *testing.T) {
	db := &profiletest.DB{}
	store := kv.NewWithQuota(db, kv.Quota{Profile: 2000, Total: 1 << 20})
	w := moveIn(t, store, 1)
	paid := blob("b", 1000)
	paid.Row = earn("paid").Row
	assert.Equal(t, []profile.Verdict{profile.Applied, profile.OverLimit, profile.Applied}, w.apply(blob("a", 1000), paid, earn("small")))
	assert.Equal(t, []profile.Row{earn("small").Row}, w.load().Journal)
	assert.Len(t, w.load().Entries, 1)
	assert.Equal(t, []profile.Verdict{profile.Applied, profile.Applied}, w.apply(blob("a", 0), paid), "a deletion makes room")
	assert.Equal(t, []profile.Verdict{profile.Applied}, moveIn(t, store, 2).apply(blob("a", 1000)), "each has its own")

	before := w.load()
	_, err := w.try(profile.Write{Wipe: true}, earn("first"), blob("huge", 3000))
	assert.ErrorIs(t, err, profile.ErrFull)
	assert.Equal(t, before, w.load(), "an import is not cut short")

	var counted int64
	for key, value := range db.Rows() {
		isSize := len(key) == 34 && key[33] == 's'
		if key[0] == 'p' && !isSize {
			counted += int64(len(key) + len(value) - 4)
		}
	}
	usage, err := store.Usage(t.Context())
	require.NoError(t, err)
	assert.Equal(t, counted, usage)
}

func TestAFullStoreKeepsItsLastTenthForThoseWhoAreThere(t *testing.T) {
	store := kv.NewWithQuota(&profiletest.DB{}, kv.Quota{Profile: 20_000, Total: 10_000})
	w := moveIn(t, store, 1)
	w.apply(blob("a", 8900))
	_, err := store.Acquire(t.Context(), coop.PlayerKey{2}, profile.WriterID{1}, false)
	assert.ErrorIs(t, err, kv.ErrNoRoom)
	w.apply(blob("b", 500))
	_, err = w.try(blob("c", 1000))
	assert.ErrorIs(t, err, kv.ErrNoRoom)
	w.apply(blob("a", 0))
	moveIn(t, store, 2)
}

func TestASmallQuotaCanRefuseAWholeBatch(t *testing.T) {
	w := moveIn(t, kv.NewWithQuota(&profiletest.DB{}, kv.Quota{Profile: 8 << 10, Total: 1 << 20}), 1)
	w.apply(blob("a", 7900))
	verdicts := w.apply(slices.Repeat([]profile.Write{blob("b", 1000)}, 256)...)
	assert.Equal(t, slices.Repeat([]profile.Verdict{profile.OverLimit}, 256), verdicts)
}

func TestASmallBatchCannotAskForEndlessWork(t *testing.T) {
	w := moveIn(t, kv.NewWithQuota(&profiletest.DB{}, roomy), 1)
	w.apply(blob("a", profile.MaxValue))
	add := profile.Edit{Section: "s", Name: "a", Op: profile.OpAdd, Number: 1}
	_, err := w.try(profile.Write{Edits: slices.Repeat([]profile.Edit{add}, 100_000)})
	assert.ErrorIs(t, err, profile.ErrFull)
}

func TestAPlayersOwnDatabaseIsNoServers(t *testing.T) {
	db := &profiletest.DB{}
	_, err := kv.New(db).SwapSecret(t.Context(), profile.Secret{}, profile.Secret{1})
	require.NoError(t, err)
	before, store := db.Rows(), kv.NewWithQuota(db, roomy)
	_, err = store.Usage(t.Context())
	assert.ErrorIs(t, err, profile.ErrOccupied)
	assert.ErrorIs(t, store.Restore(t.Context(), bytes.NewReader(sampleBackup(t)), true), profile.ErrOccupied)
	assert.Equal(t, before, db.Rows())
}

func backUp(t testing.TB, store *kv.Store) []byte {
	var backup bytes.Buffer
	require.NoError(t, store.Backup(context.Background(), &backup))
	return backup.Bytes()
}

func sampleBackup(t *testing.T) []byte {
	return golden.Messages(t, "testdata/backup1.hex", func() [][]byte {
		store := kv.NewWithQuota(&profiletest.DB{}, roomy)
		found := profile.CrewOp{Kind: profile.CrewFound, Crew: profile.CrewID{1}, Actor: coop.PlayerKey{1}, Name: "Owls"}
		moveIn(t, store, 1).apply(earn("a"), blob("n", 3), profile.Write{Crew: &found})
		return [][]byte{backUp(t, store)}
	})[0]
}

func TestFormat1OfABackup(t *testing.T) {
	store := kv.NewWithQuota(&profiletest.DB{}, roomy)
	require.NoError(t, store.Restore(t.Context(), bytes.NewReader(sampleBackup(t)), false))
	w := moveIn(t, store, 1)
	assert.EqualValues(t, 2, w.lease.Fence, "the lease has ended")
	s := w.load()
	assert.Equal(t, "[{a [{coins 1}]}] [{s n [0 0 0]}] Owls", fmt.Sprint(s.Journal, " ", s.Entries, " ", s.Crew.Name))
}

func sealed(body []byte) []byte {
	sum := sha256.Sum256(body)
	return slices.Concat(body, sum[:])
}

func TestARestoreThatFailsChangesNothing(t *testing.T) {
	db, good := &profiletest.DB{}, sampleBackup(t)
	store := kv.NewWithQuota(db, roomy)
	moveIn(t, store, 9).apply(earn("mine"))
	before := db.Rows()
	restore := func(backup []byte) error { return store.Restore(t.Context(), bytes.NewReader(backup), true) }
	for i := range good {
		changed := slices.Clone(good)
		changed[i] ^= 1
		require.ErrorIs(t, restore(changed), profile.ErrDamaged)
		require.ErrorIs(t, restore(good[:i]), profile.ErrDamaged)
	}
	assert.ErrorIs(t, restore(sealed([]byte("coopkit profiles backup\n\x02"))), profile.ErrNewer)
	assert.ErrorIs(t, store.Restore(t.Context(), bytes.NewReader(good), false), profile.ErrOccupied)
	assert.Equal(t, before, db.Rows())

	require.NoError(t, restore(good))
	assert.Empty(t, moveIn(t, store, 9).load().Journal)
}

func FuzzRestore(f *testing.F) {
	store := kv.NewWithQuota(&profiletest.DB{}, roomy)
	_, err := store.Acquire(f.Context(), coop.PlayerKey{1}, profile.WriterID{1}, false)
	require.NoError(f, err)
	seed := backUp(f, store)
	f.Add(seed[:len(seed)-sha256.Size])
	f.Fuzz(func(t *testing.T, body []byte) {
		first, second := &profiletest.DB{}, &profiletest.DB{}
		store := kv.NewWithQuota(first, roomy)
		if store.Restore(t.Context(), bytes.NewReader(sealed(body)), false) != nil {
			require.Empty(t, first.Rows())
			return
		}
		require.NoError(t, kv.NewWithQuota(second, roomy).Restore(t.Context(), bytes.NewReader(backUp(t, store)), false))
		require.Equal(t, first.Rows(), second.Rows())
	})
}
