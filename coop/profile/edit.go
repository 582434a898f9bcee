package profile

import (
	"encoding/binary"
	"math"

	"github.com/coopkit/coopkit/coop/profile/internal/wire"
)

// SectionID names a section for good. Those that begin with "coop." are this package's.
type SectionID string

// Entry is a named value in a section.
type Entry struct {
	Section SectionID
	Name    string
	Value   []byte
}

// EditOp is what an [Edit] does.
type EditOp uint8

// All but OpPut change only the first field of a value, and keep what a newer build has
// written after it.
const (
	// OpPut replaces the value. An empty one removes the entry.
	OpPut EditOp = iota + 1
	// OpAdd adds to a number, and stops at the ends of an int64.
	OpAdd
	// OpRaise makes a number at least so high.
	OpRaise
	// OpSet replaces a number.
	OpSet
	// OpText replaces a text with Value.
	OpText
)

// Edit changes one entry.
type Edit struct {
	Section SectionID
	Name    string
	Op      EditOp
	Number  int64
	Value   []byte
}

// Apply returns what the edit makes of a value, which it leaves as it is. An absent entry
// is an empty value, and so is a zero or an empty text with nothing after it.
func (e *Edit) Apply(old []byte) []byte {
	r := wire.Reader{Rest: old}
	var field []byte
	switch e.Op {
	case OpPut:
		return e.Value
	case OpText:
		r.Bytes()
		field = wire.Bytes(nil, e.Value)
	default:
		field = binary.AppendVarint(make([]byte, 0, 8), e.onNumber(r.Int()))
	}
	if field[0] == 0 && len(r.Rest) == 0 {
		return nil
	}
	return append(field, r.Rest...)
}

func (e *Edit) onNumber(n int64) int64 {
	switch {
	case e.Op == OpSet:
		return e.Number
	case e.Op == OpRaise:
		return max(n, e.Number)
	case !overflows(n, e.Number):
		return n + e.Number
	case e.Number > 0:
		return math.MaxInt64
	}
	return math.MinInt64
}

func overflows(a, b int64) bool { return (a+b > a) != (b > 0) }

// blind reports whether the edit is right whatever the entry holds.
func (e *Edit) blind() bool { return e.Op == OpAdd || e.Op == OpRaise }

func (e *Edit) place() place { return place{e.Section, e.Name} }

func (e *Edit) check() error {
	if e.Op < OpPut || e.Op > OpText {
		return invalid("no edit has the number %d", e.Op)
	}
	if len(e.Value) > MaxValue {
		return invalid("an entry holds at most %d bytes, not %d", MaxValue, len(e.Value))
	}
	if err := checkName("section", string(e.Section)); err != nil {
		return err
	}
	return checkName("name", e.Name)
}

// Change is one part of a [Profile.Post] or a [Profile.Save]. By itself it does nothing.
type Change struct {
	isMove bool
	move   Move
	edit   Edit
	// encode, if set, gives the edit its value.
	encode func(*Profile) ([]byte, error)
	err    error
}

func editing(section SectionID, name string, op EditOp, n int64) Change {
	return Change{edit: Edit{Section: section, Name: name, Op: op, Number: n}}
}

// gather makes a write of changes. The moves of one item are summed. It calls the game's
// codecs, so the lock must not be held.
func (p *Profile) gather(key RowKey, changes []Change) (Write, error) {
	w := Write{Row: Row{Key: key}}
	for i := range changes {
		switch c := &changes[i]; {
		case c.err != nil:
			return w, c.err
		case !c.isMove:
			if w.Edits == nil {
				w.Edits = make([]Edit, 0, len(changes)-i)
			}
			w.Edits = append(w.Edits, c.edit)
			if c.encode != nil {
				value, err := c.encode(p)
				if err != nil {
					return w, err
				}
				w.Edits[len(w.Edits)-1].Value = value
			}
		case !w.Row.add(c.move):
			return w, invalid("the amounts of %q overflow", c.move.Item)
		}
	}
	return w, w.Check()
}

func (r *Row) add(m Move) bool {
	for i := range r.Moves {
		if sum := &r.Moves[i]; sum.Item == m.Item {
			fits := !overflows(sum.Amount, m.Amount)
			sum.Amount += m.Amount
			return fits
		}
	}
	r.Moves = append(r.Moves, m)
	return true
}
