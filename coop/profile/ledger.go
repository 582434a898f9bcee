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
func (p *Profile) Post(key RowKey, changes ...Change) (Ticket, error) {
	if key == "" {
		return 0, invalid("a post needs a key")
	}
	w, err := p.gather(key, changes)
	if err != nil {
		return 0, err
	}
	digest := key.Digest()
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.postable(&w, digest); err != nil {
		return 0, err
	}
	if p.unsaved.touches(w.Edits) {
		p.checkpoint() // or the older edit would reach the store after the newer
	}
	if p.warm {
		p.view.post(w.Row, digest)
		p.view.edit(w.Edits...)
	} else {
		p.view.digests.add(digest)
	}
	return p.enqueue(&waiting{Write: w}), nil
}

func (p *Profile) postable(w *Write, digest Digest) error {
	verdict, m := p.view.judge(w.Row, digest)
	spends := slices.ContainsFunc(w.Row.Moves, func(m Move) bool { return m.Amount < 0 })
	switch {
	case p.closed:
		return ErrClosed
	case verdict == Duplicate:
		return ErrDuplicate
	case spends && !p.reading("a balance"):
		return fmt.Errorf("%w: %w", ErrInsufficient, ErrCold)
	case verdict == Overdrawn:
		return fmt.Errorf("%w: %d of %q, and %d are needed", ErrInsufficient, p.view.balances[m.Item], m.Item, -m.Amount)
	case verdict != Applied:
		return invalid("the balance of %q would overflow", m.Item)
	case spends && p.superseded:
		return ErrSuperseded
	case spends && p.doubtful:
		return fmt.Errorf("the store contradicts the balances: %w", ErrCold)
	}
	if err := p.editable(w.Edits); err != nil {
		return err
	}
	return p.writable()
}

// Posted reports whether the ledger has a key.
func (p *Profile) Posted(key RowKey) bool {
	digest := key.Digest()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.reading("the ledger")
	return p.view.digests.has(digest)
}

// Balance returns how much the player has of an item, which is zero while cold.
func (p *Profile) Balance(item Item) int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.reading("a balance")
	return p.view.balances[item]
}

// Balances returns every balance that is not zero.
func (p *Profile) Balances() map[Item]int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.reading("a balance")
	return maps.Clone(p.view.balances)
}

// Journal flushes, and reads all of the ledger's rows from the store, oldest first.
func (p *Profile) Journal(ctx context.Context) ([]Row, error) {
	snapshot, err := p.stored(ctx)
	return snapshot.Journal, err
}

func (p *Profile) stored(ctx context.Context) (Snapshot, error) {
	if err := p.flush(ctx); err != nil {
		return Snapshot{}, err
	}
	return p.store.Load(ctx, Lease{Player: p.key}, true)
}
