package rules

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"reflect"
	"unsafe"
)

// Packed returns a codec for a small value of fixed size: booleans, sized
// integers, finite floats, and arrays and structs of these. It writes them in
// order, little-endian and without padding, and never allocates.
func Packed[T any]() Codec[T] {
	t := reflect.TypeFor[T]()
	if t.Size() > maxPackedSize {
		return Codec[T]{err: fmt.Errorf("%v is too large to pack: %d bytes", t, t.Size())}
	}
	f := &packedFormat[T]{}
	if err := f.lay(t, 0, t.String()); err != nil {
		return Codec[T]{err: err}
	}
	if f.size == 0 {
		return Codec[T]{err: fmt.Errorf("%v has nothing to pack", t)}
	}
	return Codec[T]{format: f, maxSize: f.size}
}

// maxPackedSize is well past what any packet holds.
const maxPackedSize = 4096

// packedFormat reaches fields by offset, since encoding/binary and reflect
// would move every value to the heap.
type packedFormat[T any] struct{ packing }

// packing is the part of that which is compiled once for all types.
type packing struct {
	scalars []scalar
	size    int
}

type scalar struct {
	offset uintptr
	size   int
	kind   reflect.Kind
}

func (f *packing) lay(t reflect.Type, offset uintptr, path string) error {
	switch t.Kind() {
	case reflect.Bool, reflect.Float32, reflect.Float64,
		reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64,
		reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		f.scalars = append(f.scalars, scalar{offset, int(t.Size()), t.Kind()})
		f.size += int(t.Size())
	case reflect.Array:
		for i := range t.Len() {
			if err := f.lay(t.Elem(), offset+uintptr(i)*t.Elem().Size(), path+"[]"); err != nil {
				return err
			}
		}
	case reflect.Struct:
		for field := range t.Fields() {
			if err := f.lay(field.Type, offset+field.Offset, path+"."+field.Name); err != nil {
				return err
			}
		}
	case reflect.Int, reflect.Uint:
		return fmt.Errorf("%s is of kind %v, whose size differs between machines: use a sized one such as int32", path, t.Kind())
	default:
		return fmt.Errorf("%s is of kind %v, which has no fixed size: use rules.CBOR", path, t.Kind())
	}
	return nil
}

func (f *packedFormat[T]) encode(dst []byte, v T) ([]byte, error) {
	for _, s := range f.scalars {
		p := unsafe.Add(unsafe.Pointer(&v), s.offset)
		switch s.size {
		case 1:
			dst = append(dst, *(*uint8)(p))
		case 2:
			dst = binary.LittleEndian.AppendUint16(dst, *(*uint16)(p))
		case 4:
			dst = binary.LittleEndian.AppendUint32(dst, *(*uint32)(p))
		case 8:
			dst = binary.LittleEndian.AppendUint64(dst, *(*uint64)(p))
		}
	}
	return dst, nil
}

func (f *packedFormat[T]) decode(data []byte) (T, error) {
	var v, zero T
	if len(data) != f.size {
		return zero, fmt.Errorf("the value takes %d bytes, and its codec needs %d", len(data), f.size)
	}
	for _, s := range f.scalars {
		if err := s.validate(data); err != nil {
			return zero, err
		}
		p := unsafe.Add(unsafe.Pointer(&v), s.offset)
		switch s.size {
		case 1:
			*(*uint8)(p) = data[0]
		case 2:
			*(*uint16)(p) = binary.LittleEndian.Uint16(data)
		case 4:
			*(*uint32)(p) = binary.LittleEndian.Uint32(data)
		case 8:
			*(*uint64)(p) = binary.LittleEndian.Uint64(data)
		}
		data = data[s.size:]
	}
	return v, nil
}

var (
	errNotBool   = errors.New("a boolean is neither 0 nor 1")
	errNotFinite = errors.New("a float is infinite or not a number")
)

func (s scalar) validate(data []byte) error {
	var float float64
	switch s.kind {
	case reflect.Bool:
		if data[0] > 1 {
			return errNotBool
		}
	case reflect.Float32:
		float = float64(math.Float32frombits(binary.LittleEndian.Uint32(data)))
	case reflect.Float64:
		float = math.Float64frombits(binary.LittleEndian.Uint64(data))
	}
	if math.IsNaN(float) || math.IsInf(float, 0) {
		return errNotFinite
	}
	return nil
}
