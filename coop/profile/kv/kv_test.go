package kv_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/kv"
	"github.com/coopkit/coopkit/testing/profiletest"
)

func Example() {
	ctx := context.Background()
	store := kv.New(&profiletest.DB{}) // a server would give its own database
	for range 2 {
		p, err := profile.Open(ctx, store, profile.Options{Secret: profile.NewSecret()})
		if err != nil {
			log.Fatal(err)
		}
		_, err = p.Post("welcome", profile.Earn("coins", 100))
		fmt.Println(p.Balance("coins"), err, p.Close())
	}
	// Output:
	// 100 <nil> <nil>
	// 100 <nil> <nil>
}

func dbOf(t *testing.T, rows map[string][]byte, key string, value []byte) *profiletest.DB {
	db := &profiletest.DB{}
	require.NoError(t, db.Transact(t.Context(), true, func(tx kv.Tx) (err error) {
		for key, value := range rows {
			err = errors.Join(err, tx.Put([]byte(key), value))
		}
		if value == nil {
			return errors.Join(err, tx.Delete([]byte(key)))
		}
		return errors.Join(err, tx.Put([]byte(key), value))
	}))
	return db
}

func TestEveryDamagedOrMissingRowIsNoticed(t *testing.T) {
	export, err := os.ReadFile("../testdata/format1/export")
	require.NoError(t, err)
	sound := &profiletest.DB{}
	secret, err := profile.Import(t.Context(), kv.New(sound), export, profile.ImportOptions{})
	require.NoError(t, err)
	rows, player := sound.Rows(), secret.Key()

	check := func(key string, value []byte) {
		db := dbOf(t, rows, key, value)
		before := db.Rows()
		p, err := profile.Open(t.Context(), kv.New(db), profile.Options{})
		if err == nil {
			// Opening does not read the journal's lines.
			require.Contains(t, key, string(player[:])+"j")
			_, err = p.Export(t.Context())
			require.NoError(t, p.Close())
		} else {
			require.Equal(t, before, db.Rows(), "%q", key)
		}
		require.ErrorIs(t, err, profile.ErrDamaged, "%q", key)
	}
	for key, value := range rows {
		for i := range value {
			flipped := bytes.Clone(value)
			flipped[i] ^= 1 << (i % 8)
			if key != "owned" { // which only says that there must be a secret
				check(key, flipped)
				check(key, value[:max(i, 1)])
			}
		}
		if key != "owned" && key != "p"+string(player[:])+"l" { // a lease holds no progress
			check(key, nil)
		}
	}
}

// flaky fails one transaction, before or after it commits.
type flaky struct {
	kv.DB
	left  int
	after bool
}

func (f *flaky) Transact(ctx context.Context, writable bool, fn func(kv.Tx) error) error {
	if f.left--; f.left != 0 {
		return f.DB.Transact(ctx, writable, fn)
	}
	if f.after {
		_ = f.DB.Transact(ctx, writable, fn)
	}
	return profiletest.ErrInjected
}

func TestAFailedTransactionLeavesNoLeaseBehind(t *testing.T) {
	for n := range 2 * 6 {
		db := &flaky{DB: &profiletest.DB{}, left: 1 + n/2, after: n%2 == 1}
		store := kv.New(db)
		p, err := profile.Open(t.Context(), store, profile.Options{})
		if err != nil {
			require.ErrorIs(t, err, profiletest.ErrInjected)
			p, err = profile.Open(t.Context(), store, profile.Options{})
			require.NoError(t, err, n)
		}
		require.NoError(t, p.Close())
		require.LessOrEqual(t, db.left, 0)
	}
}

func TestADisconnectedWriterCanComeBack(t *testing.T) {
	ctx, store, player := t.Context(), kv.New(&profiletest.DB{}), profile.Secret{1}.Key()
	batch := []profile.Write{{Ticket: 1, Edits: []profile.Edit{{Section: "s", Name: "n", Op: profile.OpAdd, Number: 1}}}}
	for _, writer := range []profile.WriterID{{1}, {2}, {1}} {
		lease, err := store.Acquire(ctx, player, writer, false)
		require.NoError(t, err)
		_, err = store.Apply(ctx, lease, batch)
		require.NoError(t, err)
		_, err = store.Apply(ctx, lease, append(batch, batch...))
		assert.ErrorContains(t, err, "must rise")
		store.Disconnect(lease)
	}
	s, err := store.Load(ctx, profile.Lease{Player: player}, false)
	require.NoError(t, err)
	assert.Equal(t, []profile.Entry{{Section: "s", Name: "n", Value: []byte{4}}}, s.Entries, "each of the two added one")
}
