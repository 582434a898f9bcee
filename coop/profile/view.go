package profile

import (
	"slices"

	"github.com/coopkit/coopkit/coop"
)

// place is where an entry is.
type place struct {
	section SectionID
	name    string
}

// view is the store's last snapshot with all that has been written since. Values are
// replaced and never changed, so they may be read without the lock.
type view struct {
	entries     map[place][]byte
	balances    map[Item]int64
	digests     digests
	ties        ties
	crew        Crew
	invitations []Crew
}

// newView takes a snapshot as it is. No rule runs, so nothing is earned again.
func newView(s *Snapshot) (*view, error) {
	v := &view{
		entries:  make(map[place][]byte, len(s.Entries)),
		balances: make(map[Item]int64, len(s.Balances)),
		digests:  newDigests(s.Digests),
		crew:     s.Crew, invitations: s.Invitations,
	}
	for _, e := range s.Entries {
		v.entries[place{e.Section, e.Name}] = e.Value
	}
	for _, b := range s.Balances {
		v.balances[b.Item] = b.Amount
	}
	var err error
	v.ties, err = decodeTies(v.entries[tiesPlace])
	return v, err
}

// judge says what the store will say of a row, and which move stands in its way.
func (v *view) judge(row Row, digest Digest) (Verdict, Move) {
	if v.digests.has(digest) {
		return Duplicate, Move{}
	}
	for _, m := range row.Moves {
		if _, verdict := m.Apply(v.balances[m.Item]); verdict != Applied {
			return verdict, m
		}
	}
	return Applied, Move{}
}

func (v *view) post(row Row, digest Digest) {
	v.digests.add(digest)
	for _, m := range row.Moves {
		v.balances[m.Item] += m.Amount
		if v.balances[m.Item] == 0 {
			delete(v.balances, m.Item)
		}
	}
}

func (v *view) edit(edits ...Edit) {
	for i := range edits {
		at := edits[i].place()
		if value := edits[i].Apply(v.entries[at]); len(value) > 0 {
			v.entries[at] = value
		} else {
			delete(v.entries, at)
		}
	}
}

// replay puts a waiting write on top of a new snapshot.
func (v *view) replay(w *waiting) {
	switch {
	case w.Crew != nil:
		v.operate(w.Crew)
		return
	case w.tie != nil:
		// The edit replaces all of the ties, so it is made anew to keep those of another writer.
		w.Edits = v.retie(*w.tie)
	case w.Row.Key != "":
		digest := w.Row.Key.Digest()
		if verdict, _ := v.judge(w.Row, digest); verdict != Applied {
			return
		}
		v.post(w.Row, digest)
	}
	v.edit(w.Edits...)
	// A merge writes the ties whole.
	if w.tie == nil && slices.ContainsFunc(w.Edits, func(e Edit) bool { return e.place() == tiesPlace }) {
		if merged, err := decodeTies(v.entries[tiesPlace]); err == nil {
			v.ties = merged
		}
	}
}

// operate shows an operation as done. Ranks are the store's to check: those here may be old.
func (v *view) operate(op *CrewOp) {
	if op.Kind == CrewJoin || op.Kind == CrewLeave {
		if i := slices.IndexFunc(v.invitations, func(c Crew) bool { return c.ID == op.Crew }); i >= 0 {
			if op.Kind == CrewJoin && v.crew.ID == (CrewID{}) {
				v.crew = Crew{ID: op.Crew, Name: v.invitations[i].Name}
			}
			v.invitations = slices.Delete(v.invitations, i, i+1)
		}
	}
	if op.Crew == v.crew.ID || op.Kind == CrewFound && v.crew.ID == (CrewID{}) {
		v.crew.change(op)
	}
	if v.crew.Rank(op.Actor) < RankMember {
		v.crew = Crew{}
	}
}

func (v *view) tie(player coop.PlayerKey) TieKind {
	if i, found := v.ties.find(player); found {
		return v.ties.list[i].Kind
	}
	return NoTie
}
