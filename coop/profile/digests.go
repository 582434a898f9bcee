package profile

import (
	"encoding/binary"
	"math/bits"
)

// digests is the set of every key in a ledger. Those that were loaded are hashes already, so
// they get a plain table, which is far quicker to build than a map.
type digests struct {
	loaded []Digest
	// table has, at or after the place that a digest's first bytes give, its index plus one.
	// At least half of it is zero.
	table []uint32
	added map[Digest]struct{}
}

func newDigests(loaded []Digest) digests {
	s := digests{loaded, make([]uint32, 2<<bits.Len(uint(len(loaded)))), map[Digest]struct{}{}}
	for i, d := range loaded {
		s.table[s.find(d)] = uint32(i + 1)
	}
	return s
}

// find returns the place of a digest in the table, or the empty one where it belongs.
func (s *digests) find(d Digest) uint32 {
	mask := uint32(len(s.table) - 1)
	at := binary.LittleEndian.Uint32(d[:]) & mask
	for s.table[at] != 0 && s.loaded[s.table[at]-1] != d {
		at = (at + 1) & mask
	}
	return at
}

func (s *digests) has(d Digest) bool {
	_, added := s.added[d]
	return added || s.table[s.find(d)] != 0
}

func (s *digests) add(d Digest) { s.added[d] = struct{}{} }
