// Package kv makes a [profile.Store] of any transactional key-value database. It holds the
// rules that every store must keep: leases and fences, idempotency, overdrafts, the ranks
// of a crew, the format's version and checksums. A game's own server can put it over its
// database, and carry the calls of [profile.Store] to it.
package kv

import (
	"context"
	"sync"

	"github.com/coopkit/coopkit/coop/profile"
)

// DB is a database of rows, sorted by the bytes of their keys. It is used from several
// goroutines. Its rows are this package's alone.
type DB interface {
	// Transact runs fn as if no other transaction ran. If fn returns nil its writes are
	// committed, all or none, and are durable when Transact returns nil. Otherwise they are
	// undone, and the error is fn's. fn waits for nothing but tx, and may be run again.
	Transact(ctx context.Context, writable bool, fn func(tx Tx) error) error
	// TryLock takes a lock that all who use the database see, or returns [profile.ErrInUse]
	// at once. The lock is free when unlock returns, and when its process dies.
	TryLock(ctx context.Context, name string) (unlock func(), err error)
	Close() error
}

// Tx is a transaction. All of its reads come before its first write. What a read gives is
// not changed, and is used only until the transaction ends; what a write gets may be kept.
type Tx interface {
	// Get returns nil if there is no such row. No value is empty.
	Get(key []byte) ([]byte, error)
	// Scan calls each for the rows whose keys begin with prefix, in order, until it returns
	// an error, which Scan returns. each does not use the transaction.
	Scan(prefix []byte, each func(key, value []byte) error) error
	Put(key, value []byte) error
	Delete(key []byte) error
}

// Locks is the TryLock of a [DB] that only one process uses. The zero value is ready.
type Locks struct{ held sync.Map }

// TryLock is as in [DB].
func (l *Locks) TryLock(_ context.Context, name string) (unlock func(), err error) {
	if _, taken := l.held.LoadOrStore(name, true); taken {
		return nil, profile.ErrInUse
	}
	return sync.OnceFunc(func() { l.held.Delete(name) }), nil
}
