package synccheck

import (
	"math/rand/v2"
	"reflect"
	"time"

	"github.com/coopkit/coopkit/rules"
)

// sampler makes values that pass a codec. It varies the last one that did, so it
// gets through a strict check, and follows the number of an offer.
type sampler struct {
	codec  rules.AnyCodec
	random *rand.Rand
	last   []byte
}

const (
	attempts = 100
	// maxNesting ends a type that contains itself.
	maxNesting = 4
)

// present reports whether the spec names this codec.
func (s *sampler) present() bool { return s.codec.MaxSize() > 0 }

// draw returns a value that wanted accepts, if it finds one.
func (s *sampler) draw(wanted func([]byte) bool) []byte {
	// Only a Codec[T] implements AnyCodec, and its Read is what knows T.
	read := reflect.ValueOf(s.codec).MethodByName("Read")
	for attempt := range attempts {
		v := addressable(read.Call([]reflect.Value{reflect.ValueOf(cloneBytes(s.last))})[0])
		s.vary(v, 1<<(attempt%4), 0)
		if data, err := s.codec.Append(nil, v.Interface()); err == nil && (wanted == nil || wanted(cloneBytes(data))) {
			s.last = data
			return data
		}
	}
	return nil
}

// vary changes each part of v, with a chance of one in odds.
func (s *sampler) vary(v reflect.Value, odds, nesting int) {
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[time.Time]():
	case kind == reflect.Struct:
		for _, f := range layoutOf(v.Type()).state {
			// Only a marshaler knows what an unexported slice or map may hold.
			if field := v.Field(f.index); field.CanSet() || field.Comparable() {
				s.vary(unlocked(field), odds, nesting)
			}
		}
	case kind == reflect.Array:
		for i := range v.Len() {
			s.vary(v.Index(i), odds, nesting)
		}
	case s.random.IntN(odds) == 0 && nesting <= maxNesting:
		s.replace(v, odds, nesting)
	}
}

func (s *sampler) replace(v reflect.Value, odds, nesting int) {
	fresh := func(t reflect.Type) reflect.Value {
		part := reflect.New(t).Elem()
		s.vary(part, odds, nesting+1)
		return part
	}
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		v.SetBool(s.random.IntN(2) == 0)
	case v.CanInt():
		v.SetInt(s.number(v.Int()))
	case v.CanUint():
		v.SetUint(uint64(s.number(int64(v.Uint()))))
	case v.CanFloat() && s.random.IntN(2) == 0:
		v.SetFloat(float64(s.random.IntN(2001)-1000) / 1000)
	case v.CanFloat():
		v.SetFloat(float64(int16(s.number(0))))
	case kind == reflect.String:
		word := make([]byte, s.random.IntN(6))
		for i := range word {
			word[i] = byte('a' + s.random.IntN(26))
		}
		v.SetString(string(word))
	case kind == reflect.Slice:
		v.SetZero()
		for range s.random.IntN(4) {
			v.Set(reflect.Append(v, fresh(v.Type().Elem())))
		}
	case kind == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for range s.random.IntN(4) {
			v.SetMapIndex(fresh(v.Type().Key()), fresh(v.Type().Elem()))
		}
	}
}

// number favours what games give a meaning: directions, indexes and counters.
func (s *sampler) number(last int64) int64 {
	switch s.random.IntN(8) {
	case 0, 1:
		return s.random.Int64N(3) - 1
	case 2:
		return s.random.Int64N(4)
	case 3:
		return s.random.Int64N(16)
	case 4:
		return last + 1
	case 5, 6:
		return s.random.Int64N(256) - 128
	}
	return int64(s.random.Uint64()) >> s.random.IntN(64)
}
