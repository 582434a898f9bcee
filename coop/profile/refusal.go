package profile

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
)

// Refusal is a write that the store refused.
type Refusal struct {
	// Write has no ticket if an earlier opening of the profile made it.
	Write   Write
	Verdict Verdict
	// Key names it to [Profile.Retry] and [Profile.Discard]. It is the row's key, or one made
	// up for a write without a row. An operation on a crew has none.
	Key RowKey
}

// SetAside returns the writes that the store has refused, oldest first. They must not be
// changed. The newest 1,024 are kept in the profile, each until its key is posted or
// discarded. Refused operations on a crew are listed too, until the profile is closed.
func (p *Profile) SetAside() []Refusal {
	r := p.replica
	r.mu.Lock()
	defer r.mu.Unlock()
	var refusals []Refusal
	for _, record := range r.setAside.records {
		if !r.view.digests.has(record.Key.Digest()) {
			refusals = append(refusals, record.Refusal)
		}
	}
	for _, refusal := range r.outbox.refused {
		if refusal.Write.Crew != nil {
			refusals = append(refusals, refusal)
		}
	}
	sort.SliceStable(refusals, func(i, j int) bool { return refusals[i].Write.Ticket < refusals[j].Write.Ticket })
	return refusals
}

// Retry posts a write that was set aside, with any further changes in the same row. Its
// errors are those of [Profile.Post], and the write stays set aside until it is accepted.
func (p *Profile) Retry(key RowKey, more ...Change) (Ticket, error) {
	p.replica.mu.Lock()
	r, err := p.replica.findSetAsideLocked(key)
	p.replica.mu.Unlock()
	if err != nil {
		return 0, err
	}
	var changes []Change
	for _, m := range r.Write.Row.Moves {
		changes = append(changes, Change{isMove: true, move: m})
	}
	for _, e := range r.Write.Edits {
		if e.place() == tiesPlace {
			return 0, invalid("a tie is made again with SetTie, which keeps the later ones")
		}
		changes = append(changes, Change{edit: e})
	}
	return p.Post(key, append(changes, more...)...)
}

// Discard gives up a write that was set aside.
func (p *Profile) Discard(key RowKey) (Ticket, error) {
	r := p.replica
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.outbox.writable(); err != nil {
		return 0, err
	}
	if _, err := r.findSetAsideLocked(key); err != nil {
		return 0, err
	}
	return r.outbox.push(&waiting{Write: Write{Edits: r.setAside.remove(key)}, upkeep: true}), nil
}

func (r *replica) findSetAsideLocked(key RowKey) (Refusal, error) {
	if !r.warmLocked() {
		return Refusal{}, ErrCold
	}
	if r.view.digests.has(key.Digest()) {
		return Refusal{}, ErrDuplicate
	}
	i := r.setAside.index(key)
	if i < 0 {
		return Refusal{}, invalid("no write is set aside as %.40q", key)
	}
	return r.setAside.records[i].Refusal, nil
}

// refuseLocked tells the game of a write that the store has refused, and sets it aside.
func (r *replica) refuseLocked(w *waiting, verdict Verdict) {
	refusal := Refusal{Write: w.Write, Verdict: verdict}
	r.outbox.noteRefused(refusal)
	switch {
	case w.upkeep:
		// To set this aside as well would never end.
	case w.Crew != nil:
		r.counts.CrewRefused++
		r.events.raise(Event{Kind: CrewRefused, Ticket: w.Ticket, Err: verdict})
	default:
		refusal.Key = cmp.Or(w.Row.Key, RowKey(fmt.Sprintf("set-aside/%x/%d", r.writer, w.Ticket)))
		r.outbox.pushUpkeep(r.setAside.add(refusal))
		r.counts.Refused++
		r.events.raise(Event{Kind: Refused, Ticket: w.Ticket, Err: verdict})
	}
}

// refusedError names those of the refusals that are of this opening, and not of a crew.
func refusedError(refusals []Refusal) error {
	refusals = slices.DeleteFunc(refusals, func(r Refusal) bool { return r.Write.Ticket == 0 || r.Write.Crew != nil })
	if len(refusals) == 0 {
		return nil
	}
	first := refusals[0]
	if len(refusals) == 1 {
		return fmt.Errorf("the write %q was refused, and is set aside: %w", first.Key, first.Verdict)
	}
	return fmt.Errorf("%d writes were refused, and are set aside; first %q: %w", len(refusals), first.Key, first.Verdict)
}
