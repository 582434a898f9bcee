package profile

import (
	"cmp"
	"fmt"
	"slices"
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
	p.mu.Lock()
	defer p.mu.Unlock()
	var refusals []Refusal
	for _, r := range p.setAside.records {
		if !p.view.digests.has(r.Key.Digest()) {
			refusals = append(refusals, r.Refusal)
		}
	}
	for _, r := range p.outbox.refused {
		if r.Write.Crew != nil {
			refusals = append(refusals, r)
		}
	}
	slices.SortStableFunc(refusals, func(a, b Refusal) int { return cmp.Compare(a.Write.Ticket, b.Write.Ticket) })
	return refusals
}

// Retry posts a write that was set aside, with any further changes in the same row. Its
// errors are those of [Profile.Post], and the write stays set aside until it is accepted.
func (p *Profile) Retry(key RowKey, more ...Change) (Ticket, error) {
	p.mu.Lock()
	r, err := p.findSetAside(key)
	p.mu.Unlock()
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
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.writable(); err != nil {
		return 0, err
	}
	if _, err := p.findSetAside(key); err != nil {
		return 0, err
	}
	return p.enqueue(&waiting{Write: Write{Edits: p.setAside.remove(key)}, upkeep: true}), nil
}

func (p *Profile) findSetAside(key RowKey) (Refusal, error) {
	if !p.warm {
		return Refusal{}, ErrCold
	}
	if p.view.digests.has(key.Digest()) {
		return Refusal{}, ErrDuplicate
	}
	i := p.setAside.index(key)
	if i < 0 {
		return Refusal{}, invalid("no write is set aside as %.40q", key)
	}
	return p.setAside.records[i].Refusal, nil
}

// refuse tells the game of a write that the store has refused, and sets it aside.
func (p *Profile) refuse(w *waiting, verdict Verdict) {
	r := Refusal{Write: w.Write, Verdict: verdict}
	p.outbox.noteRefused(r)
	switch {
	case w.upkeep:
		// To set this aside as well would never end.
	case w.Crew != nil:
		p.stats.CrewRefused++
		p.raise(Event{Kind: CrewRefused, Ticket: w.Ticket, Err: verdict})
	default:
		r.Key = cmp.Or(w.Row.Key, RowKey(fmt.Sprintf("set-aside/%x/%d", p.writer, w.Ticket)))
		p.enqueueUpkeep(p.setAside.add(r))
		p.stats.Refused++
		p.raise(Event{Kind: Refused, Ticket: w.Ticket, Err: verdict})
	}
}

// enqueueUpkeep needs no room in the outbox, since it takes the place of a settled write.
func (p *Profile) enqueueUpkeep(edits []Edit) {
	if len(edits) > 0 {
		p.outbox.lastUpkeep = p.enqueue(&waiting{Write: Write{Edits: edits}, upkeep: true})
	}
}

// refusedError names the writes of this opening that are still set aside.
func (p *Profile) refusedError() error {
	refusals := slices.DeleteFunc(p.SetAside(), func(r Refusal) bool { return r.Write.Ticket == 0 || r.Write.Crew != nil })
	if len(refusals) == 0 {
		return nil
	}
	first := refusals[0]
	if len(refusals) == 1 {
		return fmt.Errorf("the write %q was refused, and is set aside: %w", first.Key, first.Verdict)
	}
	return fmt.Errorf("%d writes were refused, and are set aside; first %q: %w", len(refusals), first.Key, first.Verdict)
}
