package profiletest

import (
	"errors"
	"sync"
	"testing"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/kv"
)

// CheckDB runs the contract of [kv.DB] on an empty database, which it leaves open and unfit
// for profiles.
func CheckDB(t *testing.T, db kv.DB) {
	put := func(fail error, keys ...string) error {
		return db.Transact(t.Context(), true, func(tx kv.Tx) (err error) {
			for _, key := range keys {
				err = errors.Join(err, tx.Put([]byte(key), []byte("="+key)))
			}
			return errors.Join(err, fail)
		})
	}
	scan := func(prefix string, fail error) (rows []string) {
		err := db.Transact(t.Context(), false, func(tx kv.Tx) error {
			rows = nil
			return tx.Scan([]byte(prefix), func(key, value []byte) error {
				rows = append(rows, string(key)+string(value))
				return fail
			})
		})
		is(t, "Scan", err, fail)
		return rows
	}
	is(t, "Put", put(nil, "b", "a\xff\xff", "a\x00", "a", "\xff", "a\x80"), nil)
	same(t, "a scan", scan("a", nil), []string{"a=a", "a\x00=a\x00", "a\x80=a\x80", "a\xff\xff=a\xff\xff"})
	same(t, "a scan up to the last byte", scan("a\xff", nil), []string{"a\xff\xff=a\xff\xff"})
	same(t, "a scan of the last byte", scan("\xff", nil), []string{"\xff=\xff"})
	same(t, "a scan that is stopped", scan("a", ErrInjected), []string{"a=a"})
	is(t, "a transaction that fails", put(ErrInjected, "c"), ErrInjected)
	is(t, "Delete", db.Transact(t.Context(), true, func(tx kv.Tx) error {
		return errors.Join(tx.Delete([]byte("b")), tx.Delete([]byte("absent")))
	}), nil)
	same(t, "the number of rows", len(scan("", nil)), 5)

	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if err := db.Transact(t.Context(), true, lengthen); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	same(t, "a row that eight transactions lengthened", scan("n", nil), []string{"nxxxxxxxx"})
	checkLocks(t, db)
}

func lengthen(tx kv.Tx) error {
	value, err := tx.Get([]byte("n"))
	if err != nil {
		return err
	}
	return tx.Put([]byte("n"), append([]byte("x"), value...))
}

func checkLocks(t *testing.T, db kv.DB) {
	other, err := db.TryLock(t.Context(), "other")
	is(t, "TryLock", err, nil)
	defer other()
	for range 2 {
		unlock, err := db.TryLock(t.Context(), "lock")
		is(t, "a free lock", err, nil)
		_, err = db.TryLock(t.Context(), "lock")
		is(t, "a lock that is held", err, profile.ErrInUse)
		unlock()
	}
}
