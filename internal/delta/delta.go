// Package delta fetches data of which the receiver has a near copy, as zsync does.
//
// The owner gives an [Index] of its blocks. The receiver makes a [Patch] of that and its own
// copy, and asks for the blocks that it lacks. Blocks end where the bytes say, and not at fixed
// offsets, so an insertion changes only the block that it is in.
package delta

import (
	"encoding/binary"
	"errors"
	"iter"
	"math/bits"

	"github.com/cespare/xxhash/v2"
)

// Index has each block's size(4) and hash(8).
type Index []byte

const entrySize = 12

// Wanted has a bit for each block of an index.
type Wanted []byte

func (w Wanted) has(block int) bool { return block/8 < len(w) && w[block/8]>>(block%8)&1 != 0 }

// gear gives each byte a number that looks random, for a rolling hash.
func gear() (table [256]uint64) {
	for i := range table {
		table[i] = xxhash.Sum64([]byte{byte(i)})
	}
	return table
}

// blocks cuts data as the owner of so many bytes does. The usual block is about twice their
// square root, so that the index and a few blocks are both small.
func blocks(data []byte, total int) iter.Seq[[]byte] {
	shift := max(8, bits.Len(uint(total))/2)
	least, most, table := 1<<shift, 8<<shift, gear()
	return func(yield func([]byte) bool) {
		for len(data) > 0 {
			size, end := min(least, len(data)), min(most, len(data))
			// The hash is of the last 64 bytes, so those before the least size count too.
			var rolling uint64
			for _, b := range data[max(0, size-64):size] {
				rolling = rolling<<1 + table[b]
			}
			for ; size < end && rolling>>(64-shift) != 0; size++ {
				rolling = rolling<<1 + table[data[size]]
			}
			if !yield(data[:size]) {
				return
			}
			data = data[size:]
		}
	}
}

// IndexOf returns that of some data.
func IndexOf(data []byte) (index Index) {
	for block := range blocks(data, len(data)) {
		index = binary.LittleEndian.AppendUint32(index, uint32(len(block)))
		index = binary.LittleEndian.AppendUint64(index, xxhash.Sum64(block))
	}
	return index
}

func (x Index) len() int { return len(x) / entrySize }

func (x Index) at(block int) (size int, hash uint64) {
	entry := x[block*entrySize:]
	return int(binary.LittleEndian.Uint32(entry) & (1<<31 - 1)), binary.LittleEndian.Uint64(entry[4:])
}

// Select returns the wanted blocks of the data that an index is of, one after the other.
func (x Index) Select(data []byte, wanted Wanted) (selected []byte) {
	for block := range x.len() {
		size, _ := x.at(block)
		if wanted.has(block) {
			selected = append(selected, data[:size]...)
		}
		data = data[size:]
	}
	return selected
}

// Patch is the owner's data, as far as the receiver has it.
type Patch struct {
	// Wanted are the blocks to ask for, which have Size bytes.
	Wanted Wanted
	Size   int
	// Data is right in its first Known bytes, once the wanted blocks are in.
	Data  []byte
	Known int

	index Index
	// repeats are the places of blocks that are wanted elsewhere, as a flat stretch of a map has many.
	repeats []repeat
}

type repeat struct{ place, first []byte }

// ErrDamaged is an index or a block that cannot be the owner's.
var ErrDamaged = errors.New("the blocks do not fit their index")

// NewPatch takes an untrusted index, of data of at most limit bytes. It wants the first blocks
// that own lacks, until they come to enough bytes.
func NewPatch(index Index, own []byte, limit, enough int) (*Patch, error) {
	total := 0
	for block := range index.len() {
		size, _ := index.at(block)
		if size == 0 || size > limit-total {
			return nil, ErrDamaged
		}
		total += size
	}
	has := map[uint64][]byte{}
	for block := range blocks(own, total) {
		has[xxhash.Sum64(block)] = block
	}
	p := &Patch{Wanted: make(Wanted, index.len()/8+1), Data: make([]byte, total), index: index}
	coming := map[uint64][]byte{}
	for block := range index.len() {
		size, hash := index.at(block)
		switch place := p.Data[p.Known:][:size]; {
		case len(has[hash]) == size:
			copy(place, has[hash])
		case len(coming[hash]) == size:
			p.repeats = append(p.repeats, repeat{place, coming[hash]})
		case p.Size >= enough:
			return p, nil
		default:
			p.Wanted[block/8] |= 1 << (block % 8)
			p.Size += size
			coming[hash] = place
		}
		p.Known += size
	}
	return p, nil
}

// Fill takes what the owner's Select has returned.
func (p *Patch) Fill(selected []byte) error {
	if len(selected) != p.Size {
		return ErrDamaged
	}
	data := p.Data
	for block := range p.index.len() {
		size, hash := p.index.at(block)
		if p.Wanted.has(block) {
			if xxhash.Sum64(selected[:size]) != hash {
				return ErrDamaged
			}
			selected = selected[copy(data[:size], selected):]
		}
		data = data[size:]
	}
	for _, r := range p.repeats {
		copy(r.place, r.first)
	}
	return nil
}
