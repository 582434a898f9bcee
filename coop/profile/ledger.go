package profile

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/coopkit/coopkit/coop"
)

// RunKey returns the key of a run's reward, which is the same after a rejoin, a migration or
// a restart. That of no run is empty, and cannot be posted.
func RunKey(run coop.RunID) RowKey {
	if run == 0 {
		return ""
	}
	return RowKey("run/" + run.String())
}

// Earn adds to the balance of an item.
func Earn(item Item, amount int64) Change { return moving(item, amount, amount) }

// Spend takes from the balance of an item, which never goes below zero.
func Spend(item Item, amount int64) Change { return moving(item, amount, -amount) }

func moving(item Item, amount, signed int64) Change {
	if amount < 0 {
		return Change{err: invalid("the amount of %.40q is %d, which is below zero", item, amount)}
	}
	return Change{isMove: true, move: Move{item, signed}}
}

// Post makes changes as one row of the ledger: all or none, and once for each key, however
// old. A key that has been posted gets [ErrDuplicate], and a balance that is too low
// [ErrInsufficient]. The view shows the changes at once; [Profile.Settled] tells by the
// ticket when they are durable. The moves of one item are summed, and only the sum is
// checked against the balance.
//
// A profile that is cold or superseded does not know its balances. It takes what is earned,
// and refuses to spend. Nor does it know every key: one that the store has pays nothing, and
// its ticket settles as durable.
//
// Since only an item's sum is checked, post a stake before its winnings, and not with them.
func (p *Profile) Post(key RowKey, changes ...Change) (Ticket, error) {
	if key == "" {
		return 0, invalid("a post needs a key")
	}
	w, err := p.gather(key, changes)
	if err != nil {
		return 0, err
	}
	return p.replica.post(w)
}

func (r *replica) post(w Write) (Ticket, error) {
	digest := w.Row.Key.Digest()
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.postableLocked(&w, digest); err != nil {
		return 0, err
	}
	if r.unsaved.touches(w.Edits) {
		r.unsaved.checkpoint(&r.outbox) // or the older edit would reach the store after the newer
	}
	if r.warmLocked() {
		r.view.post(w.Row, digest)
		r.view.edit(w.Edits...)
	} else {
		r.view.digests.add(digest)
	}
	return r.outbox.push(&waiting{Write: w}), nil
}

func (r *replica) postableLocked(w *Write, digest Digest) error {
	verdict, m := r.view.judge(w.Row, digest)
	spends := slices.ContainsFunc(w.Row.Moves, func(m Move) bool { return m.Amount < 0 })
	switch {
	case r.outbox.closed:
		return ErrClosed
	case verdict == Duplicate:
		return ErrDuplicate
	case spends && !r.noteReadLocked("a balance"):
		return fmt.Errorf("%w: %w", ErrInsufficient, ErrCold)
	case verdict == Overdrawn:
		return fmt.Errorf("%w: %d of %q, and %d are needed", ErrInsufficient, r.view.balances[m.Item], m.Item, -m.Amount)
	case verdict != Applied:
		return invalid("the balance of %q would overflow", m.Item)
	case spends && r.standing == superseded:
		return ErrSuperseded
	case spends && r.standing == contradicted:
		return fmt.Errorf("the store contradicts the balances: %w", ErrCold)
	}
	if err := r.editableLocked(w.Edits); err != nil {
		return err
	}
	return r.outbox.writable()
}

// Posted reports whether the ledger has a key.
func (p *Profile) Posted(key RowKey) (posted bool) {
	digest := key.Digest()
	p.replica.read("the ledger", func(v *view) { posted = v.digests.has(digest) })
	return posted
}

// Balance returns how much the player has of an item, which is zero while cold.
func (p *Profile) Balance(item Item) (amount int64) {
	p.replica.read("a balance", func(v *view) { amount = v.balances[item] })
	return amount
}

// Balances returns every balance that is not zero.
func (p *Profile) Balances() (balances map[Item]int64) {
	p.replica.read("a balance", func(v *view) { balances = maps.Clone(v.balances) })
	return balances
}

// Journal flushes, and reads all of the ledger's rows from the store, oldest first.
func (p *Profile) Journal(ctx context.Context) ([]Row, error) {
	snapshot, err := p.stored(ctx)
	return snapshot.Journal, err
}

func (p *Profile) stored(ctx context.Context) (Snapshot, error) {
	if err := p.replica.flush(ctx); err != nil {
		return Snapshot{}, err
	}
	return p.store.Load(ctx, Lease{Player: p.key}, true)
}
