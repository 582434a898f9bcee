package state

import (
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/fxamacker/cbor/v2"

	"github.com/coopkit/coopkit/rules/fixed"
)

const (
	// maxTreeDepth is where a tree stops following pointers, and twice that where it stops opening values.
	maxTreeDepth = 24
	// treeGrowth bounds a tree by its saved state. Each struct repeats the names of its fields.
	treeGrowth = 64
)

// The major types of CBOR, and its simple values.
const (
	cborUnsigned = iota << 5
	cborNegative
	cborBytes
	cborText
	cborList
	cborMap

	cborFalse, cborNil, cborFloat32, cborFloat64 = 0xf4, 0xf6, 0xfa, 0xfb
)

// Tree restates a saved state as CBOR in which every field has its name, for comparing two
// without the game's code. A target stands in place of the first pointer to it, and other
// pointers are texts such as "#7". A target at the end of a long chain stands at the top, under that text.
func Tree(saved []byte) (tree []byte, err error) {
	defer catch(&err)
	w := treeWriter{reader: reader{data: saved}, limit: 1<<20 + treeGrowth*uint64(len(saved))}
	w.targets = []target{{shape: &w.head()[0], owner: -1}}
	for i := 0; i < len(w.targets); i++ { //nolint:intrange // the list grows meanwhile
		w.starts = append(w.starts, w.data)
		w.skip(w.targets[i].shape)
	}
	w.end()
	w.top()
	return w.out, nil
}

type treeWriter struct {
	reader
	out []byte
	// limit is the most that out may hold, less the entries that wait to be sorted.
	limit uint64
	// starts has the data from each target on.
	starts [][]byte
	// far are the targets that stand at the top.
	far []int
}

func (w *treeWriter) top() {
	root := w.targets[0].shape
	w.data = w.starts[0]
	if root.kind != kindStruct {
		w.value(root, 0)
		return
	}
	w.out = append(w.out, cborMap|27, 0, 0, 0, 0, 0, 0, 0, 0)
	w.fields(root, 0)
	for i := 0; i < len(w.far); i++ { //nolint:intrange // the list grows meanwhile
		w.reference(w.far[i])
		w.follow(w.far[i], 0)
	}
	binary.BigEndian.PutUint64(w.out[1:], uint64(len(root.members)+len(w.far)))
}

func (w *treeWriter) item(major byte, n uint64) {
	switch {
	case n < 24:
		w.out = append(w.out, major|byte(n))
	case n < 1<<16:
		w.out = binary.BigEndian.AppendUint16(append(w.out, major|25), uint16(n))
	default:
		w.out = binary.BigEndian.AppendUint64(append(w.out, major|27), n)
	}
}

func (w *treeWriter) text(major byte, text string) {
	w.item(major, uint64(len(text)))
	w.out = append(w.out, text...)
}

func (w *treeWriter) reference(i int) { w.text(cborText, "#"+strconv.Itoa(i+1)) }

func (w *treeWriter) value(s *shape, depth int) {
	if uint64(len(w.out)) > w.limit {
		fail("the state's tree is over %d times its size", treeGrowth)
	}
	switch k := s.kind; {
	case k.width() > 0:
		w.scalar(k)
	case k == kindString || k.marshaled():
		w.opaque(k, w.sized())
	case k == kindPointer:
		w.target(s, depth)
	case depth > 2*maxTreeDepth:
		start := w.data
		w.skip(s)
		w.text(cborBytes, string(start[:len(start)-len(w.data)]))
	case k == kindStruct:
		w.item(cborMap, uint64(len(s.members)))
		w.fields(s, depth)
	case k == kindArray:
		w.list(s.elem, s.length, depth)
	case k == kindSlice:
		w.list(s.elem, w.length(s.elem.least), depth)
	case k == kindMap:
		w.entries(s, w.mapLength(s), depth)
	default:
		w.held(s, w.variant(s), depth)
	}
}

func (w *treeWriter) scalar(k kind) {
	switch bits := w.number(k); {
	case k == kindBool:
		w.out = append(w.out, cborFalse+byte(bits))
	case k == kindFloat32:
		w.out = binary.BigEndian.AppendUint32(append(w.out, cborFloat32), uint32(bits))
	case k == kindFloat64:
		w.out = binary.BigEndian.AppendUint64(append(w.out, cborFloat64), bits)
	case k == kindFixed:
		w.text(cborText, fixed.Num(bits).String())
	case k.signed() && int64(bits) < 0:
		w.item(cborNegative, ^bits)
	default:
		w.item(cborUnsigned, bits)
	}
}

func (w *treeWriter) opaque(k kind, data []byte) {
	switch {
	case k == kindCBOR && cbor.Wellformed(data) == nil:
		w.out = append(w.out, data...)
	case k == kindString || k == kindText:
		w.text(cborText, string(data))
	default:
		w.text(cborBytes, string(data))
	}
}

func (w *treeWriter) fields(s *shape, depth int) {
	for _, m := range s.members {
		w.text(cborText, m.name)
		w.value(m.shape, depth+1)
	}
}

func (w *treeWriter) list(elem *shape, length, depth int) {
	switch {
	case length < 0:
		w.out = append(w.out, cborNil)
	case elem.kind == kindUint8:
		w.text(cborBytes, string(w.take(length)))
	case elem.least == 0:
		w.item(cborUnsigned, uint64(length))
	default:
		w.item(cborList, uint64(length))
		for range length {
			w.value(elem, depth+1)
		}
	}
}

// entries sorts them again, since keys have another order in CBOR.
func (w *treeWriter) entries(s *shape, length, depth int) {
	if length < 0 {
		w.out = append(w.out, cborNil)
		return
	}
	w.item(cborMap, uint64(length))
	start, entries := len(w.out), make([]string, length)
	for i := range entries {
		w.value(s.key, depth+1)
		w.value(s.elem, depth+1)
		entries[i], w.out = string(w.out[start:]), w.out[:start]
		w.limit -= min(w.limit, uint64(len(entries[i])))
	}
	slices.Sort(entries)
	for _, entry := range entries {
		w.out = append(w.out, entry...)
		w.limit += uint64(len(entry))
	}
}

func (w *treeWriter) held(s *shape, variant, depth int) {
	if variant < 0 {
		w.out = append(w.out, cborNil)
		return
	}
	w.item(cborMap, 1)
	w.text(cborText, s.members[variant].name)
	w.value(s.members[variant].shape, depth+1)
}

func (w *treeWriter) target(s *shape, depth int) {
	switch i := w.pointer(s); {
	case i < 0:
		w.out = append(w.out, cborNil)
	case w.targets[i].owner != len(w.data):
		w.reference(i)
	case depth > maxTreeDepth:
		w.far = append(w.far, i)
		w.reference(i)
	default:
		w.follow(i, depth)
	}
}

func (w *treeWriter) follow(i, depth int) {
	rest := w.data
	w.data = w.starts[i]
	w.value(w.targets[i].shape, depth+1)
	w.data = rest
}
