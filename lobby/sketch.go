package lobby

import (
	"bytes"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/coopkit/coopkit/content"
)

// A Sketch stands for the files of a content set in under 10 kB, however many they are. A peer
// takes its own files out of it, and is left with the names of those that differ.
//
// It is an invertible Bloom lookup table whose cells sample the files at rates from 1 to 2^-16.
// So whether one file differs or all do, some cell is left with exactly one. On the wire each cell
// is its length in a byte, and the XOR of its records without the zeros at the end. A sketch may be
// cut anywhere, which only makes a name less likely to be found.
type Sketch []byte

const (
	sketchRates = 16
	sketchCells = 1 + 8*sketchRates

	// A record is a checksum of the rest, an id of the file's name and hash, and the end of its name.
	sumSize    = 4
	idSize     = 6
	nameSize   = 64
	recordSize = sumSize + idSize + nameSize

	// mostNamed is how many files a message names.
	mostNamed = 5
)

// A record stands for one file. A cell has the same form.
type record [recordSize]byte

func newRecord(file string, hash content.Hash) (r record) {
	id := sha256.Sum256(append(hash[:], file...))
	copy(r[sumSize:sumSize+idSize], id[:])
	if len(file) > nameSize {
		const ellipsis = "..."
		file = ellipsis + strings.ToValidUTF8(file[len(file)-nameSize+len(ellipsis):], "")
	}
	copy(r[sumSize+idSize:], file)
	copy(r[:], r.checksum())
	return r
}

func (r *record) checksum() []byte {
	sum := sha256.Sum256(r[sumSize:])
	return sum[:sumSize]
}

// isPure reports whether a cell holds exactly one record.
func (r *record) isPure() bool { return bytes.Equal(r[:sumSize], r.checksum()) }

func (r *record) name() string { return string(bytes.TrimRight(r[sumSize+idSize:], "\x00")) }

// recordsOf names each file as it is on disk, which sets documents apart from other files.
func recordsOf(set *content.Set) []record {
	var records []record
	for _, name := range set.Names() {
		hash, _ := set.DocumentHash(name)
		records = append(records, newRecord(name+".json", hash))
	}
	for _, name := range set.Files() {
		hash, _ := set.DocumentHash(name)
		records = append(records, newRecord(strings.TrimPrefix(name, "./"), hash))
	}
	return records
}

// A table is the cells of a sketch, or the first of them.
type table []record

// toggle puts a record into its cells, or takes it out again. Cell 0 takes every record. The others
// come in rounds of 16, which take one record in 2, in 4, and so on.
func (t table) toggle(r record) {
	var draws [sha256.Size]byte // 16 bits for each cell of a round
	for i := range t {
		if i > 0 {
			rate := (i - 1) % sketchRates
			if rate == 0 {
				draws = sha256.Sum256(append(r[:sumSize+idSize:sumSize+idSize], byte(i)))
			}
			draw := uint16(draws[2*rate])<<8 | uint16(draws[2*rate+1])
			if draw>>(sketchRates-1-rate) != 0 {
				continue
			}
		}
		subtle.XORBytes(t[i][:], t[i][:], r[:])
	}
}

func sketchOf(set *content.Set) Sketch {
	cells := make(table, sketchCells)
	for _, r := range recordsOf(set) {
		cells.toggle(r)
	}
	var s Sketch
	for _, cell := range cells {
		used := bytes.TrimRight(cell[:], "\x00")
		s = append(append(s, byte(len(used))), used...)
	}
	return s
}

// cells reads as far as the sketch is whole.
func (s Sketch) cells() table {
	var cells table
	for len(s) > 0 && len(cells) < sketchCells {
		size := int(s[0])
		if size > recordSize || size >= len(s) {
			break
		}
		var cell record
		copy(cell[:], s[1:1+size])
		cells = append(cells, cell)
		s = s[1+size:]
	}
	return cells
}

// peel takes out the records that can be found, and reports whether those were all. Each empties
// a cell for good, unless the sketch is forged.
func (t table) peel() (found []record, all bool) {
	for range t {
		i := slices.IndexFunc(t, func(cell record) bool { return cell.isPure() })
		if i < 0 {
			break
		}
		found = append(found, t[i])
		t.toggle(t[i])
	}
	return found, len(t) > 0 && t[0] == record{}
}

// differences names files in which a set differs from the sketched one. Here and there say
// where the two are, as the reader of the message sees it.
func (s Sketch) differences(set *content.Set, here, there string) []string {
	cells := s.cells()
	ownRecords, ownNames := map[record]bool{}, map[string]bool{}
	for _, r := range recordsOf(set) {
		cells.toggle(r)
		ownRecords[r], ownNames[r.name()] = true, true
	}
	found, all := cells.peel()

	// A file that both have gives two records, and the other side's settles it.
	verdicts := map[string]string{}
	for _, r := range found {
		name := r.name()
		switch {
		case !ownNames[name]:
			verdicts[name] = "is only " + there
		case ownRecords[r] && all && verdicts[name] == "":
			verdicts[name] = "is only " + here
		default:
			verdicts[name] = "differs"
		}
	}
	names := slices.Sorted(maps.Keys(verdicts))
	var lines []string
	for _, name := range names[:min(len(names), mostNamed)] {
		lines = append(lines, fmt.Sprintf("%q %s", name, verdicts[name]))
	}
	unnamed := len(names) > mostNamed || !all
	if unnamed && len(lines) > 0 {
		lines = append(lines, "more files may differ")
	}
	return lines
}
