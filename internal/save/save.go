// Package save writes Go values as deterministic CBOR, and refuses the types
// that would not come back exactly.
package save

import (
	"math"
	"reflect"
	"sync"

	"github.com/fxamacker/cbor/v2"
)

// Saver saves and loads values of one type.
type Saver[T any] struct{ plan *plan }

// For returns the saver of T, or names the field that stands in its way.
func For[T any]() (*Saver[T], error) {
	t := reflect.TypeFor[T]()
	plans.Lock()
	defer plans.Unlock()
	if plans.of[t] == nil {
		plan, err := survey(t)
		if err != nil {
			return nil, err
		}
		plans.of[t] = plan
	}
	return &Saver[T]{plans.of[t]}, nil
}

// plans spares each seat, replay and test a survey of its own.
var plans = struct {
	sync.Mutex
	of map[reflect.Type]*plan
}{of: map[reflect.Type]*plan{}}

// Save returns the same bytes for equal values, on every machine.
func (s *Saver[T]) Save(v *T) ([]byte, error) {
	return encoder.Marshal(s.plan.toTree(reflect.ValueOf(v).Elem()))
}

// Load returns the value that data was saved from.
func (s *Saver[T]) Load(data []byte) (*T, error) {
	v := new(T)
	if err := s.plan.fill(reflect.ValueOf(v).Elem(), data); err != nil {
		return nil, err
	}
	return v, nil
}

// LoadValue is Load for a caller that wants no pointer. With an error the value is zero.
func (s *Saver[T]) LoadValue(data []byte) (zero T, err error) {
	v, err := s.Load(data)
	if err != nil {
		return zero, err
	}
	return *v, nil
}

var encoder = must(cbor.EncOptions{
	Sort: cbor.SortCoreDeterministic,
	// CPUs disagree on the bits of a NaN that they compute.
	NaNConvert:    cbor.NaNConvert7e00,
	TextMarshaler: cbor.TextMarshalerTextString,
}.EncMode())

// The library checks that the data is whole before it allocates, so lifting
// its limits still leaves memory in proportion to the input.
var decoder = must(cbor.DecOptions{
	MaxNestedLevels:   math.MaxUint16,
	MaxArrayElements:  math.MaxInt32,
	MaxMapPairs:       math.MaxInt32,
	UTF8:              cbor.UTF8DecodeInvalid,
	DupMapKey:         cbor.DupMapKeyEnforcedAPF,
	FieldNameMatching: cbor.FieldNameMatchingCaseSensitive,
	TextUnmarshaler:   cbor.TextUnmarshalerTextString,
}.DecMode())

func must[M any](mode M, err error) M {
	if err != nil {
		panic(err)
	}
	return mode
}
