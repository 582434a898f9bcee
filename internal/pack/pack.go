// Package pack compresses what is worth it, behind one byte that says how.
package pack

import (
	"bytes"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"sync"
)

// Plain is the first byte of what is not compressed.
const Plain = 0

const (
	deflated       = 1
	worthDeflating = 256
)

// deflaters keeps compressors, each of which takes a megabyte to make.
var deflaters = sync.Pool{New: func() any {
	deflater, _ := flate.NewWriter(nil, flate.BestSpeed) // the level is valid
	return deflater
}}

// Append adds at most one byte more than plain has.
func Append(dst, plain []byte) []byte {
	if len(plain) >= worthDeflating {
		packed := bytes.NewBuffer(append(dst, deflated))
		deflater := deflaters.Get().(*flate.Writer)
		defer deflaters.Put(deflater)
		deflater.Reset(packed)
		_, _ = deflater.Write(plain) // a buffer takes all
		if _ = deflater.Close(); packed.Len()-len(dst) <= len(plain) {
			return packed.Bytes()
		}
	}
	return append(append(dst, Plain), plain...)
}

// Unpack reads untrusted data, and may return a part of it.
func Unpack(packed []byte, limit int) (plain []byte, err error) {
	switch {
	case len(packed) == 0 || packed[0] > deflated:
		err = errors.New("its packing is unreadable")
	case packed[0] == Plain:
		plain = packed[1:]
	default:
		plain, err = io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(packed[1:])), int64(limit)+1))
	}
	if len(plain) > limit {
		return nil, fmt.Errorf("it unpacks to more than %d MiB", limit>>20)
	}
	return plain, err
}
