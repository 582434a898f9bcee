package save

import (
	"fmt"
	"reflect"
	"time"

	"github.com/fxamacker/cbor/v2"
)

var (
	anyType = reflect.TypeFor[any]()
	rawType = reflect.TypeFor[cbor.RawMessage]()
	// The library has formats of its own for a time, and each loses something.
	timeType = reflect.TypeFor[time.Time]()
)

// ownTime hides a time from the library, and keeps its marshaler.
type ownTime struct{ time.Time }

// toTree restates the walked parts of v as plain maps and slices, with structs
// keyed by their Go field names, and leaves the rest to the library.
func (p *plan) toTree(v reflect.Value) any {
	t := v.Type()
	if !p.walked[t] {
		if v.CanAddr() {
			return v.Addr().Interface()
		}
		return v.Interface()
	}
	if t == timeType {
		return ownTime{v.Interface().(time.Time)}
	}
	if kind := t.Kind(); (kind == reflect.Slice || kind == reflect.Map) && v.IsNil() {
		return nil
	}
	switch t.Kind() {
	case reflect.Struct:
		fields := make(map[string]any, t.NumField())
		for _, field := range p.fields[t] {
			if value := v.Field(field.index); !field.added || !value.IsZero() {
				fields[field.name] = p.toTree(value)
			}
		}
		return fields
	case reflect.Map:
		entries := reflect.MakeMapWithSize(reflect.MapOf(t.Key(), anyType), v.Len())
		// Seq2 would link all of reflect's calls into the wasm.
		for entry := v.MapRange(); entry.Next(); { //coopkit:allow one map is copied into another
			tree := p.toTree(entry.Value())
			entries.SetMapIndex(entry.Key(), reflect.ValueOf(&tree).Elem())
		}
		return entries.Interface()
	default:
		items := make([]any, v.Len())
		for i := range items {
			items[i] = p.toTree(v.Index(i))
		}
		return items
	}
}

// fill undoes toTree, into a zero v.
func (p *plan) fill(v reflect.Value, data []byte) error {
	if !p.walked[v.Type()] {
		return decoder.Unmarshal(data, v.Addr().Interface())
	}
	if v.Type() == timeType {
		var own ownTime
		err := decoder.Unmarshal(data, &own)
		v.Set(reflect.ValueOf(own.Time))
		return err
	}
	switch v.Kind() {
	case reflect.Struct:
		return p.fillStruct(v, data)
	case reflect.Map:
		return p.fillMap(v, data)
	default:
		return p.fillList(v, data)
	}
}

func (p *plan) fillStruct(v reflect.Value, data []byte) error {
	var fields map[string]cbor.RawMessage
	if err := decoder.Unmarshal(data, &fields); err != nil {
		return err
	}
	for _, field := range p.fields[v.Type()] {
		if raw, ok := fields[field.name]; ok {
			if err := p.fill(v.Field(field.index), raw); err != nil {
				return fmt.Errorf("%s: %w", field.name, err)
			}
		}
	}
	return nil
}

func (p *plan) fillMap(v reflect.Value, data []byte) error {
	entries := reflect.New(reflect.MapOf(v.Type().Key(), rawType))
	if err := decoder.Unmarshal(data, entries.Interface()); err != nil || entries.Elem().IsNil() {
		return err
	}
	v.Set(reflect.MakeMapWithSize(v.Type(), entries.Elem().Len()))
	for entry := entries.Elem().MapRange(); entry.Next(); { //coopkit:allow one map is copied into another
		key, raw := entry.Key(), entry.Value()
		value := reflect.New(v.Type().Elem()).Elem()
		if err := p.fill(value, raw.Bytes()); err != nil {
			return err
		}
		v.SetMapIndex(key, value)
	}
	return nil
}

func (p *plan) fillList(v reflect.Value, data []byte) error {
	var items []cbor.RawMessage
	if err := decoder.Unmarshal(data, &items); err != nil || items == nil {
		return err
	}
	if v.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	}
	if len(items) != v.Len() {
		return fmt.Errorf("%d items for an array of %d", len(items), v.Len())
	}
	for i, raw := range items {
		if err := p.fill(v.Index(i), raw); err != nil {
			return err
		}
	}
	return nil
}
