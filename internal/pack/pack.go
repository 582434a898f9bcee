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

// Append appends plain to dst, deflated if that is smaller. It adds at most len(plain)+1 bytes.
func Append(dst, plain []byte) []byte {
	if len(plain) >= worthDeflating {
		packed := bytes.NewBuffer(append(dst, deflated))
		deflater := deflaters.Get().(*flate.Writer)
		defer deflaters.Put(deflater)
		deflater.Reset(packed)
		_, _ = deflater.Write(plain) // a buffer takes all
		_ = deflater.Close()
		if packed.Len()-len(dst) <= len(plain) {
			return packed.Bytes()
		}
	}
	return append(append(dst, Plain), plain...)
}

// Unpack reads untrusted data, of at most limit bytes once unpacked. The result may alias packed.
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
		return nil, tooLarge(limit)
	}
	return plain, err
}

func tooLarge(limit int) error { return fmt.Errorf("it unpacks to more than %d MiB", limit>>20) }

// inflaters keeps decompressors, each of which takes 40 KiB to make.
var inflaters = sync.Pool{New: func() any { return flate.NewReader(nil) }}

// UnpackExact is [Unpack] in twice the time and the least memory: it inflates once to learn
// the size, so it allocates only the result, and nothing for what is over the limit.
func UnpackExact(packed []byte, limit int) ([]byte, error) {
	if len(packed) == 0 || packed[0] != deflated {
		return Unpack(packed, limit)
	}
	inflater := inflaters.Get().(io.Reader)
	defer inflaters.Put(inflater)
	rewound := func() io.Reader {
		_ = inflater.(flate.Resetter).Reset(bytes.NewReader(packed[1:]), nil) // it never fails
		return inflater
	}
	size, err := io.Copy(io.Discard, io.LimitReader(rewound(), int64(limit)+1))
	switch {
	case size > int64(limit):
		return nil, tooLarge(limit)
	case err != nil:
		return nil, err
	}
	plain := make([]byte, size)
	_, err = io.ReadFull(rewound(), plain)
	return plain, err
}
