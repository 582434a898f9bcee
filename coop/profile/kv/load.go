package kv

import (
	"context"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/internal/wire"
)

// digestsPerRow packs the keys' digests, so that a long journal loads from few rows.
const digestsPerRow = 128

// head counts a player's rows, so that one that has gone missing is noticed.
type head struct{ journal, entries, balances uint64 }

func (r *rows) head(player coop.PlayerKey) (h head) {
	r.read(keyOf(player, headRow, ""), func(v *wire.Reader) { h = head{v.Uint(), v.Uint(), v.Uint()} })
	return h
}

func (h head) encode() []byte {
	return binary.AppendUvarint(binary.AppendUvarint(binary.AppendUvarint(nil, h.journal), h.entries), h.balances)
}

// Load is as in [profile.Store].
func (s *Store) Load(ctx context.Context, lease profile.Lease, journal bool) (snapshot profile.Snapshot, err error) {
	err = s.transact(ctx, false, func(r *rows) error {
		if lease.Fence != 0 && !r.holds(lease) {
			return profile.ErrSuperseded
		}
		snapshot = r.snapshot(lease.Player)
		snapshot.Judged = r.judged(lease).last
		if journal {
			snapshot.Journal = r.journal(lease.Player, len(snapshot.Digests))
		}
		return nil
	})
	if err != nil {
		return profile.Snapshot{}, err
	}
	return snapshot, nil
}

func (r *rows) snapshot(player coop.PlayerKey) (s profile.Snapshot) {
	r.scan(keyOf(player, entryRow, ""), func(rest string, value []byte) {
		section, name, _ := strings.Cut(rest, "\x00")
		s.Entries = append(s.Entries, profile.Entry{Section: profile.SectionID(section), Name: name, Value: value})
	})
	r.scan(keyOf(player, balanceRow, ""), func(item string, value []byte) {
		r.decode(item, value, func(v *wire.Reader) {
			s.Balances = append(s.Balances, profile.Move{Item: profile.Item(item), Amount: v.Int()})
		})
	})
	counts := r.head(player)
	s.Digests = slices.Grow(s.Digests, int(min(counts.journal, 1<<20)))
	r.scan(keyOf(player, digestsRow, ""), func(_ string, value []byte) {
		for ; len(value) >= len(profile.Digest{}); value = value[len(profile.Digest{}):] {
			s.Digests = append(s.Digests, profile.Digest(value))
		}
	})
	if counts != (head{uint64(len(s.Digests)), uint64(len(s.Entries)), uint64(len(s.Balances))}) {
		r.damaged(keyOf(player, headRow, ""))
	}
	if id, crewed := r.crewOf(player); crewed {
		s.Crew = r.crewWith(id, player)
	}
	for _, id := range r.invitations(player) {
		s.Invitations = append(s.Invitations, profile.Crew{ID: id, Name: r.crewWith(id, player).Name})
	}
	return s
}

func (r *rows) journal(player coop.PlayerKey, count int) []profile.Row {
	if count == 0 {
		return nil
	}
	prefix := keyOf(player, journalRow, "")
	journal := make([]profile.Row, count)
	r.scan(prefix, func(rest string, value []byte) {
		r.decode(prefix+rest, value, func(v *wire.Reader) {
			i, row := v.Uint(), profile.Row{Key: profile.RowKey(v.Text())}
			for range v.Count() {
				row.Moves = append(row.Moves, profile.Move{Item: profile.Item(v.Text()), Amount: v.Int()})
			}
			if i >= uint64(len(journal)) || journal[i].Key != "" {
				v.Fail()
				return
			}
			journal[i] = row
			count--
		})
	})
	if count != 0 {
		r.damaged(prefix)
	}
	return journal
}
