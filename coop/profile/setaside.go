package profile

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/coopkit/coopkit/coop/profile/internal/wire"
)

const setAsideSection SectionID = "coop.set-aside"

const maxSetAside = 1024

// setAside holds the refused writes, and makes the edits that keep them in the store. They
// are ordinary entries there, so every store, export and earlier build carries them.
type setAside struct {
	// records are oldest first.
	records []asideRecord
}

type asideRecord struct {
	Refusal
	// serial orders the records of all openings.
	serial uint64
	// chunks counts its entries, since a write may be larger than one.
	chunks int
}

func (s *setAside) index(key RowKey) int {
	return slices.IndexFunc(s.records, func(r asideRecord) bool { return r.Key == key })
}

// add keeps a refusal in place of any under its key, and returns the edits that store that.
func (s *setAside) add(refusal Refusal) []Edit {
	edits := s.remove(refusal.Key)
	if len(s.records) >= maxSetAside {
		edits = append(edits, s.remove(s.records[0].Key)...)
	}
	r := asideRecord{Refusal: refusal}
	if n := len(s.records); n > 0 {
		r.serial = s.records[n-1].serial + 1
	}
	for chunk := range slices.Chunk(r.encode(), MaxValue) {
		edits = append(edits, Entry{setAsideSection, chunkName(r.Key, r.chunks), chunk}.put())
		r.chunks++
	}
	s.records = append(s.records, r)
	return edits
}

// remove drops the record under a key, if there is one, and returns the edits that store that.
func (s *setAside) remove(key RowKey) (edits []Edit) {
	i := s.index(key)
	if i < 0 {
		return nil
	}
	for chunk := range s.records[i].chunks {
		edits = append(edits, Entry{setAsideSection, chunkName(key, chunk), nil}.put())
	}
	s.records = slices.Delete(s.records, i, i+1)
	return edits
}

// load takes the records of other openings from a new view. This opening's stay as they
// are, since the store may have refused to keep them.
func (s *setAside) load(v *view) {
	s.records = slices.DeleteFunc(s.records, func(r asideRecord) bool { return r.Write.Ticket == 0 })
	own := map[RowKey]bool{}
	for _, r := range s.records {
		own[r.Key] = true
	}
	for at := range v.entries {
		if at.section != setAsideSection || !strings.HasSuffix(at.name, "/0") {
			continue
		}
		r, ok := readAsideRecord(v, at.name)
		if ok && !own[r.Key] {
			s.records = append(s.records, r)
		}
	}
	sort.SliceStable(s.records, func(i, j int) bool {
		a, b := &s.records[i], &s.records[j]
		return cmp.Or(cmp.Compare(a.serial, b.serial), cmp.Compare(a.Key, b.Key)) < 0
	})
}

func chunkName(key RowKey, chunk int) string { return fmt.Sprintf("%x/%d", key.Digest(), chunk) }

func (r *asideRecord) encode() []byte {
	b := wire.Text(nil, string(r.Key))
	b = binary.AppendUvarint(b, r.serial)
	b = wire.Text(b, string(r.Verdict))
	return appendEdits(appendRow(b, r.Write.Row), r.Write.Edits)
}

// readAsideRecord reads the record whose first chunk has a name. One that this build cannot
// read stays in the store as it is.
func readAsideRecord(v *view, name string) (r asideRecord, ok bool) {
	first := wire.Reader{Rest: v.entries[place{setAsideSection, name}]}
	r.Key = RowKey(first.Text())
	if name != chunkName(r.Key, 0) {
		return r, false
	}
	in := &wire.Reader{Rest: slices.Clip(first.Rest)}
	for r.chunks = 1; ; r.chunks++ {
		chunk := v.entries[place{setAsideSection, chunkName(r.Key, r.chunks)}]
		if chunk == nil {
			break
		}
		in.Rest = append(in.Rest, chunk...)
	}
	r.serial = in.Uint()
	r.Verdict = Verdict(in.Text())
	r.Write.Row = readRow(in)
	for range in.Count() {
		e := Edit{Section: SectionID(in.Text()), Name: in.Text(), Op: EditOp(in.Uint()), Number: in.Int()}
		e.Value = append(e.Value, in.Bytes()...)
		if e.check() != nil {
			return r, false
		}
		r.Write.Edits = append(r.Write.Edits, e)
	}
	return r, !in.Failed && r.Write.Check() == nil
}
