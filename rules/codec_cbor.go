package rules

import (
	"fmt"

	"github.com/coopkit/coopkit/internal/save"
)

// CBOR returns a codec for values of varying size, up to maxSize bytes. T has
// only exported fields, and no pointer or interface, unless a marshaler of its
// own keeps them. Field names are part of the encoding unless
// tags such as `cbor:"1,keyasint"` replace them.
func CBOR[T any](maxSize int) Codec[T] {
	if maxSize < 1 {
		return Codec[T]{err: fmt.Errorf("the largest size is %d bytes, and must be at least 1", maxSize)}
	}
	saver, err := save.For[T]()
	if err != nil {
		return Codec[T]{err: err}
	}
	return Codec[T]{format: cborFormat[T]{saver}, maxSize: maxSize}
}

type cborFormat[T any] struct{ saver *save.Saver[T] }

func (f cborFormat[T]) encode(dst []byte, v T) ([]byte, error) {
	data, err := f.saver.Save(&v)
	return append(dst, data...), err
}

func (f cborFormat[T]) decode(data []byte) (T, error) { return f.saver.LoadValue(data) }
