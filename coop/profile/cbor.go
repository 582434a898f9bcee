package profile

import (
	"github.com/fxamacker/cbor/v2"

	"github.com/coopkit/coopkit/internal/save"
)

// CBOR returns the codec that writes a value as a game's default Save does, and refuses the
// same types. Fields of a struct that only another build has are carried through, at any
// depth of structs and maps, but not inside a slice or an array that has changed.
func CBOR[T any]() (Codec[T], error) {
	saver, err := save.For[T]()
	if err != nil {
		return nil, err
	}
	return cborCodec[T]{saver}, nil
}

type cborCodec[T any] struct{ saver *save.Saver[T] }

func (c cborCodec[T]) Decode(data []byte) (value T, err error) {
	loaded, err := c.saver.Load(data)
	if err != nil {
		return value, err
	}
	return *loaded, nil
}

func (c cborCodec[T]) Encode(value T, old []byte) ([]byte, error) {
	next, err := c.saver.Save(&value)
	if err != nil || len(old) == 0 {
		return next, err
	}
	loaded, err := c.saver.Load(old)
	if err != nil {
		return nil, err
	}
	known, err := c.saver.Save(loaded)
	if err != nil {
		return nil, err
	}
	return carry(old, known, next)
}

// carry returns next with the fields that old has and known, which is this build's own
// encoding of old, lacks.
func carry(old, known, next cbor.RawMessage) (cbor.RawMessage, error) {
	if string(known) == string(next) {
		return old, nil
	}
	var olds, knowns, nexts map[encodedKey]cbor.RawMessage
	if string(old) == string(known) || !fields(old, &olds) || !fields(known, &knowns) || !fields(next, &nexts) {
		return next, nil
	}
	for name, value := range olds {
		var err error
		switch {
		case knowns[name] == nil && nexts[name] == nil:
			nexts[name] = value
		case knowns[name] != nil && nexts[name] != nil:
			nexts[name], err = carry(value, knowns[name], nexts[name])
		}
		if err != nil {
			return nil, err
		}
	}
	sorted, err := cbor.EncOptions{Sort: cbor.SortCoreDeterministic}.EncMode()
	if err != nil {
		return nil, err
	}
	return sorted.Marshal(nexts)
}

// encodedKey is a key as it is written, since a struct or an array has no other form that
// a map could hold.
type encodedKey string

func (k encodedKey) MarshalCBOR() ([]byte, error) { return []byte(k), nil }

func (k *encodedKey) UnmarshalCBOR(data []byte) error {
	*k = encodedKey(data)
	return nil
}

func fields(data []byte, into *map[encodedKey]cbor.RawMessage) bool {
	return cbor.Unmarshal(data, into) == nil && *into != nil
}
