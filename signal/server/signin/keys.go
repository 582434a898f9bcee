package signin

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/go-jose/go-jose/v4"
)

const (
	// refreshEvery is how long a key that the login has withdrawn may still be taken.
	refreshEvery = 5 * time.Minute
	// restFor is the least time between two reads, however many tokens have an unknown key.
	restFor = 2 * time.Second
	// readLimit is within the time that a server gives a check.
	readLimit = 3 * time.Second
)

// keySet has the keys that were last read. They stay in force while no later read works.
type keySet struct {
	source source
	logger *slog.Logger
	wanted chan struct{}
	stop   context.CancelFunc
	done   chan struct{}

	mu     sync.Mutex
	latest reading
}

// reading is what a read has left.
type reading struct {
	keys []jose.JSONWebKey
	err  error
	// outdated is closed once there is a later one.
	outdated chan struct{}
}

func newKeySet(from source, logger *slog.Logger) (*keySet, error) {
	ctx, stop := context.WithCancel(context.Background())
	ks := &keySet{source: from, logger: logger, wanted: make(chan struct{}, 1), stop: stop, done: make(chan struct{})}
	ks.latest.outdated = make(chan struct{})
	if from.file == "" {
		ks.wanted <- struct{}{}
	} else if err := ks.read(ctx); err != nil {
		stop()
		return nil, err
	}
	go ks.run(ctx)
	return ks, nil
}

func (ks *keySet) close() {
	ks.stop()
	<-ks.done
}

func (ks *keySet) run(ctx context.Context) {
	defer close(ks.done)
	for failing := false; ; {
		select {
		case <-ks.wanted:
		case <-time.After(refreshEvery):
		case <-ctx.Done():
			return
		}
		err := ks.read(ctx)
		switch {
		case err != nil && !failing && ctx.Err() == nil:
			ks.logger.Warn("the login's keys cannot be read", "error", err)
		case err == nil && failing:
			ks.logger.Info("the login's keys can be read again")
		}
		failing = err != nil
		select {
		case <-time.After(restFor):
		case <-ctx.Done():
			return
		}
	}
}

func (ks *keySet) read(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, readLimit)
	defer cancel()
	keys, err := ks.source.read(ctx)
	ks.mu.Lock()
	defer ks.mu.Unlock()
	if err != nil {
		keys = ks.latest.keys
	}
	close(ks.latest.outdated)
	ks.latest = reading{keys: keys, err: err, outdated: make(chan struct{})}
	return err
}

func (ks *keySet) current() reading {
	ks.mu.Lock()
	defer ks.mu.Unlock()
	return ks.latest
}

// has reports whether a key matches. If none does it waits for another read, since the login
// may have a new key. The error says that it cannot tell.
func (ks *keySet) has(ctx context.Context, matches func(jose.JSONWebKey) bool) (bool, error) {
	last := ks.current()
	if slices.ContainsFunc(last.keys, matches) {
		return true, nil
	}
	select {
	case ks.wanted <- struct{}{}:
	default:
	}
	select {
	case <-last.outdated:
	case <-ks.done:
		return false, context.Canceled
	case <-ctx.Done():
		return false, fmt.Errorf("waiting for the login's keys: %w", ctx.Err())
	}
	next := ks.current()
	return slices.ContainsFunc(next.keys, matches), next.err
}
