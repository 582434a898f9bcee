package synccheck

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/rules"
)

// picture writes all that p points to as CBOR for package diff, whatever Save
// makes of it: unexported fields too, and through pointers and interfaces. It
// leaves out tagged fields, and does not tell nil from empty or NaNs apart.
func picture(p any) []byte { return new(painter).paint(p) }

// pictureAll includes the tagged fields, whose names end in taggedMark.
func pictureAll(p any) []byte { return (&painter{tagged: true}).paint(p) }

const taggedMark = "_coopTagged_"

func pictureEvents(events []rules.Event) []byte {
	return picture(&struct{ events []rules.Event }{events})
}

// largestMap returns the length of the largest map that p leads to.
func largestMap(p any) int {
	painter := painter{tagged: true}
	painter.paint(p)
	return painter.largestMap
}

// The major types of CBOR, and its simple values.
const (
	cborUnsigned = iota << 5
	cborNegative
	cborBytes
	cborText
	cborList
	cborMap

	cborFalse, cborTrue, cborNil, cborFloat32, cborFloat64 = 0xf4, 0xf5, 0xf6, 0xfa, 0xfb
)

type painter struct {
	out    []byte
	tagged bool
	// shallow leaves out maps, in a picture that only sorts the entries of one.
	shallow    bool
	largestMap int

	seen map[reference]span
	// links counts the references that were written as such.
	links int
}

type reference struct {
	at unsafe.Pointer
	t  reflect.Type
}

// span is where a reference's value is in the output. Its end is zero unless the
// value can be written again.
type span struct{ start, end int }

func (p *painter) paint(root any) []byte {
	p.value(reflect.ValueOf(root))
	return p.out
}

func (p *painter) head(major byte, n uint64) {
	switch {
	case n < 24:
		p.out = append(p.out, major|byte(n))
	case n <= math.MaxUint16:
		p.out = binary.BigEndian.AppendUint16(append(p.out, major|25), uint16(n))
	default:
		p.out = binary.BigEndian.AppendUint64(append(p.out, major|27), n)
	}
}

func (p *painter) text(s string) {
	p.head(cborText, uint64(len(s)))
	p.out = append(p.out, s...)
}

func (p *painter) flag(set bool) {
	if set {
		p.out = append(p.out, cborTrue)
	} else {
		p.out = append(p.out, cborFalse)
	}
}

func (p *painter) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		p.flag(v.Bool())
	case v.CanInt() && v.Int() < 0:
		p.head(cborNegative, uint64(^v.Int()))
	case v.CanInt():
		p.head(cborUnsigned, uint64(v.Int()))
	case v.CanUint():
		p.head(cborUnsigned, v.Uint())
	case v.CanFloat() && math.IsNaN(v.Float()):
		p.out = binary.BigEndian.AppendUint64(append(p.out, cborFloat64), math.Float64bits(math.NaN()))
	case kind == reflect.Float32:
		p.out = binary.BigEndian.AppendUint32(append(p.out, cborFloat32), math.Float32bits(float32(v.Float())))
	case kind == reflect.Float64:
		p.out = binary.BigEndian.AppendUint64(append(p.out, cborFloat64), math.Float64bits(v.Float()))
	case v.CanComplex():
		p.text(fmt.Sprint(v.Complex()))
	case kind == reflect.String:
		p.text(v.String())
	case kind == reflect.Slice || kind == reflect.Array:
		p.list(v)
	case kind == reflect.Struct:
		p.fields(v)
	case kind == reflect.Map && (v.Len() == 0 || p.shallow):
		p.head(cborMap, 0)
	case kind == reflect.Map:
		p.follow(v, func() { p.entries(v) })
	case v.IsNil():
		p.out = append(p.out, cborNil)
	case kind == reflect.Pointer:
		p.follow(v, func() { p.value(v.Elem()) })
	case kind == reflect.Interface:
		p.dynamic(v.Elem())
	default:
		p.text(kind.String())
	}
}

func (p *painter) list(v reflect.Value) {
	if v.Type().Elem().Kind() == reflect.Uint8 {
		p.head(cborBytes, uint64(v.Len()))
		p.out = append(p.out, v.Bytes()...)
		return
	}
	p.head(cborList, uint64(v.Len()))
	for i := range v.Len() {
		p.value(v.Index(i))
	}
}

// dynamic puts the name of an interface's type into the path.
func (p *painter) dynamic(v reflect.Value) {
	t := v.Type()
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	p.head(cborMap, 1)
	p.text(cmp.Or(t.Name(), t.String()))
	p.value(addressable(v))
}

// maxRepeated bounds the value that is written again for each pointer to it.
const maxRepeated = 4096

// follow writes what a pointer or a map holds. A small value is written each time,
// since Load need not share what New shared. Cycles become links.
func (p *painter) follow(v reflect.Value, write func()) {
	ref := reference{v.UnsafePointer(), v.Type()}
	if s, seen := p.seen[ref]; seen && s.end > 0 {
		p.out = append(p.out, p.out[s.start:s.end]...)
		return
	} else if seen {
		p.links++
		p.text(fmt.Sprintf("the %v at %d", v.Type(), s.start))
		return
	}
	if p.seen == nil {
		p.seen = map[reference]span{}
	}
	start, links := len(p.out), p.links
	p.seen[ref] = span{start: start}
	write()
	if p.links == links && len(p.out)-start <= maxRepeated {
		p.seen[ref] = span{start, len(p.out)}
	}
}

func (p *painter) entries(v reflect.Value) {
	type entry struct {
		key   []byte
		value reflect.Value
	}
	sketch := func(v reflect.Value) []byte { return (&painter{shallow: true}).paint(v.Addr().Interface()) }
	var entries []entry
	for key, value := range v.Seq2() {
		entries = append(entries, entry{sketch(addressable(key)), addressable(value)})
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if order := bytes.Compare(a.key, b.key); order != 0 {
			return order
		}
		return bytes.Compare(sketch(a.value), sketch(b.value)) // two pointers to equal keys
	})
	p.largestMap = max(p.largestMap, len(entries))
	p.head(cborMap, uint64(len(entries)))
	for _, e := range entries {
		p.out = append(p.out, e.key...)
		p.value(e.value)
	}
}

func (p *painter) fields(v reflect.Value) {
	switch v.Type() {
	case reflect.TypeFor[time.Time]():
		p.text(v.Interface().(time.Time).Format(time.RFC3339Nano))
		return
	case reflect.TypeFor[content.Set]():
		p.text(v.Addr().Interface().(*content.Set).Hash().String())
		return
	}
	l := layoutOf(v.Type())
	fields := l.state
	if p.tagged {
		fields = l.all
	}
	p.head(cborMap, uint64(len(fields)))
	for _, f := range fields {
		p.text(f.name)
		p.value(unlocked(v.Field(f.index)))
	}
}
