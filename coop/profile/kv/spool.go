package kv

import (
	"context"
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
	return s.store.transact(ctx, true, func(r *rows) error {
		for ticket, record := range records {
			r.put(keyOf(s.player, unsentRow, string(binary.BigEndian.AppendUint64(nil, uint64(ticket)))), record)
		}
		return nil
	})
}
