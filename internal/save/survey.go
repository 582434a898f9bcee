package save

import (
	"cmp"
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/fxamacker/cbor/v2"
)

// plan says how to treat each type that a root type contains.
type plan struct {
	// walked holds the types that the library would get wrong, because they
	// contain a field that it should skip or that it would drop.
	walked map[reflect.Type]bool
	// fields lists what is saved of each other struct.
	fields map[reflect.Type][]savedField
}

type savedField struct {
	name  string
	index int
	// added is for a field with the tag `cbor:",omitzero" coop:"added"`. It is left out while
	// it is zero, so that a state from before it was added keeps its bytes and its hash.
	added bool
}

// surveyor checks every type that a root type contains.
type surveyor struct {
	plan
	// holders lists, for each type seen, the types that contain it directly.
	holders map[reflect.Type][]reflect.Type
	// awkward lists the structs that the library would not keep as they are.
	awkward []reflect.Type
	keys    []mapKey
}

type mapKey struct {
	t    reflect.Type
	path string
}

func survey(root reflect.Type) (*plan, error) {
	s := surveyor{holders: map[reflect.Type][]reflect.Type{}}
	s.fields = map[reflect.Type][]savedField{}
	if err := s.visit(root, nil, cmp.Or(root.Name(), root.String())); err != nil {
		return nil, err
	}
	s.walked = s.withHolders(s.awkward)
	for _, key := range s.keys {
		if s.walked[key.t] {
			return nil, fmt.Errorf("%s has keys that hold a time, or an embedded, skipped or omitted field", key.path)
		}
	}
	return &s.plan, nil
}

// withHolders returns some types, and all that contain one of them.
func (s *surveyor) withHolders(queue []reflect.Type) map[reflect.Type]bool {
	found := map[reflect.Type]bool{}
	for queue = slices.Clip(queue); len(queue) > 0; queue = queue[1:] {
		if t := queue[0]; t != nil && !found[t] {
			found[t] = true
			queue = append(queue, s.holders[t]...)
		}
	}
	return found
}

func (s *surveyor) visit(t, holder reflect.Type, path string) error {
	_, seen := s.holders[t]
	s.holders[t] = append(s.holders[t], holder)
	if seen {
		return nil
	}
	if t == timeType {
		s.awkward = append(s.awkward, t)
	}
	if own, err := marshalsItself(t, path); own || err != nil {
		return err
	}
	switch t.Kind() {
	case reflect.Struct:
		return s.visitStruct(t, path)
	case reflect.Map:
		s.keys = append(s.keys, mapKey{t.Key(), path})
		if err := s.visit(t.Key(), t, path+"[key]"); err != nil {
			return err
		}
		return s.visit(t.Elem(), t, path+"[]")
	case reflect.Slice, reflect.Array:
		return s.visit(t.Elem(), t, path+"[]")
	case reflect.Pointer, reflect.UnsafePointer, reflect.Uintptr:
		return fmt.Errorf("%s is a pointer", path)
	case reflect.Interface:
		return fmt.Errorf("%s is an interface", path)
	case reflect.Func:
		return fmt.Errorf("%s is a func", path)
	case reflect.Chan:
		return fmt.Errorf("%s is a channel", path)
	case reflect.Complex64, reflect.Complex128:
		return fmt.Errorf("%s is a complex number", path)
	}
	return nil
}

func (s *surveyor) visitStruct(t reflect.Type, path string) error {
	names := map[string]bool{}
	for field := range t.Fields() {
		if field.Name == "_" {
			continue
		}
		if field.Tag.Get("coop") == "-" {
			s.awkward = append(s.awkward, t)
			continue
		}
		at := path + "." + field.Name
		tag := cmp.Or(field.Tag.Get("cbor"), field.Tag.Get("json"))
		switch {
		case !field.IsExported():
			return fmt.Errorf("%s is unexported%s", at, embeddingNote(t))
		case tag == "-":
			return fmt.Errorf("%s is hidden by its tag", at)
		}
		// The library drops a field whose name is taken, also by embedding,
		// and omitting forgets whether a slice was nil or a zero negative.
		parts := strings.Split(tag, ",")
		name := cmp.Or(parts[0], field.Name)
		omitted := slices.Contains(parts[1:], "omitempty") || slices.Contains(parts[1:], "omitzero")
		badKey := names[name] || slices.Contains(parts[1:], "keyasint") && !isInteger(name)
		added := field.Tag.Get("coop") == "added"
		if field.Anonymous || omitted && !added || badKey {
			s.awkward = append(s.awkward, t)
		}
		names[name] = true
		s.fields[t] = append(s.fields[t], savedField{field.Name, field.Index[0], added})
		if err := s.visit(field.Type, t, at); err != nil {
			return err
		}
	}
	return nil
}

func isInteger(name string) bool {
	n, err := strconv.Atoi(name)
	return err == nil && strconv.Itoa(n) == name
}

// marshalers are in the order in which the library prefers them. The names are
// spelled out because asking reflect for a method keeps the linker from dropping
// any, which adds 300 KB to a gzipped wasm.
var marshalers = []struct {
	format         string
	writer, reader reflect.Type
}{
	{"CBOR", reflect.TypeFor[cbor.Marshaler](), reflect.TypeFor[cbor.Unmarshaler]()},
	{"Binary", reflect.TypeFor[encoding.BinaryMarshaler](), reflect.TypeFor[encoding.BinaryUnmarshaler]()},
	{"Text", reflect.TypeFor[encoding.TextMarshaler](), reflect.TypeFor[encoding.TextUnmarshaler]()},
}

func marshalsItself(t reflect.Type, path string) (bool, error) {
	for _, pair := range marshalers {
		writes, reads := reflect.PointerTo(t).Implements(pair.writer), reflect.PointerTo(t).Implements(pair.reader)
		switch {
		case !writes && !reads:
		case borrows(t, pair.writer):
			return false, nil
		case writes != reads:
			return false, fmt.Errorf("%s has only one of Marshal%[2]s and Unmarshal%[2]s", path, pair.format)
		default:
			return true, nil
		}
	}
	return false, nil
}

// borrows reports whether a struct's marshaler may be that of an embedded
// field, which would leave out all the other fields.
func borrows(t, marshaler reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return false
	}
	for field := range t.Fields() {
		if field.Anonymous && (field.Type.Implements(marshaler) || reflect.PointerTo(field.Type).Implements(marshaler)) {
			return true
		}
	}
	return false
}

func embeddingNote(t reflect.Type) string {
	for _, pair := range marshalers {
		if borrows(t, pair.writer) {
			return ", and a marshaler does not count in a struct that embeds one"
		}
	}
	return ""
}
