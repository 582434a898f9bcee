package diff

import (
	"bytes"
	"strconv"
)

// maxDepth is where the comparison stops descending, and compares items whole.
const maxDepth = 64

// absent stands for an entry that only the other state has.
const absent = "absent"

// comparer reads two states side by side, once.
type comparer struct {
	differences
	path []segment
}

// items compares the first items of a and b, and returns what follows them.
func (c *comparer) items(a, b []byte) (restA, restB []byte) {
	headA, inA := open(a)
	headB, inB := open(b)
	for headA.kind == kindTag && headA == headB {
		a, b = inA, inB
		headA, inA = open(a)
		headB, inB = open(b)
	}
	if headA.kind == headB.kind && len(c.path) < maxDepth {
		switch headA.kind {
		case kindList:
			return c.lists(inA, inB, headA.n, headB.n)
		case kindMap:
			return c.maps(a, b)
		case kindBytes:
			c.byteStrings(inA[:headA.n], inB[:headB.n])
			return inA[headA.n:], inB[headB.n:]
		}
	}
	a, restA = cut(a)
	b, restB = cut(b)
	c.whole(a, b)
	return restA, restB
}

func (c *comparer) whole(a, b []byte) {
	if !bytes.Equal(a, b) && c.admit() {
		shownA, shownB := showApart(a, b)
		c.add(showPath(c.path), shownA, shownB)
	}
}

func (c *comparer) enter(s segment) { c.path = append(c.path, s) }
func (c *comparer) leave()          { c.path = c.path[:len(c.path)-1] }

func (c *comparer) lengths(a, b uint64) {
	if a != b && c.admit() {
		c.add("len("+showPath(c.path)+")", strconv.FormatUint(a, 10), strconv.FormatUint(b, 10))
	}
}

func (c *comparer) lists(a, b []byte, lenA, lenB uint64) (restA, restB []byte) {
	c.lengths(lenA, lenB)
	common := min(lenA, lenB)
	for i := range common {
		c.enter(segment{Index: i})
		a, b = c.items(a, b)
		c.leave()
	}
	restA, _ = skip(a, lenA-common)
	restB, _ = skip(b, lenB-common)
	return restA, restB
}

func (c *comparer) byteStrings(a, b []byte) {
	c.lengths(uint64(len(a)), uint64(len(b)))
	for i := sharedPrefix(a, b); i < min(len(a), len(b)) && c.admit(); i += 1 + sharedPrefix(a[i+1:], b[i+1:]) {
		c.enter(segment{Index: uint64(i)})
		c.add(showPath(c.path), strconv.Itoa(int(a[i])), strconv.Itoa(int(b[i])))
		c.leave()
	}
}

// maps merges two maps by their keys, which deterministic CBOR sorts.
func (c *comparer) maps(a, b []byte) (restA, restB []byte) {
	before := c.differences
	x, y := openMap(a), openMap(b)
	unmatched := false
	for x.key != nil || y.key != nil {
		order := bytes.Compare(x.key, y.key)
		switch {
		case order == 0:
			c.enter(segment{Key: x.key})
			x.rest, y.rest = c.items(x.rest, y.rest)
			c.leave()
			x.next()
			y.next()
		case y.key == nil || x.key != nil && order < 0:
			c.pass(&x, true)
		default:
			c.pass(&y, false)
		}
		unmatched = unmatched || order != 0
	}
	// A game's own marshaler may not sort, and then a key that seemed absent may not be.
	if unmatched && (x.unsorted || y.unsorted) {
		c.differences = before
		if len(c.path) > 0 && c.admit() {
			shownA, shownB := showApart(a[:len(a)-len(x.rest)], b[:len(b)-len(y.rest)])
			c.add(showPath(c.path), shownA, shownB)
		}
	}
	return x.rest, y.rest
}

// pass passes an entry that only one map has.
func (c *comparer) pass(e *entries, inA bool) {
	c.enter(segment{Key: e.key})
	if inA {
		c.lone(e.rest, nil)
	} else {
		c.lone(nil, e.rest)
	}
	c.leave()
	_, e.rest = cut(e.rest)
	e.next()
}

// lone takes an entry's values, of which one is nil.
func (c *comparer) lone(a, b []byte) {
	if c.admit() {
		c.add(showPath(c.path), showEntry(a), showEntry(b))
	}
}

func showEntry(value []byte) string {
	if _, whole := skip(value, 1); !whole {
		return absent
	}
	return show(value)
}

// entries is a place in a map.
type entries struct {
	// key is nil past the last entry, and rest starts with its value.
	key, rest []byte
	left      uint64
	unsorted  bool
}

func openMap(data []byte) entries {
	h, rest := open(data)
	e := entries{rest: rest, left: h.n}
	e.next()
	return e
}

// next reads a key, once rest is past the last value.
func (e *entries) next() {
	if e.left == 0 {
		e.key = nil
		return
	}
	last := e.key
	e.key, e.rest = cut(e.rest)
	e.left--
	e.unsorted = e.unsorted || bytes.Compare(last, e.key) >= 0
}
