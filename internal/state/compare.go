package state

import (
	"bytes"
	"slices"
	"sort"
)

// Segment is a step down a path: a field's name or a map's key in CBOR, or if that is nil an index.
type Segment struct {
	Key   []byte
	Index uint64
}

// Difference is a place where two saved states differ.
type Difference struct {
	Path []Segment
	// A and B are the start of each value, as CBOR, or nil for an entry that a map lacks.
	A, B []byte
	// Lengths says that they are the lengths of a slice.
	Lengths bool
}

// IsSaved reports whether data begins as what the default Save writes.
func IsSaved(data []byte) bool { return bytes.HasPrefix(data, []byte(magic)) }

// Compare reads two saved states of one build side by side, with no need of its types, and gives
// found each difference until that returns false. It reads no further than the first known bytes of b.
// The data may be anyone's.
func Compare(a, b []byte, known int, found func(Difference) bool) (err error) {
	defer catch(&err)
	c := comparer{a: reader{data: a}, b: reader{data: b}, unknown: len(b) - known, found: found}
	root := &c.a.head()[0]
	if head := len(a) - len(c.a.data); !bytes.Equal(a[:head], c.b.take(head)) {
		fail("the states have different types")
	}
	c.a.targets, c.b.targets = []*shape{root}, []*shape{root}
	c.pairs = []pair{{}}
	var nextA, nextB int
	for i := 0; i < len(c.pairs); i++ { //nolint:intrange // the list grows meanwhile
		p := c.pairs[i]
		c.a.skipTargets(nextA, p.a)
		c.b.skipTargets(nextB, p.b)
		nextA, nextB = p.a+1, p.b+1
		c.origin = p.path
		c.value(c.a.targets[p.a])
	}
	return nil
}

// longValue is more bytes than a report shows of one.
const longValue = 256

type comparer struct {
	a, b reader
	// unknown counts the bytes at b's end that may be wrong.
	unknown int
	found   func(Difference) bool

	// pairs are the targets that one pointer first led to in both states, in the order of both.
	pairs []pair
	// origin is the path to the target in hand, and stack the way from there.
	origin *path
	stack  []place
}

type pair struct {
	a, b int
	path *path
}

// place is a step of a path, in the saved form.
type place struct {
	name     string
	key      []byte
	keyShape *shape
	index    int
	// path is nil until something needs it, which spares most values an allocation.
	path *path
}

type path struct {
	place
	parent *path
}

func (c *comparer) here() *path {
	i := len(c.stack)
	for i > 0 && c.stack[i-1].path == nil {
		i--
	}
	last := c.origin
	if i > 0 {
		last = c.stack[i-1].path
	}
	for ; i < len(c.stack); i++ {
		last = &path{c.stack[i], last}
		c.stack[i].path = last
	}
	return last
}

func (c *comparer) enter(p place) {
	c.a.depth.enter()
	c.stack = append(c.stack, p)
}

func (c *comparer) leave() {
	c.a.depth.leave()
	c.stack = c.stack[:len(c.stack)-1]
}

func (c *comparer) within(p place, s *shape) {
	c.enter(p)
	c.value(s)
	c.leave()
}

// report takes a difference whose bytes in b have just been read.
func (c *comparer) report(d Difference) {
	c.reportAt(len(c.b.data), d)
}

// reportAt takes one that shows before the last so many bytes of b.
func (c *comparer) reportAt(left int, d Difference) {
	if left < c.unknown {
		fail("the rest is not known")
	}
	for p := c.here(); p != nil; p = p.parent {
		segment := Segment{Index: uint64(p.index)}
		if p.keyShape != nil {
			segment.Key = sample(p.keyShape, p.key)
		} else if p.name != "" {
			segment.Key = appendText(nil, cborText, p.name)
		}
		d.Path = append(d.Path, segment)
	}
	slices.Reverse(d.Path)
	if !c.found(d) {
		fail("there are more differences")
	}
}

func (c *comparer) value(s *shape) {
	a, b := c.a.data, c.b.data
	if s.fixed && bytes.Equal(c.a.take(int(s.least)), c.b.take(int(s.least))) {
		return
	}
	c.a.data, c.b.data = a, b
	if c.inside(s) {
		return
	}
	c.a.data, c.b.data = a, b
	savedA, savedB := c.a.cut(s), c.b.cut(s)
	if bytes.Equal(savedA, savedB) {
		return
	}
	// A long string may differ in its known start.
	known, left := min(len(savedB), len(b)-c.unknown), len(c.b.data)
	if known >= longValue && !bytes.HasPrefix(savedA, savedB[:known]) {
		left = max(left, c.unknown)
	}
	c.reportAt(left, Difference{A: sample(s, a), B: sample(s, b)})
}

// inside compares two values part by part, and reports whether they were alike enough for that.
func (c *comparer) inside(s *shape) bool {
	switch s.kind {
	case kindStruct:
		for _, m := range s.members {
			c.within(place{name: m.name}, m.shape)
		}
		return true
	case kindArray:
		c.row(s.elem, s.length)
		return true
	case kindSlice:
		return c.slices(s.elem, c.a.length(s.elem.least), c.b.length(s.elem.least))
	case kindMap:
		return c.maps(s, c.a.mapLength(s), c.b.mapLength(s))
	case kindPointer:
		c.pointers(s)
		return true
	case kindInterface:
		i := c.a.variant(s)
		if i >= 0 && i == c.b.variant(s) {
			c.within(place{name: s.members[i].name}, s.members[i].shape)
			return true
		}
	}
	return false
}

func (c *comparer) slices(elem *shape, a, b int) bool {
	if a < 0 || b < 0 {
		return false
	}
	if a != b {
		c.report(Difference{A: appendItem(nil, cborUnsigned, uint64(a)), B: appendItem(nil, cborUnsigned, uint64(b)), Lengths: true})
	}
	c.row(elem, min(a, b))
	c.a.skipRow(elem, max(0, a-b))
	c.b.skipRow(elem, max(0, b-a))
	return true
}

// stride is about how many bytes of a row are passed over at a time, where they are equal.
const stride = 1024

func (c *comparer) row(elem *shape, count int) {
	if elem.least == 0 {
		return
	}
	run := max(1, stride/int(elem.least))
	for first := 0; first < count; first += run {
		a, b, end := c.a.data, c.b.data, min(count, first+run)
		if size := (end - first) * int(elem.least); elem.fixed && bytes.Equal(c.a.take(size), c.b.take(size)) {
			continue
		}
		c.a.data, c.b.data = a, b
		for i := first; i < end; i++ {
			c.within(place{index: i}, elem)
		}
	}
}

// maps merges their entries, which are in the order of their keys' bytes.
func (c *comparer) maps(s *shape, a, b int) bool {
	if a < 0 || b < 0 {
		return false
	}
	keyA, keyB := c.a.nextKey(s, a), c.b.nextKey(s, b)
	for a > 0 || b > 0 {
		order := bytes.Compare(keyA, keyB)
		if a == 0 || b == 0 {
			order = b - a
		}
		switch {
		case order == 0:
			c.within(place{key: keyA, keyShape: s.key}, s.elem)
		case order < 0:
			c.lone(s, keyA, Difference{A: sample(s.elem, c.a.cut(s.elem))})
		default:
			c.lone(s, keyB, Difference{B: sample(s.elem, c.b.cut(s.elem))})
		}
		if order <= 0 {
			a--
			keyA = c.a.nextKey(s, a)
		}
		if order >= 0 {
			b--
			keyB = c.b.nextKey(s, b)
		}
	}
	return true
}

func (r *reader) nextKey(s *shape, left int) []byte {
	if left == 0 {
		return nil
	}
	return r.cut(s.key)
}

func (c *comparer) lone(s *shape, key []byte, d Difference) {
	c.enter(place{key: key, keyShape: s.key})
	c.report(d)
	c.leave()
}

// pointers pairs two targets that are new. Older ones must have been paired with each other,
// whatever their ids, since one more target in either state shifts all that follow.
func (c *comparer) pointers(s *shape) {
	savedA, savedB := c.a.data, c.b.data
	newA, newB := len(c.a.targets), len(c.b.targets)
	a, b := c.a.pointer(s), c.b.pointer(s)
	switch {
	case a == newA && b == newB:
		c.pairs = append(c.pairs, pair{a, b, c.here()})
	case (a >= 0 || b >= 0) && !c.paired(a, b):
		c.report(Difference{A: sample(s, savedA), B: sample(s, savedB)})
	}
}

func (c *comparer) paired(a, b int) bool {
	i := sort.Search(len(c.pairs), func(i int) bool { return c.pairs[i].a >= a })
	return i < len(c.pairs) && c.pairs[i].a == a && c.pairs[i].b == b
}
