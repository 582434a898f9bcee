package kv

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/internal/wire"
)

// judged is what a store remembers of a writer: its highest ticket, and which writes of its
// last batch were not applied.
type judged struct {
	last   profile.Ticket
	others map[profile.Ticket]profile.Verdict
}

func writerKey(lease profile.Lease) string {
	return keyOf(lease.Player, writerRow, string(lease.Writer[:]))
}

func (r *rows) judged(lease profile.Lease) judged {
	j := judged{others: map[profile.Ticket]profile.Verdict{}}
	r.read(writerKey(lease), func(v *wire.Reader) {
		for j.last = profile.Ticket(v.Uint()); len(v.Rest) > 0; {
			ticket := profile.Ticket(v.Uint())
			j.others[ticket] = profile.Verdict(v.Text())
		}
	})
	return j
}

// Apply is as in [profile.Store].
func (s *Store) Apply(ctx context.Context, lease profile.Lease, writes []profile.Write) ([]profile.Verdict, error) {
	for i := range writes {
		if writes[i].Ticket == 0 || i > 0 && writes[i].Ticket <= writes[i-1].Ticket {
			return nil, errors.New("the tickets of a batch must rise, from 1 or more")
		}
	}
	verdicts := make([]profile.Verdict, len(writes))
	err := s.transact(ctx, true, func(r *rows) error {
		if !r.holds(lease) {
			return profile.ErrSuperseded
		}
		past := r.judged(lease)
		a := account{rows: r, player: lease.Player, counts: r.head(lease.Player)}
		apply := s.quota.within(&a, writes)
		var others []byte
		for i := range writes {
			if r.err != nil {
				return r.err
			}
			w := &writes[i]
			if w.Ticket > past.last {
				verdicts[i] = apply(w)
			} else {
				verdicts[i] = cmp.Or(past.others[w.Ticket], profile.Applied)
			}
			if verdicts[i] != profile.Applied {
				others = wire.Text(binary.AppendUvarint(others, uint64(w.Ticket)), string(verdicts[i]))
			}
		}
		if n := len(writes); n > 0 && writes[n-1].Ticket > past.last {
			r.put(writerKey(lease), append(binary.AppendUvarint(nil, uint64(writes[n-1].Ticket)), others...))
			r.put(a.key(headRow, ""), a.counts.encode())
		}
		return a.tooLarge
	})
	if err != nil {
		return nil, err
	}
	return verdicts, nil
}

// account is one player's rows in a transaction.
type account struct {
	*rows
	player coop.PlayerKey
	counts head
	// tooLarge fails a batch that must fit its quota as a whole.
	tooLarge error
}

func (a *account) key(kind, rest string) string { return keyOf(a.player, kind, rest) }

func (a *account) apply(w *profile.Write) profile.Verdict {
	switch {
	case w.Check() != nil, w.Crew != nil && w.Crew.Actor != a.player:
		return profile.Malformed
	case w.Crew != nil:
		return a.operate(w.Crew)
	case w.Wipe:
		a.wipe()
	case w.Row.Key != "":
		if verdict := a.post(w.Row); verdict != profile.Applied {
			return verdict
		}
	}
	for i := 0; i < len(w.Edits) && a.err == nil; i++ {
		e := &w.Edits[i]
		key := a.key(entryRow, string(e.Section)+"\x00"+e.Name)
		old := a.get(key)
		a.replace(key, old != nil, e.Apply(old), &a.counts.entries)
	}
	return profile.Applied
}

// wipe also forgets that the profile began empty, since an import follows.
func (a *account) wipe() {
	for _, kind := range []string{balanceRow, digestsRow, entryRow, journalRow, movedRow} {
		a.clear(a.key(kind, ""))
	}
	a.counts = head{}
}

// replace writes a row of a kind that is counted.
func (a *account) replace(key string, existed bool, value []byte, count *uint64) {
	if existed {
		*count--
	}
	if len(value) > 0 {
		*count++
	}
	a.put(key, value)
}

func (a *account) post(row profile.Row) profile.Verdict {
	digest := row.Key.Digest()
	key := a.key(journalRow, string(digest[:]))
	if a.get(key) != nil {
		return profile.Duplicate
	}
	balances := make([]int64, len(row.Moves))
	for i, m := range row.Moves {
		a.read(a.key(balanceRow, string(m.Item)), func(v *wire.Reader) { balances[i] = v.Int() })
		if _, verdict := m.Apply(balances[i]); verdict != profile.Applied {
			return verdict
		}
	}
	line := wire.Text(binary.AppendUvarint(nil, a.counts.journal), string(row.Key))
	line = binary.AppendUvarint(line, uint64(len(row.Moves)))
	for i, m := range row.Moves {
		var value []byte
		if balance := balances[i] + m.Amount; balance != 0 {
			value = binary.AppendVarint(nil, balance)
		}
		a.replace(a.key(balanceRow, string(m.Item)), balances[i] != 0, value, &a.counts.balances)
		line = binary.AppendVarint(wire.Text(line, string(m.Item)), m.Amount)
	}
	a.put(key, line)
	key = a.key(digestsRow, string(binary.BigEndian.AppendUint64(nil, a.counts.journal/digestsPerRow)))
	a.put(key, append(a.get(key), digest[:]...))
	a.counts.journal++
	return profile.Applied
}
