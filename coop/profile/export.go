package profile

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/coopkit/coopkit/coop/profile/internal/wire"
)

// MaxExport is the most bytes in an export.
const MaxExport = 64 << 20

const (
	exportMagic = "coopkit profile\n"
	// maxExported bounds the entries and the rows, which take more memory than bytes.
	maxExported = 2_000_000
)

// Export flushes, and returns the profile's entries and journal as one file for [Import].
// Equal profiles give equal bytes. The file holds the player's secret in the clear:
// whoever reads it can pass for the player. The crew stays with the store.
//
// It fails while the store cannot be reached or written.
func (p *Profile) Export(ctx context.Context) ([]byte, error) {
	snapshot, err := p.stored(ctx)
	if err != nil {
		return nil, fmt.Errorf("exporting the profile: %w", err)
	}
	data := encodeExport(Secret(p.private().Seed()), &snapshot)
	if len(data) > MaxExport || max(len(snapshot.Journal), len(snapshot.Entries)) > maxExported {
		return nil, fmt.Errorf("exporting the profile: its %d rows take %d bytes, and the limits are %d and %d", len(snapshot.Journal), len(data), maxExported, MaxExport)
	}
	return data, nil
}

func encodeExport(secret Secret, s *Snapshot) []byte {
	b := append(binary.AppendUvarint([]byte(exportMagic), wire.Format), secret[:]...)
	b = binary.AppendUvarint(b, uint64(len(s.Entries)))
	for _, e := range s.Entries {
		b = wire.Bytes(wire.Text(wire.Text(b, string(e.Section)), e.Name), e.Value)
	}
	b = binary.AppendUvarint(b, uint64(len(s.Journal)))
	for _, row := range s.Journal {
		b = appendRow(b, row)
	}
	sum := sha256.Sum256(b)
	return append(b, sum[:]...)
}

func appendRow(b []byte, row Row) []byte {
	b = binary.AppendUvarint(wire.Text(b, string(row.Key)), uint64(len(row.Moves)))
	for _, m := range row.Moves {
		b = binary.AppendVarint(wire.Text(b, string(m.Item)), m.Amount)
	}
	return b
}

// readRow stops at one move too many, which the row's check refuses.
func readRow(r *wire.Reader) Row {
	row := Row{Key: RowKey(r.Text())}
	for range min(r.Count(), maxMoves+1) {
		row.Moves = append(row.Moves, Move{Item(r.Text()), r.Int()})
	}
	return row
}

// unsealExport returns what follows the version, in an export that is whole.
func unsealExport(data []byte) (*wire.Reader, error) {
	end := len(data) - sha256.Size
	switch {
	case len(data) > MaxExport:
		return nil, fmt.Errorf("%w: an export has at most %d bytes", ErrDamaged, MaxExport)
	case !bytes.HasPrefix(data, []byte(exportMagic)):
		return nil, fmt.Errorf("%w: it does not begin as an export does", ErrDamaged)
	case end < len(exportMagic) || sha256.Sum256(data[:end]) != [sha256.Size]byte(data[end:]):
		return nil, fmt.Errorf("%w: the export was cut short or changed", ErrDamaged)
	}
	r := &wire.Reader{Rest: data[len(exportMagic):end]}
	if format := r.Uint(); format > wire.Format {
		return nil, fmt.Errorf("%w: it has format %d, and this build reads %d", ErrNewer, format, wire.Format)
	}
	return r, nil
}

// decodeExport returns the writes that make an export's profile, having checked that a
// store will take them all.
func decodeExport(data []byte) (secret Secret, s Snapshot, err error) {
	r, err := unsealExport(data)
	if err != nil {
		return secret, s, err
	}
	r.Fill(secret[:])
	if s.Entries, err = decodeEntries(r); err == nil {
		s.Journal, err = decodeJournal(r, &s)
	}
	if err != nil {
		return Secret{}, s, fmt.Errorf("%w: %s", ErrDamaged, err.Error())
	}
	if secret == (Secret{}) || !bytes.Equal(encodeExport(secret, &s), data) {
		return Secret{}, s, fmt.Errorf("%w: the export is not laid out as format %d", ErrDamaged, wire.Format)
	}
	return secret, s, nil
}

// restoring returns the writes that make a profile of an export's snapshot.
func restoring(s *Snapshot) []Write {
	writes := make([]Write, 2, 2+len(s.Journal))
	writes[0], writes[1] = Write{Ticket: 1, Wipe: true}, Write{Ticket: 2}
	for _, e := range s.Entries {
		writes[1].Edits = append(writes[1].Edits, e.put())
	}
	for _, row := range s.Journal {
		writes = append(writes, Write{Ticket: Ticket(len(writes) + 1), Row: row})
	}
	return writes
}

func (e Entry) put() Edit { return Edit{Section: e.Section, Name: e.Name, Op: OpPut, Value: e.Value} }

func decodeEntries(r *wire.Reader) (entries []Entry, err error) {
	var last Entry
	for range r.CountTo(maxExported) {
		e := Entry{SectionID(r.Text()), r.Text(), r.Bytes()}
		if err := new(e.put()).check(); err != nil {
			return nil, err
		}
		inOrder := cmp.Or(cmp.Compare(last.Section, e.Section), cmp.Compare(last.Name, e.Name)) < 0
		if len(e.Value) == 0 || !inOrder {
			return nil, fmt.Errorf("the entry %q in %q is empty or out of order", e.Name, e.Section)
		}
		entries, last = append(entries, e), e
	}
	return entries, nil
}

func decodeJournal(r *wire.Reader, s *Snapshot) (journal []Row, err error) {
	v, err := newView(s)
	if err != nil {
		return nil, err
	}
	for range r.CountTo(maxExported) {
		row := readRow(r)
		if err := row.check(); err != nil {
			return nil, err
		}
		digest := row.Key.Digest()
		if verdict, _ := v.judge(row, digest); verdict != Applied {
			return nil, fmt.Errorf("the row %q is %s", row.Key, string(verdict))
		}
		v.post(row, digest)
		journal = append(journal, row)
	}
	return journal, nil
}
