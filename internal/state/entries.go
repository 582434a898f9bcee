package state

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"sort"
	"unsafe"
)

// entry is one of a map's. Its key is saved in a stretch of the encoder's keys.
type entry struct {
	// prefix is the start of the key, which settles most comparisons.
	prefix     uint64
	start, end int
	// value is its index in the row of the map's values.
	value int
}

// order sorts a map's entries.
type order struct {
	keys    []byte
	entries []entry
}

func (o *order) key(i int) []byte { return o.keys[o.entries[i].start:o.entries[i].end] }
func (o *order) Len() int         { return len(o.entries) }
func (o *order) Swap(i, j int)    { o.entries[i], o.entries[j] = o.entries[j], o.entries[i] }

func (o *order) Less(i, j int) bool {
	if a, b := o.entries[i].prefix, o.entries[j].prefix; a != b {
		return a < b
	}
	return bytes.Compare(o.key(i), o.key(j)) < 0
}

// mapEntries writes them in the order of their saved keys, which also decides the ids of their targets.
func (e *encoder) mapEntries(n *node, m reflect.Value) {
	field, firstKey, first := e.field, len(e.keys), len(e.entries)
	values := e.collect(n, m)
	e.order = order{e.keys, e.entries[first:]}
	if e.order.Len() >= worthRadix {
		e.sortByPrefix(e.order.entries)
	}
	sort.Sort(&e.order) // this is quick on what is in order
	sorted := e.order
	for i, entry := range sorted.entries {
		if i > 0 && !sorted.Less(i-1, i) {
			fail("%s has two keys that are saved alike, as NaNs are", field)
		}
		e.field = field
		e.out = append(e.out, sorted.key(i)...)
		e.row(n.elem, n.elem.at(values, entry.value), 1)
	}
	e.keys, e.entries = e.keys[:firstKey], e.entries[:first]
}

func (e *encoder) collect(n *node, m reflect.Value) (values unsafe.Pointer) {
	key := e.slabs[n.key.index].take(1)
	values = e.slabs[n.elem.index].take(m.Len())
	keyValue := e.slabs.value(n.key, key)
	e.out, e.keys = e.keys, e.out
	for i, entries := 0, m.MapRange(); entries.Next(); i++ {
		start := len(e.out)
		keyValue.SetIterKey(entries)
		e.slabs.value(n.elem, n.elem.at(values, i)).SetIterValue(entries)
		e.row(n.key, key, 1)
		end := len(e.out)
		e.out = binary.BigEndian.AppendUint64(e.out, 0)
		e.entries = append(e.entries, entry{binary.BigEndian.Uint64(e.out[start:]), start, end, i})
		e.out = e.out[:end]
	}
	e.out, e.keys = e.keys, e.out
	return values
}

const worthRadix = 128

// sortByPrefix is a radix sort, which passes over the bytes that all keys share.
func (e *encoder) sortByPrefix(entries []entry) {
	var varying uint64
	for i := range entries {
		varying |= entries[i].prefix ^ entries[0].prefix
	}
	for shift := 0; shift < 64; shift += 8 {
		if byte(varying>>shift) == 0 {
			continue
		}
		e.unsorted = append(e.unsorted[:0], entries...)
		var next [257]int
		for i := range entries {
			next[int(byte(entries[i].prefix>>shift))+1]++
		}
		for b := range 256 {
			next[b+1] += next[b]
		}
		for _, moved := range e.unsorted {
			place := &next[byte(moved.prefix>>shift)]
			entries[*place] = moved
			*place++
		}
	}
}
