package profile

import "github.com/coopkit/coopkit/internal/save"

// CBOR returns the codec that writes a value as a game's default Save does, and refuses the
// same types. Fields of a struct that only another build has are carried through, at any
// depth. An item of a slice keeps them if it is unchanged, wherever it has moved, or if it
// has changed in its place and its fields of text have not.
//
// A struct's field or a map's value keeps them by its name or key. Items of a slice or an array
// that look equal to this build keep their order. Any other item counts as new and loses them, so
// keep items in a map by id if they are renamed, or changed and moved at once.
func CBOR[T any]() (Codec[T], error) {
	saver, err := save.For[T]()
	if err != nil {
		return nil, err
	}
	return cborCodec[T]{saver}, nil
}

type cborCodec[T any] struct{ saver *save.Saver[T] }

func (c cborCodec[T]) Decode(data []byte) (T, error) { return c.saver.LoadValue(data) }

func (c cborCodec[T]) Encode(value T, old []byte) ([]byte, error) {
	return c.saver.SaveOver(&value, old)
}
