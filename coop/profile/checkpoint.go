package profile

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/coopkit/coopkit/coop/profile/internal/wire"
)

// maxEntries is the most entries that a profile holds, in all of its sections.
const maxEntries = 100_000

// unsaved holds what has changed since the last checkpoint, folded for each entry.
type unsaved struct {
	// interval is the longest that an edit waits for a checkpoint.
	interval time.Duration
	edits    map[place]*pending
	// due is zero while there are no edits.
	due time.Time
	// saves counts the changes ever noted, and first is that count at the oldest edit.
	saves, first uint64
	// ticket is that of the last checkpoint.
	ticket      Ticket
	checkpoints uint64
}

// Save changes the view at once, and the store at the next checkpoint, or at once for a
// [Lock]. It is for counters and state that change often. A change that changes nothing
// causes no write. Coins and items move only by [Profile.Post].
func (p *Profile) Save(changes ...Change) error {
	if slices.ContainsFunc(changes, func(c Change) bool { return c.isMove }) {
		return invalid("an item moves only by a post, under a key")
	}
	w, err := p.gather("", changes)
	if err != nil {
		return err
	}
	return p.replica.save(w.Edits)
}

func (r *replica) save(edits []Edit) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.outbox.closed {
		return ErrClosed
	}
	if err := r.editableLocked(edits); err != nil {
		return err
	}
	if !r.warmLocked() {
		if err := r.outbox.writable(); err != nil { // edits that do not fold need room
			return err
		}
	}
	u := &r.unsaved
	due, urgent := u.due, false
	for _, e := range edits {
		if !r.warmLocked() {
			u.noteCold(e, &r.outbox)
		} else if !u.note(r.view, e) {
			continue
		}
		urgent = urgent || e.Section == lockoutSection
	}
	switch {
	case len(u.edits) == 0:
		u.due = time.Time{}
	case urgent:
		u.due = time.Now()
	case u.due.IsZero():
		u.due = time.Now().Add(u.interval)
	}
	if !u.due.Equal(due) {
		r.outbox.wakeDrainer()
		r.wakeWaitersLocked() // a Flush may wait for edits that were just undone
	}
	return nil
}

// editableLocked says why the view cannot take edits.
func (r *replica) editableLocked(edits []Edit) error {
	room := maxEntries - len(r.view.entries)
	for i := range edits {
		e := &edits[i]
		if !r.warmLocked() && !e.blind() {
			return fmt.Errorf("replacing %q in %q: %w", e.Name, e.Section, ErrCold)
		}
		if room < len(edits) && r.view.entries[e.place()] == nil && len(e.Apply(nil)) > 0 {
			room--
			if room < 0 {
				return fmt.Errorf("%w: a profile holds at most %d entries", ErrFull, maxEntries)
			}
		}
	}
	return nil
}

// note applies an edit to the view and folds it into the entry's pending one. It reports
// whether the entry changed.
func (u *unsaved) note(v *view, e Edit) bool {
	at := e.place()
	before := v.entries[at]
	v.edit(e)
	after := v.entries[at]
	sum := u.edits[at]
	changed := !bytes.Equal(before, after)
	if changed {
		u.count()
	}
	switch {
	case sum == nil && changed:
		u.edits[at] = newPending(e, before)
	case sum == nil:
	case changed && bytes.Equal(sum.before, after):
		delete(u.edits, at)
	case !sum.fold(e):
		// The counter has met an end of its range, where adds no longer sum.
		sum.fold(Edit{Section: e.Section, Name: e.Name, Op: OpSet, Number: number(after)})
	}
	return changed
}

// noteCold folds an edit that adds or raises without knowing the entry, so that a counter
// does not fill the outbox while the store is away.
func (u *unsaved) noteCold(e Edit, o *outbox) {
	sum := u.edits[e.place()]
	if sum != nil && sum.fold(e) {
		u.count()
		return
	}
	if sum != nil || len(u.edits) == maxEntries {
		u.checkpoint(o)
	}
	u.count()
	u.edits[e.place()] = newPending(e, nil)
}

func (u *unsaved) count() {
	u.saves++
	if len(u.edits) == 0 {
		u.edits, u.first = map[place]*pending{}, u.saves
	}
}

func number(value []byte) int64 { return (&wire.Reader{Rest: value}).Int() }

// replay puts the edits on top of a new view.
func (u *unsaved) replay(v *view) {
	for at, e := range u.edits {
		e.before = v.entries[at]
		v.edit(e.appendEdits(nil)...)
	}
}

// touches reports whether any of the edits is of an entry that is unsaved.
func (u *unsaved) touches(edits []Edit) bool {
	for i := range edits {
		if u.edits[edits[i].place()] != nil {
			return true
		}
	}
	return false
}

func (u *unsaved) isDue(now time.Time) bool { return len(u.edits) > 0 && !now.Before(u.due) }

// checkpoint moves the edits to the outbox, which has room for them even if full.
func (u *unsaved) checkpoint(o *outbox) {
	if len(u.edits) == 0 {
		return
	}
	w := &waiting{Write: Write{Edits: u.folded()}, saves: u.first}
	u.edits, u.due = nil, time.Time{}
	u.ticket = o.push(w)
	u.checkpoints++
}

func (u *unsaved) folded() []Edit {
	edits := make([]Edit, 0, len(u.edits))
	for _, e := range u.edits {
		edits = e.appendEdits(edits)
	}
	return edits
}

// savedThrough reports whether the store has judged the first so many changes of Save.
func (u *unsaved) savedThrough(saves uint64, o *outbox) bool {
	for _, w := range o.writes {
		if w.saves != 0 {
			return w.saves > saves
		}
	}
	return len(u.edits) == 0 || u.first > saves
}
