package profiletest

import (
	"context"
	"errors"
	"sync"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/kv"
)

// ErrInjected is the error of a call that was made to fail.
var ErrInjected = errors.New("an injected fault")

// Fault is what happens to a call of a [Store].
type Fault uint8

// The faults.
const (
	NoFault Fault = iota
	// FailBefore fails a call that has done nothing, and FailAfter one that has taken effect.
	FailBefore
	FailAfter
	// Stall holds a call until its context ends or the faults are set again.
	Stall
)

// Call is a call of a [Store].
type Call struct {
	// Number counts the store's calls, from 1.
	Number int
	// Method is its name, such as "Apply".
	Method string
}

// Store is a [profile.Store] and a [profile.Keeper] in memory, whose calls can be made to
// fail or stall. It works under testing/synctest.
type Store struct {
	inner *kv.Store

	mu     sync.Mutex
	calls  int
	faults func(Call) Fault
	// reset is closed when faults changes.
	reset chan struct{}
}

// NewStore returns an empty store.
func NewStore() *Store { return NewStoreOn(&DB{}) }

// NewStoreOn returns a store over a database. Two over one are as two processes, with
// faults of their own.
func NewStoreOn(db kv.DB) *Store { return &Store{inner: kv.New(db), reset: make(chan struct{})} }

// SetFaults has faults decide on each call from now on, and on those that are stalled. It is
// called for one at a time. Nil heals the store.
func (s *Store) SetFaults(faults func(Call) Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.reset)
	s.faults, s.reset = faults, make(chan struct{})
}

// Always returns faults that do the same to every call.
func Always(fault Fault) func(Call) Fault { return func(Call) Fault { return fault } }

// Calls returns how many calls there have been.
func (s *Store) Calls() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls
}

// Crash is the death of the process that uses the store: its leases are free, and all of
// its calls fail from now on. Another store over the same database finds what it had saved.
func (s *Store) Crash() {
	s.SetFaults(Always(FailBefore))
	_ = s.inner.Close() // a dying process sees no error
}

func (s *Store) decide(call Call) (Fault, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.faults == nil {
		return NoFault, nil
	}
	return s.faults(call), s.reset
}

func call[T any](ctx context.Context, s *Store, method string, do func() (T, error)) (none T, err error) {
	s.mu.Lock()
	s.calls++
	c := Call{s.calls, method}
	s.mu.Unlock()
	for {
		switch fault, reset := s.decide(c); fault {
		case FailBefore:
			return none, ErrInjected
		case FailAfter:
			_, _ = do() // the answer is lost
			return none, ErrInjected
		case Stall:
			select {
			case <-reset:
			case <-ctx.Done():
				return none, ctx.Err()
			}
		default:
			return do()
		}
	}
}

// Acquire is as in [profile.Store].
func (s *Store) Acquire(ctx context.Context, player coop.PlayerKey, writer profile.WriterID, takeOver bool) (profile.Lease, error) {
	return call(ctx, s, "Acquire", func() (profile.Lease, error) { return s.inner.Acquire(ctx, player, writer, takeOver) })
}

// Load is as in [profile.Store].
func (s *Store) Load(ctx context.Context, lease profile.Lease, journal bool) (profile.Snapshot, error) {
	return call(ctx, s, "Load", func() (profile.Snapshot, error) { return s.inner.Load(ctx, lease, journal) })
}

// Apply is as in [profile.Store].
func (s *Store) Apply(ctx context.Context, lease profile.Lease, writes []profile.Write) ([]profile.Verdict, error) {
	return call(ctx, s, "Apply", func() ([]profile.Verdict, error) { return s.inner.Apply(ctx, lease, writes) })
}

// Release is as in [profile.Store].
func (s *Store) Release(ctx context.Context, lease profile.Lease) error {
	_, err := call(ctx, s, "Release", func() (struct{}, error) { return struct{}{}, s.inner.Release(ctx, lease) })
	return err
}

// SwapSecret is as in [profile.Keeper].
func (s *Store) SwapSecret(ctx context.Context, old, next profile.Secret) (profile.Secret, error) {
	return call(ctx, s, "SwapSecret", func() (profile.Secret, error) { return s.inner.SwapSecret(ctx, old, next) })
}
