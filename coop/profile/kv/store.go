package kv

import (
	"context"
	"encoding/binary"
	"errors"
	"strconv"
	"sync"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/internal/wire"
)

// Store is a [profile.Store] and a [profile.Keeper] over a [DB].
//
// A writer counts as alive while this Store holds the lock that is named after its fence.
// A server therefore calls Disconnect for a player whose connection is gone.
type Store struct {
	db DB
	// quota is nil for a store that has none.
	quota *Quota

	mu sync.Mutex
	// held has the lock of each lease that was given and not released.
	held map[holder]heldLock
}

type holder struct {
	player coop.PlayerKey
	writer profile.WriterID
}

type heldLock struct {
	fence  profile.Fence
	unlock func()
}

// New returns a store over db, which it owns.
func New(db DB) *Store { return &Store{db: db, held: map[holder]heldLock{}} }

// Close frees every lease, and closes the database.
func (s *Store) Close() error {
	s.mu.Lock()
	held := s.held
	s.held = map[holder]heldLock{}
	s.mu.Unlock()
	for _, lock := range held {
		lock.unlock()
	}
	return s.db.Close()
}

// SwapSecret is as in [profile.Keeper].
func (s *Store) SwapSecret(ctx context.Context, old, next profile.Secret) (kept profile.Secret, err error) {
	// Most calls only read, and so leave a database that turns out damaged as it was.
	err = s.transact(ctx, false, func(r *rows) error { kept = r.secret(); return nil })
	if err == nil && kept == old && next != old {
		err = s.transact(ctx, true, func(r *rows) error {
			kept = r.secret()
			if kept == old {
				kept = next
				r.put(secretKey, next[:])
				r.put(ownedKey, []byte{1})
			}
			return nil
		})
	}
	if err != nil {
		return profile.Secret{}, err
	}
	return kept, nil
}

func (r *rows) secret() (secret profile.Secret) {
	if !r.read(secretKey, func(v *wire.Reader) { v.Fill(secret[:]) }) && r.get(ownedKey) != nil {
		r.damaged(secretKey) // a new secret would hide the owner's profile
	}
	return secret
}

// lease returns the player's last lease, which has no writer if it was released.
func (r *rows) lease(player coop.PlayerKey) profile.Lease {
	lease := profile.Lease{Player: player}
	r.read(keyOf(player, leaseRow, ""), func(v *wire.Reader) {
		lease.Fence = profile.Fence(v.Uint())
		v.Fill(lease.Writer[:])
	})
	return lease
}

func (r *rows) putLease(lease profile.Lease) {
	r.put(keyOf(lease.Player, leaseRow, ""), append(binary.AppendUvarint(nil, uint64(lease.Fence)), lease.Writer[:]...))
}

func (r *rows) holds(lease profile.Lease) bool {
	return lease.Writer != profile.WriterID{} && r.lease(lease.Player) == lease
}

func lockName(lease profile.Lease) string {
	return lease.Player.String() + "/" + strconv.FormatUint(uint64(lease.Fence), 10)
}

// Acquire is as in [profile.Store]. It writes nothing to a profile that is damaged.
func (s *Store) Acquire(ctx context.Context, player coop.PlayerKey, writer profile.WriterID, takeOver bool) (profile.Lease, error) {
	if writer == (profile.WriterID{}) {
		return profile.Lease{}, errors.New("a lease needs a writer")
	}
	var last profile.Lease
	if err := s.transact(ctx, false, func(r *rows) error { last = r.lease(player); return nil }); err != nil {
		return profile.Lease{}, err
	}
	if last.Writer == writer {
		return last, s.Reconnect(ctx, last)
	}
	if last.Writer != (profile.WriterID{}) && !takeOver {
		unlock, err := s.db.TryLock(ctx, lockName(last))
		if err != nil {
			return profile.Lease{}, err
		}
		unlock()
	}
	// The lock comes first, so that nobody sees the new fence and takes its writer for dead.
	next := profile.Lease{Player: player, Writer: writer, Fence: last.Fence + 1}
	if err := s.hold(ctx, next); err != nil {
		return profile.Lease{}, err
	}
	err := s.transact(ctx, true, func(r *rows) error {
		if r.lease(player) != last {
			return profile.ErrInUse
		}
		r.snapshot(player)
		r.putLease(next)
		return nil
	})
	if err != nil {
		s.swapLock(holder{player, writer}, heldLock{})
		return profile.Lease{}, err
	}
	return next, nil
}

// hold takes a lease's lock, in place of any that its writer had.
func (s *Store) hold(ctx context.Context, lease profile.Lease) error {
	who := holder{lease.Player, lease.Writer}
	s.mu.Lock()
	fence := s.held[who].fence
	s.mu.Unlock()
	if fence == lease.Fence {
		return nil
	}
	unlock, err := s.db.TryLock(ctx, lockName(lease))
	if err == nil {
		s.swapLock(who, heldLock{lease.Fence, unlock})
	}
	return err
}

func (s *Store) swapLock(who holder, next heldLock) {
	s.mu.Lock()
	last := s.held[who]
	delete(s.held, who)
	if next.unlock != nil {
		s.held[who] = next
	}
	s.mu.Unlock()
	if last.unlock != nil {
		last.unlock()
	}
}

// Release is as in [profile.Store]. The lease is free even if the database fails.
func (s *Store) Release(ctx context.Context, lease profile.Lease) error {
	defer s.swapLock(holder{lease.Player, lease.Writer}, heldLock{})
	tidy := func(r *rows) {
		if last := r.lease(lease.Player); last.Writer == lease.Writer && last.Fence != 0 {
			r.putLease(profile.Lease{Player: lease.Player, Fence: last.Fence})
		}
		if key := writerKey(lease); r.get(key) != nil {
			r.put(key, nil)
		}
	}
	// A writer that was turned away has left nothing, and must not cause a write.
	untidy := false
	err := s.transact(ctx, false, func(r *rows) error {
		tidy(r)
		untidy = len(r.written) > 0
		clear(r.written)
		return nil
	})
	if err != nil || !untidy {
		return err
	}
	return s.transact(ctx, true, func(r *rows) error { tidy(r); return nil })
}

// Disconnect takes a lease's writer for dead, so that another may have the lease. Unlike
// Release it keeps what the writer needs to come back and send its waiting writes again.
func (s *Store) Disconnect(lease profile.Lease) {
	s.swapLock(holder{lease.Player, lease.Writer}, heldLock{})
}

// Reconnect undoes Disconnect, or the death of the store that gave the lease. The lease may
// have ended meanwhile, which only its writer's next call finds.
func (s *Store) Reconnect(ctx context.Context, lease profile.Lease) error {
	err := s.hold(ctx, lease)
	if errors.Is(err, profile.ErrInUse) {
		return nil // the writer's last connection, to another server, has yet to time out
	}
	return err
}
