// Package wire reads and writes the varints and counted strings of a stored profile.
package wire

import "encoding/binary"

// Format is the version of what this build stores and exports.
const Format = 1

// Text appends a string and, before it, its length.
func Text(b []byte, text string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(text))), text...)
}

// Bytes appends data as [Text] does a string.
func Bytes(b, data []byte) []byte {
	return append(binary.AppendUvarint(b, uint64(len(data))), data...)
}

// Reader takes values off the front of Rest. After the first that is not there, Failed
// is true and all are zero.
type Reader struct {
	Rest   []byte
	Failed bool
}

// Whole reports whether every value was there, and nothing is left.
func (r *Reader) Whole() bool { return !r.Failed && len(r.Rest) == 0 }

// Fail ends the reading.
func (r *Reader) Fail() { r.Rest, r.Failed = nil, true }

// Uint reads an unsigned varint.
func (r *Reader) Uint() uint64 {
	v, n := binary.Uvarint(r.Rest)
	if n <= 0 {
		r.Fail()
		return 0
	}
	r.Rest = r.Rest[n:]
	return v
}

// Int reads a signed varint.
func (r *Reader) Int() int64 {
	v := r.Uint()
	return int64(v>>1) ^ -int64(v&1)
}

// Count reads a number of things, each of which takes at least a byte of what is left.
func (r *Reader) Count() int {
	n := r.Uint()
	if n > uint64(len(r.Rest)) {
		r.Fail()
		return 0
	}
	return int(n)
}

// CountTo is [Reader.Count] for things of which there may be only so many.
func (r *Reader) CountTo(most int) int {
	n := r.Count()
	if n > most {
		r.Fail()
		return 0
	}
	return n
}

// Byte reads one.
func (r *Reader) Byte() byte {
	var b [1]byte
	r.Fill(b[:])
	return b[0]
}

// Bytes reads what [Bytes] wrote. The result shares the reader's memory.
func (r *Reader) Bytes() []byte {
	n := r.Count()
	data := r.Rest[:n:n]
	r.Rest = r.Rest[n:]
	return data
}

// Text reads what [Text] wrote.
func (r *Reader) Text() string { return string(r.Bytes()) }

// Fill reads as many bytes as into holds.
func (r *Reader) Fill(into []byte) {
	if len(r.Rest) < len(into) {
		r.Fail()
		return
	}
	r.Rest = r.Rest[copy(into, r.Rest):]
}
