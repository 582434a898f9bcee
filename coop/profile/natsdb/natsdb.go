// Package natsdb is a [kv.DB] in NATS 2.9 or later, with JetStream, which the nodes of a
// cluster share.
//
// NATS has no transaction over several keys. So the database is one stream, a log of
// transactions, and each node keeps the rows that result in memory. A transaction first reads
// the log to its end, and is appended only if the log still ends there.
package natsdb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/coopkit/coopkit/coop/profile/kv"
)

const (
	// upkeepInterval is how often an idle node reads the log, and compacts it if need be.
	upkeepInterval = time.Second
	// partTimeout is how long others wait for the next part of a transaction.
	partTimeout = time.Second
)

// Options are those of [Open].
type Options struct {
	// Prefix starts every subject and the stream's name, as in natsbus. The default is "signald".
	Prefix string
	// Replicas is how many NATS servers keep the stream, by default 1. One that has fewer gets more.
	Replicas int
	// Logger hears when the log cannot be read or compacted. Nil means no logs.
	Logger *slog.Logger
}

// DB is the database. Transactions of all nodes take turns.
type DB struct {
	*locks
	log *log

	stop    context.CancelFunc
	workers sync.WaitGroup

	// turn is held through each use of log and replica. A channel lets a waiter give up.
	turn    chan struct{}
	replica *replica
}

var _ kv.DB = (*DB)(nil)

// Open returns the database at once, and reads it in the background. NATS may be away, and then
// transactions fail until it is back. The connection stays the caller's. The caller owes a Close.
func Open(conn *nats.Conn, options Options) (*DB, error) {
	options.Prefix, options.Replicas = cmp.Or(options.Prefix, "signald"), cmp.Or(options.Replicas, 1)
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	log, err := newLog(conn, options)
	if err != nil {
		return nil, err
	}
	d := &DB{locks: newLocks(conn, options.Prefix), log: log, turn: make(chan struct{}, 1), replica: &replica{}}
	ctx, stop := context.WithCancel(context.Background())
	d.stop = stop
	d.workers.Go(func() { d.answer(ctx) })
	d.workers.Go(func() { d.keepUp(ctx, options.Logger) })
	return d, nil
}

// Close ends the goroutines.
func (d *DB) Close() error {
	d.stop()
	d.workers.Wait()
	return nil
}

// Transact is as in [kv.DB]. A commit that fails may have taken effect.
func (d *DB) Transact(ctx context.Context, writable bool, fn func(kv.Tx) error) error {
	return d.atEnd(ctx, func() error {
		t := &tx{replica: d.replica, writable: writable}
		if err := fn(t); err != nil || len(t.changes) == 0 {
			return err
		}
		return d.commit(ctx, t.changes, 0)
	})
}

// atEnd runs use on a replica that has the whole log, and again if another node wrote first.
func (d *DB) atEnd(ctx context.Context, use func() error) error {
	select {
	case d.turn <- struct{}{}:
		defer func() { <-d.turn }()
	case <-ctx.Done():
		return fmt.Errorf("waiting for NATS: %w", ctx.Err())
	}
	for {
		err := d.catchUp(ctx)
		pause := time.Millisecond
		switch {
		case err != nil:
		case d.replica.open != nil && time.Since(d.replica.openedAt) < partTimeout:
			// To write now would spoil another node's long transaction.
			err, pause = errLogMoved, 50*time.Millisecond
		default:
			err = use()
		}
		if !errors.Is(err, errLogMoved) {
			return err
		}
		// Without a random pause the node that is furthest from NATS would lose every race.
		select {
		case <-time.After(rand.N(pause)):
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", err, ctx.Err())
		}
	}
}

// commit appends changes as one transaction. A floor above the log's raises it, once all is in.
func (d *DB) commit(ctx context.Context, changes []byte, floor sequence) error {
	for _, r := range split(changes, d.log.partSize()) {
		r.id, r.previous = recordID(rand.Uint64()), d.replica.id
		r.after, r.floor = d.replica.end, d.replica.floor()
		if r.last {
			r.floor = max(r.floor, floor)
		}
		err := d.log.append(ctx, &r)
		if err == nil {
			err = d.replica.apply(r)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *DB) keepUp(ctx context.Context, logger *slog.Logger) {
	ticker := time.NewTicker(upkeepInterval)
	defer ticker.Stop()
	failing := false
	for {
		err := d.compact(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			logger.Warn("the profiles in NATS cannot be reached", "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// compact copies the rows that still live in the oldest transactions to the log's end, and
// drops those transactions. Others get their turn between its steps.
func (d *DB) compact(ctx context.Context) (err error) {
	for more := true; more && err == nil; {
		err = d.atEnd(ctx, func() error {
			more = d.replica.isBloated()
			if !more {
				return nil
			}
			changes, floor := d.replica.oldest()
			rises := floor > d.replica.floor()
			if err := d.commit(ctx, changes, floor); err != nil || !rises {
				return err
			}
			return d.log.purge(ctx, floor)
		})
	}
	return err
}
