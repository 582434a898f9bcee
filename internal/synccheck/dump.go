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

// dump writes all that p points to as CBOR for package diff, whatever Save
// makes of it: unexported fields too, and through pointers and interfaces. It
// leaves out tagged fields, and does not tell nil from empty or NaNs apart.
func dump(p any) []byte { return new(dumper).write(p) }

// dumpAll includes the tagged fields, whose names end in taggedMark.
func dumpAll(p any) []byte { return (&dumper{tagged: true}).write(p) }

const taggedMark = "_coopTagged_"

func dumpEvents(events []rules.Event) []byte {
	return dump(&struct{ events []rules.Event }{events})
}

// largestMap returns the length of the largest map that p leads to.
func largestMap(p any) int {
	d := dumper{tagged: true}
	d.write(p)
	return d.largestMap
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

type dumper struct {
	out    []byte
	tagged bool
	// shallow leaves out maps, in a dump that only sorts the entries of one.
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

func (d *dumper) write(root any) []byte {
	d.value(reflect.ValueOf(root))
	return d.out
}

func (d *dumper) head(major byte, n uint64) {
	switch {
	case n < 24:
		d.out = append(d.out, major|byte(n))
	case n <= math.MaxUint16:
		d.out = binary.BigEndian.AppendUint16(append(d.out, major|25), uint16(n))
	default:
		d.out = binary.BigEndian.AppendUint64(append(d.out, major|27), n)
	}
}

func (d *dumper) text(s string) {
	d.head(cborText, uint64(len(s)))
	d.out = append(d.out, s...)
}

func (d *dumper) flag(set bool) {
	if set {
		d.out = append(d.out, cborTrue)
	} else {
		d.out = append(d.out, cborFalse)
	}
}

func (d *dumper) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		d.flag(v.Bool())
	case v.CanInt() && v.Int() < 0:
		d.head(cborNegative, uint64(^v.Int()))
	case v.CanInt():
		d.head(cborUnsigned, uint64(v.Int()))
	case v.CanUint():
		d.head(cborUnsigned, v.Uint())
	case v.CanFloat() && math.IsNaN(v.Float()):
		d.out = binary.BigEndian.AppendUint64(append(d.out, cborFloat64), math.Float64bits(math.NaN()))
	case kind == reflect.Float32:
		d.out = binary.BigEndian.AppendUint32(append(d.out, cborFloat32), math.Float32bits(float32(v.Float())))
	case kind == reflect.Float64:
		d.out = binary.BigEndian.AppendUint64(append(d.out, cborFloat64), math.Float64bits(v.Float()))
	case v.CanComplex():
		d.text(fmt.Sprint(v.Complex()))
	case kind == reflect.String:
		d.text(v.String())
	case kind == reflect.Slice || kind == reflect.Array:
		d.list(v)
	case kind == reflect.Struct:
		d.fields(v)
	case kind == reflect.Map && (v.Len() == 0 || d.shallow):
		d.head(cborMap, 0)
	case kind == reflect.Map:
		d.follow(v, func() { d.entries(v) })
	case v.IsNil():
		d.out = append(d.out, cborNil)
	case kind == reflect.Pointer:
		d.follow(v, func() { d.value(v.Elem()) })
	case kind == reflect.Interface:
		d.dynamic(v.Elem())
	default:
		d.text(kind.String())
	}
}

func (d *dumper) list(v reflect.Value) {
	if v.Type().Elem().Kind() == reflect.Uint8 {
		d.head(cborBytes, uint64(v.Len()))
		d.out = append(d.out, v.Bytes()...)
		return
	}
	d.head(cborList, uint64(v.Len()))
	for i := range v.Len() {
		d.value(v.Index(i))
	}
}

// dynamic puts the name of an interface's type into the path.
func (d *dumper) dynamic(v reflect.Value) {
	t := v.Type()
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	d.head(cborMap, 1)
	d.text(cmp.Or(t.Name(), t.String()))
	d.value(addressable(v))
}

// maxRepeated bounds the value that is written again for each pointer to it.
const maxRepeated = 4096

// follow writes what a pointer or a map holds. A small value is written each time,
// since Load need not share what New shared. Cycles become links.
func (d *dumper) follow(v reflect.Value, write func()) {
	ref := reference{v.UnsafePointer(), v.Type()}
	if s, seen := d.seen[ref]; seen && s.end > 0 {
		d.out = append(d.out, d.out[s.start:s.end]...)
		return
	} else if seen {
		d.links++
		d.text(fmt.Sprintf("the %v at %d", v.Type(), s.start))
		return
	}
	if d.seen == nil {
		d.seen = map[reference]span{}
	}
	start, links := len(d.out), d.links
	d.seen[ref] = span{start: start}
	write()
	if d.links == links && len(d.out)-start <= maxRepeated {
		d.seen[ref] = span{start, len(d.out)}
	}
}

func (d *dumper) entries(v reflect.Value) {
	type entry struct {
		key   []byte
		value reflect.Value
	}
	sortKey := func(v reflect.Value) []byte { return (&dumper{shallow: true}).write(v.Addr().Interface()) }
	var entries []entry
	for key, value := range v.Seq2() {
		entries = append(entries, entry{sortKey(addressable(key)), addressable(value)})
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if order := bytes.Compare(a.key, b.key); order != 0 {
			return order
		}
		return bytes.Compare(sortKey(a.value), sortKey(b.value)) // two pointers to equal keys
	})
	d.largestMap = max(d.largestMap, len(entries))
	d.head(cborMap, uint64(len(entries)))
	for _, e := range entries {
		d.out = append(d.out, e.key...)
		d.value(e.value)
	}
}

func (d *dumper) fields(v reflect.Value) {
	switch v.Type() {
	case reflect.TypeFor[time.Time]():
		d.text(v.Interface().(time.Time).Format(time.RFC3339Nano))
		return
	case reflect.TypeFor[content.Set]():
		d.text(v.Addr().Interface().(*content.Set).Hash().String())
		return
	}
	l := layoutOf(v.Type())
	fields := l.state
	if d.tagged {
		fields = l.all
	}
	d.head(cborMap, uint64(len(fields)))
	for _, f := range fields {
		d.text(f.name)
		d.value(unlocked(v.Field(f.index)))
	}
}
