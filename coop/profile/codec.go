package profile

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/coopkit/coopkit/coop/profile/internal/wire"
)

// maxEdits is more than a checkpoint of a full profile has, at two for each entry.
const maxEdits = 1 << 18

// The bits that say what else a write has.
const (
	hasWipe = 1 << iota
	hasCrewOp
)

// AppendWrite appends a write as a [Spool] keeps it, and as a store may send it to a server.
func AppendWrite(b []byte, w *Write) []byte {
	var has byte
	if w.Wipe {
		has |= hasWipe
	}
	if w.Crew != nil {
		has |= hasCrewOp
	}
	b = append(binary.AppendUvarint(b, uint64(w.Ticket)), has)
	b = appendEdits(appendRow(b, w.Row), w.Edits)
	if op := w.Crew; op != nil {
		b = append(b, byte(op.Kind), byte(op.Rank))
		b = append(b, op.Crew[:]...)
		b = append(b, op.Actor[:]...)
		b = append(b, op.Target[:]...)
		b = wire.Text(b, op.Name)
	}
	return b
}

func appendEdits(b []byte, edits []Edit) []byte {
	b = binary.AppendUvarint(b, uint64(len(edits)))
	for _, e := range edits {
		b = wire.Text(b, string(e.Section))
		b = wire.Text(b, e.Name)
		b = binary.AppendUvarint(b, uint64(e.Op))
		b = binary.AppendVarint(b, e.Number)
		b = wire.Bytes(b, e.Value)
	}
	return b
}

// ParseWrite reads what [AppendWrite] wrote, from any source. The write shares data's memory,
// and has yet to pass [Write.Check].
func ParseWrite(data []byte) (Write, error) {
	r := &wire.Reader{Rest: data}
	w := Write{Ticket: Ticket(r.Uint())}
	has := r.Uint()
	w.Wipe = has&hasWipe != 0
	w.Row.Key = RowKey(r.Text())
	for range r.CountTo(maxEdits) {
		w.Row.Moves = append(w.Row.Moves, Move{Item(r.Text()), r.Int()})
	}
	for range r.CountTo(maxEdits) {
		e := Edit{Section: SectionID(r.Text()), Name: r.Text()}
		e.Op = EditOp(min(r.Uint(), math.MaxUint8))
		e.Number, e.Value = r.Int(), r.Bytes()
		w.Edits = append(w.Edits, e)
	}
	if has&hasCrewOp != 0 {
		w.Crew = readCrewOp(r)
	}
	if !r.Whole() || has > hasWipe|hasCrewOp {
		return Write{}, fmt.Errorf("%w: a write cannot be read", ErrDamaged)
	}
	return w, nil
}

func readCrewOp(r *wire.Reader) *CrewOp {
	op := &CrewOp{Kind: CrewOpKind(r.Byte()), Rank: CrewRank(r.Byte())}
	r.Fill(op.Crew[:])
	r.Fill(op.Actor[:])
	r.Fill(op.Target[:])
	op.Name = r.Text()
	return op
}

// size is about the bytes that [AppendWrite] takes.
func (w *Write) size() int {
	const framing = 16
	size := framing + len(w.Row.Key) + len(w.Row.Moves)*(framing+MaxName)
	for i := range w.Edits {
		e := &w.Edits[i]
		size += framing + len(e.Section) + len(e.Name) + len(e.Value)
	}
	return size
}
