package state

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/rules/fixed"
)

// generator makes types and values from a seed, alike on every machine.
type generator struct {
	*rand.Rand
	// pointers are those made so far, which later ones may share.
	pointers map[reflect.Type]reflect.Value
}

func newGenerator(seed uint64) generator {
	return generator{rand.New(rand.NewPCG(seed, 0)), map[reflect.Type]reflect.Value{}}
}

var (
	leaves = []any{true, "", 0, uint(0), int8(0), int16(0), int32(0), int64(0), uint8(0), uint16(0), uint32(0), uint64(0), fixed.One, float32(0), 0.0}
	keys   = []any{"", 0, int8(0), fixed.Vec{}, [2]uint16{}}
	held   = []any{0, []string{}, new(int16)}
)

func (g generator) below(n int) int { return int(g.Uint64() % uint64(n)) }

func (g generator) oneOf(values []any) reflect.Type {
	return reflect.TypeOf(values[g.below(len(values))])
}

func (g generator) anyType(depth int) reflect.Type {
	if depth == 0 {
		return g.oneOf(leaves)
	}
	switch g.below(9) {
	case 0:
		return reflect.SliceOf(g.anyType(depth - 1))
	case 1:
		return reflect.ArrayOf(g.below(3), g.anyType(depth-1))
	case 2:
		return reflect.MapOf(g.oneOf(keys), g.anyType(depth-1))
	case 3:
		return reflect.PointerTo(g.anyType(depth - 1))
	case 4:
		return reflect.TypeFor[any]()
	case 5, 6:
		return g.structType(depth - 1)
	}
	return g.oneOf(leaves)
}

func (g generator) structType(depth int) reflect.Type {
	fields := make([]reflect.StructField, g.below(6))
	for i := range fields {
		fields[i] = reflect.StructField{Name: fmt.Sprint("F", i), Type: g.anyType(depth)}
	}
	return reflect.StructOf(fields)
}

func (g generator) value(t reflect.Type) reflect.Value {
	v := reflect.New(t).Elem()
	g.fill(v)
	return v
}

func (g generator) fill(v reflect.Value) {
	switch t, n := v.Type(), g.below(4); {
	case t.Kind() == reflect.Bool:
		v.SetBool(n < 2)
	case t.Kind() == reflect.Int:
		v.SetInt(int64(int32(g.Uint64())))
	case t.Kind() == reflect.Uint:
		v.SetUint(g.Uint64() >> 32)
	case v.CanInt():
		v.SetInt(int64(g.Uint64()))
	case v.CanUint():
		v.SetUint(g.Uint64())
	case v.CanFloat():
		v.SetFloat(float64(g.below(999)-500) / 8)
	case t.Kind() == reflect.String:
		v.SetString("shared start"[:4*n] + fmt.Sprint(g.below(99)))
	case t.Kind() == reflect.Struct:
		for i := range t.NumField() {
			g.fill(v.Field(i))
		}
	case t.Kind() == reflect.Array:
		for i := range t.Len() {
			g.fill(v.Index(i))
		}
	case n > 0:
		g.fillReference(v, n-1)
	}
}

func (g generator) fillReference(v reflect.Value, length int) {
	switch t := v.Type(); t.Kind() {
	case reflect.Slice:
		v.Set(reflect.MakeSlice(t, length, 3))
		for i := range length {
			g.fill(v.Index(i))
		}
	case reflect.Map:
		v.Set(reflect.MakeMap(t))
		for range 2 * length {
			v.SetMapIndex(g.value(t.Key()), g.value(t.Elem()))
		}
	case reflect.Pointer:
		if length > 0 || !g.pointers[t].IsValid() {
			g.pointers[t] = g.value(t.Elem()).Addr()
		}
		v.Set(g.pointers[t])
	default:
		v.Set(g.value(g.oneOf(held)))
	}
}

// wreck zeroes all that a value leads to.
func wreck(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			wreck(v.Field(i))
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			wreck(v.Index(i))
		}
	case reflect.Map:
		for _, value := range v.Seq2() {
			wreck(value)
		}
		v.Clear()
	case reflect.Pointer, reflect.Interface:
		wreck(v.Elem())
	}
	if v.CanSet() {
		v.SetZero()
	}
}

// The tests of other machines run this one too, so the digest shows that all save alike.
func TestGeneratedTypesAreCopiedAndSavedExactly(t *testing.T) {
	var all []byte
	for seed := range uint64(1000) {
		root := newGenerator(seed).structType(4)
		l, err := compile(root, held)
		require.NoError(t, err)
		c, e := newCopier(l), newEncoder(l)
		save := func(v reflect.Value) []byte {
			require.NoError(t, e.encode(address(v)))
			return bytes.Clone(e.out)
		}
		for round := range uint64(3) {
			original, want := newGenerator(seed+round).value(root), newGenerator(seed+round).value(root)
			saved := save(original)
			all = append(all, saved...)
			copied, loaded := reflect.New(root).Elem(), reflect.New(root).Elem()
			copied.Set(original)
			require.NoError(t, c.detachRoot(address(copied), address(original)))
			require.NoError(t, decode(l, saved, address(loaded)))
			wreck(original)
			for _, twin := range []reflect.Value{copied, loaded} {
				require.Equal(t, want.Interface(), twin.Interface(), "seed %d", seed)
				require.Equal(t, saved, save(twin), "seed %d", seed)
			}
			other, differs := save(newGenerator(seed+round+1).value(root)), false
			require.NoError(t, Compare(saved, other, len(other), func(Difference) bool {
				differs = true
				return true
			}))
			require.Equal(t, !bytes.Equal(saved, other), differs, "seed %d", seed)
		}
	}
	assert.Equal(t, "9aacee8fcf946095", fmt.Sprintf("%016x", Sum(all)))
}

func address(v reflect.Value) unsafe.Pointer { return v.Addr().UnsafePointer() }
