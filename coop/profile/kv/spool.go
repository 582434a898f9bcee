package kv

import (
	"context"
	"crypto/rand"
	"encoding/binary"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile"
)

// Spool is a [profile.Spool] in a store on the player's machine. It is apart from any profile
// that the store has of the same player.
type Spool struct {
	store  *Store
	player coop.PlayerKey
	unlock func()
}

// OpenSpool returns a player's spool, or [profile.ErrInUse] while another has it open. The
// caller owes a Close.
func (s *Store) OpenSpool(ctx context.Context, player coop.PlayerKey) (*Spool, error) {
	unlock, err := s.db.TryLock(ctx, player.String()+"/spool")
	if err != nil {
		return nil, err
	}
	return &Spool{store: s, player: player, unlock: unlock}, nil
}

// Close leaves the store open.
func (s *Spool) Close() { s.unlock() }

// Read is as in [profile.Spool].
func (s *Spool) Read(ctx context.Context) (records [][]byte, err error) {
	err = s.store.transact(ctx, false, func(r *rows) error {
		records = nil
		r.scan(keyOf(s.player, unsentRow, ""), func(_ string, record []byte) { records = append(records, record) })
		return nil
	})
	return records, err
}

// Update is as in [profile.Spool].
func (s *Spool) Update(ctx context.Context, records map[profile.Ticket][]byte) error {
	return s.store.transact(ctx, true, func(r *rows) error { s.put(r, records); return nil })
}

func (s *Spool) put(r *rows, records map[profile.Ticket][]byte) {
	for ticket, record := range records {
		r.put(keyOf(s.player, unsentRow, string(binary.BigEndian.AppendUint64(nil, uint64(ticket)))), record)
	}
}

// Adopt moves the profile that the store has of the player, if any, into the spool. merge gets
// it with its journal, and returns the records that stand for it. disjoint says that it began
// empty after an earlier Adopt. One transaction writes the records and empties the profile.
func (s *Spool) Adopt(ctx context.Context, merge func(local *profile.Snapshot, disjoint bool) (map[profile.Ticket][]byte, error)) error {
	var empty, disjoint bool
	err := s.store.transact(ctx, false, func(r *rows) error {
		empty = r.head(s.player) == head{}
		disjoint = r.get(keyOf(s.player, movedRow, "")) != nil
		return nil
	})
	if err != nil || empty && disjoint {
		return err
	}
	// The lease keeps out a tab that has the local profile open.
	var writer profile.WriterID
	_, _ = rand.Read(writer[:]) // it never fails
	lease, err := s.store.Acquire(ctx, s.player, writer, false)
	if err != nil {
		return err
	}
	defer s.store.Release(context.WithoutCancel(ctx), lease) //nolint:errcheck // the lease is free either way
	local, err := s.store.Load(ctx, lease, true)
	if err != nil {
		return err
	}
	var records map[profile.Ticket][]byte
	if len(local.Entries)+len(local.Journal) > 0 {
		records, err = merge(&local, disjoint)
		if err != nil {
			return err
		}
	}
	return s.store.transact(ctx, true, func(r *rows) error {
		if !r.holds(lease) {
			return profile.ErrSuperseded
		}
		a := account{rows: r, player: s.player}
		a.wipe()
		r.put(a.key(headRow, ""), nil)
		r.put(a.key(movedRow, ""), []byte{1})
		s.put(r, records)
		return nil
	})
}
