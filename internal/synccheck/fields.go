package synccheck

import (
	"reflect"
	"sync"
)

// layout lists a struct's fields without the tagged ones, and with them.
type layout struct{ state, all []field }

type field struct {
	name  string
	index int
}

var layouts sync.Map // of reflect.Type to *layout

func layoutOf(t reflect.Type) *layout {
	if l, ok := layouts.Load(t); ok {
		return l.(*layout)
	}
	l := new(layout)
	for f := range t.Fields() {
		switch {
		case f.Name == "_" || t.PkgPath() == "sync":
		case f.Tag.Get("coop") == "-":
			l.all = append(l.all, field{f.Name + taggedMark, f.Index[0]})
		default:
			l.state = append(l.state, field{f.Name, f.Index[0]})
			l.all = append(l.all, field{f.Name, f.Index[0]})
		}
	}
	layouts.Store(t, l)
	return l
}

func addressable(v reflect.Value) reflect.Value {
	c := reflect.New(v.Type()).Elem()
	c.Set(v)
	return c
}

// unlocked lifts the limits that reflect puts on an unexported field.
func unlocked(v reflect.Value) reflect.Value {
	if v.CanSet() {
		return v
	}
	return reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem()
}
