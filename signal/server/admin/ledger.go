package admin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coopkit/coopkit/internal/durable"
	"github.com/coopkit/coopkit/internal/server/cluster"
	"github.com/coopkit/coopkit/signal/server"
)

const (
	// expireEvery is how late an order may end.
	expireEvery = time.Second
	// maxWrites bounds the tries at a book that other nodes keep changing.
	maxWrites = 16
	bookKey   = "orders"
)

// ledger keeps the book in a file and in the cluster's store, and its orders in force.
type ledger struct {
	server *server.Server
	file   string      // or ""
	bus    cluster.Bus // or nil
	logger *slog.Logger

	// mu is held across each change, with its I/O. Readers need none.
	mu   sync.Mutex
	book atomic.Pointer[book]
}

func openLedger(s *server.Server, file string, bus cluster.Bus, logger *slog.Logger) (*ledger, error) {
	l := &ledger{server: s, file: file, bus: bus, logger: logger}
	stored, err := readBook(file)
	if err != nil {
		return nil, fmt.Errorf("reading the operator's orders from %s: %w", file, err)
	}
	l.enforce(stored)
	return l, nil
}

func readBook(path string) (book, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return book{}, nil
	}
	if err != nil {
		return book{}, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	data, err := io.ReadAll(io.LimitReader(file, maxBookBytes+1))
	if err != nil {
		return book{}, err
	}
	return decodeBook(data)
}

func (l *ledger) edition() edition        { return l.book.Load().Edition }
func (l *ledger) inForce() []server.Order { return l.book.Load().at(time.Now()).Orders }

func (l *ledger) enforce(b book) {
	b = b.at(time.Now())
	l.server.Enforce(b.Orders)
	l.book.Store(&b)
}

// run ends orders on time.
func (l *ledger) run(ctx context.Context) {
	for ticks := time.Tick(expireEvery); ; {
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
		l.mu.Lock()
		if b := l.book.Load(); len(l.inForce()) < len(b.Orders) {
			l.enforce(*b)
		}
		l.mu.Unlock()
	}
}

// sync takes the cluster's book if that is newer. If it is older the store has lost it, and gets this one.
func (l *ledger) sync(ctx context.Context) error {
	if l.bus == nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	stored, at, err := l.fetch(ctx)
	if err != nil || stored == l.edition() {
		return err
	}
	data, err := l.book.Load().encode()
	if err == nil {
		_, err = l.do(ctx, cluster.Entry{Value: data, Revision: at})
	}
	if errors.Is(err, cluster.ErrConflict) { // another node has seen to it
		return nil
	}
	return err
}

// fetch reads the cluster's book, and enforces it if it is newer. The caller holds mu.
func (l *ledger) fetch(ctx context.Context) (edition, cluster.Revision, error) {
	entry, err := l.do(ctx, cluster.Entry{})
	if err != nil || entry.Revision == 0 {
		return 0, 0, err
	}
	stored, err := decodeBook(entry.Value)
	if err != nil {
		return 0, 0, fmt.Errorf("reading the cluster's orders: %w", err)
	}
	if own := l.book.Load(); own.First != 0 && own.First != stored.First {
		return l.merge(ctx, stored, entry.Revision)
	}
	if stored.Edition > l.edition() {
		l.enforce(stored)
		l.saveCopy(entry.Value)
	}
	return stored.Edition, entry.Revision, nil
}

// merge adds this node's orders to the cluster's, as when a server that was alone joins one.
func (l *ledger) merge(ctx context.Context, stored book, at cluster.Revision) (edition, cluster.Revision, error) {
	merged := stored.revised(time.Now())
	merged.adopt(l.book.Load())
	data, err := merged.encode()
	if err != nil {
		return 0, 0, err
	}
	written, err := l.do(ctx, cluster.Entry{Value: data, Revision: at})
	if err != nil {
		return 0, 0, err
	}
	l.logger.Warn("this node's orders have been added to the cluster's")
	l.enforce(merged)
	l.saveCopy(data)
	return merged.Edition, written.Revision, nil
}

func (l *ledger) do(ctx context.Context, e cluster.Entry) (cluster.Entry, error) {
	ctx, cancel := context.WithTimeout(ctx, cluster.RequestTimeout)
	defer cancel()
	return l.bus.Do(ctx, &cluster.Request{Bucket: cluster.Orders, Key: bookKey, Entry: e})
}

// amend stores a changed book, and only then enforces it.
func (l *ledger) amend(ctx context.Context, change func(*book) ([]server.Order, error)) (changed []server.Order, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for range maxWrites {
		if changed, err = l.tryAmend(ctx, change); !errors.Is(err, cluster.ErrConflict) {
			break
		}
	}
	return changed, err
}

func (l *ledger) tryAmend(ctx context.Context, change func(*book) ([]server.Order, error)) (changed []server.Order, err error) {
	var at cluster.Revision
	if l.bus != nil {
		if _, at, err = l.fetch(ctx); err != nil {
			return nil, err
		}
	}
	b := l.book.Load().revised(time.Now())
	if changed, err = change(&b); err != nil {
		return nil, err
	}
	data, err := b.encode()
	if err != nil {
		return nil, err
	}
	if err := l.store(ctx, data, at); err != nil {
		return nil, fmt.Errorf("storing the orders: %w", err)
	}
	l.enforce(b)
	return changed, nil
}

func (l *ledger) store(ctx context.Context, data []byte, at cluster.Revision) error {
	if l.bus == nil {
		return l.save(data)
	}
	_, err := l.do(ctx, cluster.Entry{Value: data, Revision: at})
	if err == nil {
		l.saveCopy(data)
	}
	return err
}

func (l *ledger) save(data []byte) error {
	if l.file == "" {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(l.file), 0o700); err != nil {
		return err
	}
	return durable.Replace(l.file, data)
}

// saveCopy fails no order, since the cluster has it.
func (l *ledger) saveCopy(data []byte) {
	if err := l.save(data); err != nil {
		l.logger.Warn("this node's copy of the orders cannot be written", "error", err)
	}
}
