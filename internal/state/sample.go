package state

import (
	"encoding/binary"
	"math"
	"strconv"

	"github.com/fxamacker/cbor/v2"

	"github.com/coopkit/coopkit/rules/fixed"
)

// sampleValues is more values than a line has room to show.
const sampleValues = 64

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

//go:noinline
func appendItem(dst []byte, major byte, n uint64) []byte {
	if n < 24 {
		return append(dst, major|byte(n))
	}
	return binary.BigEndian.AppendUint64(append(dst, major|27), n)
}

//go:noinline
func appendText(dst []byte, major byte, text string) []byte {
	return append(appendItem(dst, major, uint64(len(text))), text...)
}

// sample restates the start of a saved value as CBOR, in which every field has its name. A
// pointer is a text with its target's id, such as "#7".
//
//go:noinline
func sample(s *shape, saved []byte) []byte {
	w := sampler{reader: reader{data: saved}, left: sampleValues}
	w.value(s)
	return w.out
}

type sampler struct {
	reader
	out []byte
	// left counts the values that it may yet read. Any more are nil.
	left int
}

func (w *sampler) value(s *shape) {
	w.left--
	switch k := s.kind; {
	case w.left < 0:
		w.out = append(w.out, cborNil)
	case k.width() > 0:
		w.scalar(k)
	case k == kindString || k.marshaled():
		w.opaque(k, w.sized())
	case k == kindStruct:
		w.fields(s.members[:min(len(s.members), sampleValues)])
	case k == kindArray:
		w.list(s.elem, s.length)
	default:
		w.referred(s, w.below(math.MaxInt32)-1)
	}
}

func (w *sampler) scalar(k kind) {
	switch bits := w.number(k); {
	case k == kindBool:
		w.out = append(w.out, cborFalse+byte(bits))
	case k == kindFloat32:
		w.out = binary.BigEndian.AppendUint32(append(w.out, cborFloat32), uint32(bits))
	case k == kindFloat64:
		w.out = binary.BigEndian.AppendUint64(append(w.out, cborFloat64), bits)
	case k == kindFixed:
		w.out = appendText(w.out, cborText, fixed.Num(bits).String())
	case k.signed() && int64(bits) < 0:
		w.out = appendItem(w.out, cborNegative, ^bits)
	default:
		w.out = appendItem(w.out, cborUnsigned, bits)
	}
}

func (w *sampler) opaque(k kind, data []byte) {
	switch {
	case k == kindCBOR && cbor.Wellformed(data) == nil:
		w.out = append(w.out, data...)
	case k == kindString || k == kindText:
		w.out = appendText(w.out, cborText, string(data))
	default:
		w.out = appendText(w.out, cborBytes, string(data))
	}
}

// referred takes a value that begins with a number: n is its length, its target or its type, from 0.
func (w *sampler) referred(s *shape, n int) {
	switch {
	case n < 0:
		w.out = append(w.out, cborNil)
	case s.kind == kindSlice:
		w.list(s.elem, n)
	case s.kind == kindPointer:
		w.out = appendText(w.out, cborText, "#"+strconv.Itoa(n+1))
	case s.kind == kindMap:
		w.out = appendItem(w.out, cborMap, uint64(min(n, sampleValues)))
		for range min(n, sampleValues) {
			w.value(s.key)
			w.value(s.elem)
		}
	case n < len(s.members):
		w.fields(s.members[n : n+1])
	default:
		damaged()
	}
}

func (w *sampler) fields(members []shapeMember) {
	w.out = appendItem(w.out, cborMap, uint64(len(members)))
	for _, m := range members {
		w.out = appendText(w.out, cborText, m.name[:min(len(m.name), 256)])
		w.value(m.shape)
	}
}

func (w *sampler) list(elem *shape, length int) {
	if elem.kind == kindUint8 {
		w.out = appendText(w.out, cborBytes, string(w.take(length)))
		return
	}
	w.out = appendItem(w.out, cborList, uint64(min(length, sampleValues)))
	for range min(length, sampleValues) {
		w.value(elem)
	}
}
