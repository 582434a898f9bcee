package rules

import (
	"errors"
	"fmt"
	"reflect"
)

// Codec turns one kind of input into bytes and back. Every peer, the sender
// too, reads the bytes, so all see the same value. Make one with [Packed] or
// [CBOR], name it in the [Spec], and read inputs with it in Step.
//
// A value that fails its codec is an error at the sender, and the host removes a guest
// that sends one anyway. So Step has no error to handle.
type Codec[T any] struct {
	format  format[T]
	maxSize int
	check   func(T) error
	// err is a fault in how the codec was made. Codecs are package variables,
	// so it waits for Spec.Resolve to report it.
	err error
}

type format[T any] interface {
	encode(dst []byte, v T) ([]byte, error)
	decode(data []byte) (T, error)
}

// AnyCodec is a [Codec] of any type, as the kit sees it.
type AnyCodec interface {
	// MaxSize is the length in bytes of the largest encoding.
	MaxSize() int
	// Append appends the encoding of a value of the codec's type, or of a
	// pointer to one.
	Append(dst []byte, value any) ([]byte, error)
	// Validate says why data is not the encoding of an acceptable value.
	Validate(data []byte) error

	usable() error
}

// WithCheck returns a codec that also refuses the values that check refuses.
// The sender runs it, on the goroutine that gave the input, and so does every
// receiver: it must depend on nothing but the value.
func (c Codec[T]) WithCheck(check func(T) error) Codec[T] {
	earlier := c.check
	c.check = func(v T) error {
		if earlier != nil {
			if err := earlier(v); err != nil {
				return err
			}
		}
		return check(v)
	}
	return c
}

// Read returns the value of an input that was handed to Step or Settled.
// Empty data, which stands for no input, reads as the zero value.
func (c Codec[T]) Read(data []byte) T {
	var v T
	if len(data) > 0 && c.format != nil {
		v, _ = c.format.decode(data)
	}
	return v
}

// Encode returns the bytes of a value, for building an [Input] by hand.
func (c Codec[T]) Encode(v T) ([]byte, error) { return c.append(nil, v) }

// MaxSize implements [AnyCodec].
func (c Codec[T]) MaxSize() int { return c.maxSize }

// Append implements [AnyCodec].
func (c Codec[T]) Append(dst []byte, value any) ([]byte, error) {
	if v, ok := value.(T); ok {
		return c.append(dst, v)
	}
	if p, ok := value.(*T); ok && p != nil {
		return c.append(dst, *p)
	}
	return dst, fmt.Errorf("the value is of type %T, and its codec takes %v", value, reflect.TypeFor[T]())
}

func (c Codec[T]) append(dst []byte, v T) ([]byte, error) {
	if err := c.usable(); err != nil {
		return dst, err
	}
	out, err := c.format.encode(dst, v)
	if err == nil {
		// Judge the bytes as a receiver will, so that none is surprised.
		err = c.Validate(out[len(dst):])
	}
	if err != nil {
		return dst, err
	}
	return out, nil
}

// Validate implements [AnyCodec].
func (c Codec[T]) Validate(data []byte) error {
	if err := c.usable(); err != nil {
		return err
	}
	if len(data) > c.maxSize {
		return fmt.Errorf("the value takes %d bytes, and its codec allows %d", len(data), c.maxSize)
	}
	v, err := c.format.decode(data)
	if err != nil || c.check == nil {
		return err
	}
	return c.check(v)
}

var errZeroCodec = errors.New("the codec was made by neither rules.Packed nor rules.CBOR")

func (c Codec[T]) usable() error {
	if c.err == nil && c.format == nil {
		return errZeroCodec
	}
	return c.err
}

// noCodec stands in for a codec that the spec leaves out, and refuses all.
type noCodec struct{ field string }

func (noCodec) MaxSize() int  { return 0 }
func (noCodec) usable() error { return nil }

func (n noCodec) Append(dst []byte, _ any) ([]byte, error) { return dst, n.Validate(nil) }

func (n noCodec) Validate([]byte) error {
	return fmt.Errorf("the game's Spec names no %s codec", n.field)
}
