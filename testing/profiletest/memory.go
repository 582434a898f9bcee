// Package profiletest has a store in memory that fails on demand, for a game's tests, and
// the contract that every [profile.Store] and [kv.DB] must keep, as suites.
package profiletest

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/coopkit/coopkit/coop/profile/kv"
)

// DB is a [kv.DB] in memory. The zero value is empty, and its rows outlast Close.
type DB struct {
	kv.Locks
	mu   sync.Mutex
	rows map[string][]byte
}

// Transact is as in [kv.DB].
func (d *DB) Transact(_ context.Context, writable bool, fn func(kv.Tx) error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	t := &tx{rows: d.rows, writable: writable, written: map[string][]byte{}}
	if err := fn(t); err != nil {
		return err
	}
	if d.rows == nil {
		d.rows = map[string][]byte{}
	}
	for key, value := range t.written {
		if value == nil {
			delete(d.rows, key)
		} else {
			d.rows[key] = value
		}
	}
	return nil
}

// Close does nothing.
func (*DB) Close() error { return nil }

// Rows returns a copy of every row.
func (d *DB) Rows() map[string][]byte {
	d.mu.Lock()
	defer d.mu.Unlock()
	rows := maps.Clone(d.rows)
	for key, value := range rows {
		rows[key] = bytes.Clone(value)
	}
	return rows
}

type tx struct {
	rows, written map[string][]byte
	writable      bool
}

var errLateRead = errors.New("a transaction read after it wrote")

func (t *tx) Get(key []byte) ([]byte, error) {
	if len(t.written) > 0 {
		return nil, errLateRead
	}
	return t.rows[string(key)], nil
}

func (t *tx) Scan(prefix []byte, each func(key, value []byte) error) error {
	if len(t.written) > 0 {
		return errLateRead
	}
	var keys []string
	for key := range t.rows {
		if strings.HasPrefix(key, string(prefix)) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	for _, key := range keys {
		if err := each([]byte(key), t.rows[key]); err != nil {
			return err
		}
	}
	return nil
}

func (t *tx) Put(key, value []byte) error {
	if !t.writable {
		return errors.New("the transaction only reads")
	}
	t.written[string(key)] = value
	return nil
}

func (t *tx) Delete(key []byte) error { return t.Put(key, nil) }
