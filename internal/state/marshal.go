package state

import (
	"encoding"
	"reflect"

	"github.com/fxamacker/cbor/v2"
)

// marshalers are in order of preference.
var marshalers = []struct {
	kind           kind
	writer, reader reflect.Type
}{
	{kindCBOR, reflect.TypeFor[cbor.Marshaler](), reflect.TypeFor[cbor.Unmarshaler]()},
	{kindBinary, reflect.TypeFor[encoding.BinaryMarshaler](), reflect.TypeFor[encoding.BinaryUnmarshaler]()},
	{kindText, reflect.TypeFor[encoding.TextMarshaler](), reflect.TypeFor[encoding.TextUnmarshaler]()},
}

// marshalerOf returns how a type saves itself, or 0. Such a type alone knows what is kept of it.
func marshalerOf(t reflect.Type) kind {
	p := reflect.PointerTo(t)
	for _, m := range marshalers {
		if p.Implements(m.writer) && p.Implements(m.reader) && !borrows(t, m.writer) {
			return m.kind
		}
	}
	return 0
}

// borrows reports whether a struct's marshaler may be that of an embedded field, which would
// leave out all the other fields.
func borrows(t, marshaler reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return false
	}
	for field := range t.Fields() {
		has := field.Type.Implements(marshaler) || reflect.PointerTo(field.Type).Implements(marshaler)
		if field.Anonymous && has {
			return true
		}
	}
	return false
}

func (n *node) marshal(v reflect.Value) (data []byte) {
	var err error
	switch p := v.Addr().Interface(); n.kind {
	case kindCBOR:
		data, err = p.(cbor.Marshaler).MarshalCBOR()
	case kindBinary:
		data, err = p.(encoding.BinaryMarshaler).MarshalBinary()
	default:
		data, err = p.(encoding.TextMarshaler).MarshalText()
	}
	if err != nil {
		fail("marshaling a %v: %w", n.t, err)
	}
	return data
}

// unmarshal fills a zero v.
func (n *node) unmarshal(v reflect.Value, data []byte) {
	var err error
	switch p := v.Addr().Interface(); n.kind {
	case kindCBOR:
		err = p.(cbor.Unmarshaler).UnmarshalCBOR(data)
	case kindBinary:
		err = p.(encoding.BinaryUnmarshaler).UnmarshalBinary(data)
	default:
		err = p.(encoding.TextUnmarshaler).UnmarshalText(data)
	}
	if err != nil {
		fail("unmarshaling a %v: %w", n.t, err)
	}
}
