//go:build !js

package bolt

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"runtime/debug"
	"sync"

	"github.com/gofrs/flock"
	"go.etcd.io/bbolt"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/kv"
)

// db is a [kv.DB]. The folder's lock keeps other processes out, so its locks are in memory.
type db struct {
	kv.Locks
	file *bbolt.DB
	// opened tells the file from another that takes its name.
	opened os.FileInfo
	lock   *flock.Flock

	mu sync.Mutex
	// broken is set once bbolt has panicked or faulted, as it does on a file that is damaged
	// while it is open. It may still hold its locks then, so it is never called again.
	broken error
}

func (d *db) Close() (err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.broken == nil {
		err = d.file.Close()
	}
	return errors.Join(err, d.lock.Close())
}

func (d *db) Transact(_ context.Context, writable bool, fn func(kv.Tx) error) (err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.broken != nil {
		return d.broken
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			d.broken = fmt.Errorf("%w: %s changed while it was open: %v", profile.ErrDamaged, fileName, cause)
			err = d.broken
		}
	}()
	t, err := d.file.Begin(writable)
	if err != nil {
		return err
	}
	defer func() { _ = t.Rollback() }() // after Commit there is nothing to undo
	if err := fn(tx{t.Bucket([]byte(bucket))}); err != nil || !writable {
		return err
	}
	if err := t.Commit(); err != nil {
		return err
	}
	return d.inPlace()
}

// inPlace fails if the next opening would not find what was just written.
func (d *db) inPlace() error {
	now, err := os.Stat(d.file.Path())
	if err == nil && !os.SameFile(now, d.opened) {
		err = errors.New("another file has its name")
	}
	if err != nil {
		return fmt.Errorf("%s was lost while it was open: %w", fileName, err)
	}
	return nil
}

// tx keeps the sum of all rows' checksums as the bucket's sequence, for verify.
type tx struct{ rows *bbolt.Bucket }

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func rowSum(key, value []byte) uint64 {
	if value == nil {
		return 0
	}
	return 1<<32 + uint64(crc32.Checksum(key, castagnoli))*3 + uint64(crc32.Checksum(value, castagnoli))
}

func (t tx) Get(key []byte) ([]byte, error) { return t.rows.Get(key), nil }

func (t tx) Put(key, value []byte) error {
	return errors.Join(t.resum(key, value), t.rows.Put(key, value))
}

func (t tx) Delete(key []byte) error { return errors.Join(t.resum(key, nil), t.rows.Delete(key)) }

func (t tx) resum(key, value []byte) error {
	return t.rows.SetSequence(t.rows.Sequence() - rowSum(key, t.rows.Get(key)) + rowSum(key, value))
}

func (t tx) Scan(prefix []byte, each func(key, value []byte) error) error {
	c := t.rows.Cursor()
	for key, value := c.Seek(prefix); key != nil && bytes.HasPrefix(key, prefix); key, value = c.Next() {
		if err := each(key, value); err != nil {
			return err
		}
	}
	return nil
}
