package profile

import (
	"bytes"
	"fmt"
	"slices"
)

// Conflicting is the verdict under which [Merge] sets aside the entries that both profiles have.
const Conflicting Verdict = "conflicts with the store's"

// A store takes about so many bytes for a row and for an entry, beyond those of the write.
const (
	rowOverhead  = 72
	editOverhead = 40
)

// MergeOptions say how two profiles of one player stand to each other.
type MergeOptions struct {
	// Spooled has the records of a [Spool], which will reach the store first.
	Spooled [][]byte
	// Disjoint says that the local profile began empty, so that its counts add to the store's.
	// Otherwise it may be a copy, and the higher count stands.
	Disjoint bool
	// Room is the bytes that the store still takes of this player. What is set aside must also
	// fit in a quarter of the player's whole quota.
	Room int64
}

// Merge returns the records for a [Spool] that add a local profile, with its journal, to the
// one in a store. Rows count once by their keys, and ties are joined. Any other entry that the
// two disagree on is set aside as [Conflicting]. The error is an [ErrFull] if there is no room.
func Merge(local, stored *Snapshot, options MergeOptions) (map[Ticket][]byte, error) {
	v, err := newView(stored)
	if err != nil {
		return nil, err
	}
	var last Ticket
	var all []Write
	for _, record := range options.Spooled {
		w, err := parseRecord(record)
		if err != nil {
			return nil, err
		}
		v.replay(w)
		last, all = w.Ticket, append(all, w.Write)
	}
	// A journal that the store has all of may have been merged before, from a copy of the same
	// folder. It may also be new play with only rows that every profile gets, such as a gift.
	isNew := func(row Row) bool { return !v.digests.has(row.Key.Digest()) }
	maybeMerged := len(local.Journal) > 0 && !slices.ContainsFunc(local.Journal, isNew)
	m := merger{view: v, writer: newWriter(), disjoint: options.Disjoint, maybeMerged: maybeMerged}
	writes, err := m.merge(local)
	if err != nil {
		return nil, err
	}
	needed := storedSize(append(all, writes...))
	if len(writes) > 0 && needed > options.Room {
		return nil, fmt.Errorf("%w: the local profile needs about %d bytes, and the store has %d left for it", ErrFull, needed, options.Room)
	}
	if err := m.checkSetAside(stored, options.Room); err != nil {
		return nil, err
	}
	records := map[Ticket][]byte{}
	for _, w := range writes {
		last++
		w.Ticket = last
		records[last] = (&waiting{Write: w, writer: m.writer}).record()
	}
	return records, nil
}

// storedSize errs on the high side.
func storedSize(writes []Write) (size int64) {
	items := map[Item]bool{}
	var encoded []byte
	for i := range writes {
		w := &writes[i]
		encoded = AppendWrite(encoded[:0], w)
		size += int64(len(encoded) + rowOverhead + editOverhead*len(w.Edits))
		for _, m := range w.Row.Moves {
			items[m.Item] = true
		}
	}
	return size + int64(len(items)+4)*(rowOverhead+MaxName)
}

// merger gathers the edits that add a local profile's entries to a view of the store's.
type merger struct {
	view             *view
	writer           WriterID
	disjoint         bool
	maybeMerged      bool
	edits, conflicts []Edit
}

func (m *merger) merge(local *Snapshot) (writes []Write, err error) {
	for _, e := range local.Entries {
		if err := m.entry(e); err != nil {
			return nil, err
		}
	}
	if len(m.conflicts) > 0 {
		key := RowKey(fmt.Sprintf("merge/%x", m.writer))
		m.edits = append(m.edits, new(setAside).add(Refusal{Write: Write{Edits: m.conflicts}, Verdict: Conflicting, Key: key})...)
	}
	if len(m.edits) > 0 {
		writes = append(writes, Write{Edits: m.edits})
	}
	for _, row := range local.Journal {
		if !m.view.digests.has(row.Key.Digest()) {
			writes = append(writes, Write{Row: row})
		}
	}
	return writes, nil
}

// checkSetAside fails if the store might have no room for what the edits set aside. It would
// then refuse all of them, after the local profile is gone.
func (m *merger) checkSetAside(stored *Snapshot, room int64) error {
	var added, used, kept int64
	for _, e := range m.edits {
		if e.Section == setAsideSection {
			added += int64(rowOverhead + len(e.Name) + len(e.Value))
		}
	}
	for at, value := range m.view.entries {
		if at.section == setAsideSection {
			used += int64(rowOverhead + len(at.name) + len(value))
		}
	}
	for _, e := range stored.Entries {
		if e.Section != setAsideSection {
			kept += int64(len(e.Name) + len(e.Value))
		}
	}
	// The store does not tell its quota, which is at least the room and what is kept.
	left := max(0, room/4+kept/4-used)
	if added > left {
		return fmt.Errorf("%w: the merge would set aside about %d bytes, and the store has %d left for that", ErrFull, added, left)
	}
	return nil
}

var (
	// summedSections hold numbers that are only ever added to, and rankedSections the other numbers.
	summedSections = []SectionID{progressionSection, questSection}
	rankedSections = []SectionID{unlockSection, counterSection, questDoneSection, explorationSection, wardrobeSection, pitySection, lockoutSection}
)

func (m *merger) entry(e Entry) error {
	at := place{e.Section, e.Name}
	stored := m.view.entries[at]
	summed := slices.Contains(summedSections, e.Section)
	numeric := func(op EditOp, n int64) Edit { return Edit{Section: e.Section, Name: e.Name, Op: op, Number: n} }
	switch {
	case stored == nil:
		m.edits = append(m.edits, e.put())
	case at == tiesPlace:
		return m.ties(e.Value)
	case summed && m.disjoint && !m.maybeMerged:
		m.edits = append(m.edits, numeric(OpAdd, number(e.Value)))
	case summed || slices.Contains(rankedSections, e.Section):
		if number(e.Value) > number(stored) {
			m.edits = append(m.edits, numeric(OpRaise, number(e.Value)))
		}
		// Only the game knows whether a counter is a sum or a best, and only the player whether
		// the folder was merged before. A retry makes it the sum.
		maybeSum := summed || e.Section == counterSection
		if maybeSum && m.disjoint {
			m.conflicts = append(m.conflicts, numeric(OpAdd, min(number(e.Value), number(stored))))
		}
	case !bytes.Equal(stored, e.Value):
		m.conflicts = append(m.conflicts, e.put())
	}
	return nil
}

// ties lets a block on either side stand.
func (m *merger) ties(value []byte) error {
	local, err := decodeTies(value)
	if err != nil {
		return err
	}
	var edits []Edit
	for _, tie := range local.list {
		stored := m.view.tie(tie.Player)
		if stored == NoTie || tie.Kind == Blocked && stored != Blocked {
			edits = m.view.retie(tie.Tie)
		}
	}
	if len(edits) > 0 && len(edits[0].Value) > MaxValue {
		return fmt.Errorf("%w: the two profiles have too many ties between them", ErrFull)
	}
	m.edits = append(m.edits, edits...)
	return nil
}
