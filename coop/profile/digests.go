package profile

import (
	"encoding/binary"
	"math/bits"
)

// spareDigests is how many keys a table takes, at least, beyond those that were loaded.
const spareDigests = 4096

// digests is the set of every key in a ledger. They are hashes already, so they get a plain
// table, which is far quicker to build than a map. It never grows, which would take a frame's
// time: what it has no room for goes to a map, which grows by small steps.
type digests struct {
	// table has each digest at or after the place that its first bytes give. At least a
	// quarter of it is zero, which is no key's digest.
	table []Digest
	room  int
	more  map[Digest]bool
}

func newDigests(loaded []Digest) digests {
	size := 1 << bits.Len(uint(len(loaded)+spareDigests)*4/3)
	s := digests{make([]Digest, size), size / 4 * 3, map[Digest]bool{}}
	for _, d := range loaded {
		s.add(d)
	}
	return s
}

// find returns the place of a digest in the table, or the empty one where it belongs.
func (s *digests) find(d Digest) *Digest {
	mask := uint32(len(s.table) - 1)
	at := binary.LittleEndian.Uint32(d[:]) & mask
	for s.table[at] != d && s.table[at] != (Digest{}) {
		at = (at + 1) & mask
	}
	return &s.table[at]
}

func (s *digests) has(d Digest) bool { return *s.find(d) == d || s.more[d] }

func (s *digests) add(d Digest) {
	if s.room == 0 {
		s.more[d] = true
		return
	}
	s.room--
	*s.find(d) = d
}
