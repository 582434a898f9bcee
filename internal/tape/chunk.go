// Package tape is the chunks of a replay, and their writer. Package replay reads them, and
// docs/reference/formats.md has the format.
package tape

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
)

const (
	// Magic does not survive a transfer that takes the file for text.
	Magic = "\x89coopkit\r\n\x1a\n"
	// Format is the version of the format that this release writes.
	Format = 2
)

// Kind is a chunk's first byte.
type Kind uint8

// The kinds.
const (
	KindHeader Kind = iota + 1
	KindSetup
	// KindJump is a snapshot that the run went on from, and KindSeek one that
	// only repeats what the steps before it lead to.
	KindJump
	KindSeek
	KindSteps
	KindReport
	KindEnd
)

// EndedByGame is a flag of the end's first byte.
const EndedByGame = 1

// These bound a chunk once it is unpacked. A setup holds no state.
const (
	MaxSetup    = 1 << 20
	MaxSteps    = 1 << 20
	MaxSnapshot = 65 << 20
)

// Setup is what a run that is recorded from its start began on. The snapshot has
// the players, and no state.
type Setup struct {
	Seed     uint64 `cbor:"1,keyasint"`
	Settings []byte `cbor:"2,keyasint,omitempty"`
	Snapshot []byte `cbor:"3,keyasint"`
}

// A chunk is its kind and size, a sum, its payload and another sum. The first sum
// tells a damaged size from a file that is cut off. Each continues the one before,
// so that a chunk cannot go missing unseen.
const (
	headSize = 5
	sumSize  = 4
)

type chunkWriter struct{ sum uint32 }

func (w *chunkWriter) append(dst []byte, k Kind, payload []byte) []byte {
	dst = binary.LittleEndian.AppendUint32(append(dst, byte(k)), uint32(len(payload)))
	dst = w.appendSum(dst, dst[len(dst)-headSize:])
	return w.appendSum(append(dst, payload...), payload)
}

func (w *chunkWriter) appendSum(dst, covered []byte) []byte {
	w.sum = crc32.Update(w.sum, crc32.IEEETable, covered)
	return binary.LittleEndian.AppendUint32(dst, w.sum)
}

// Reader checks the chunks that follow a file's first bytes, and takes them off Rest.
type Reader struct {
	Rest []byte
	sum  uint32
}

var errSum = errors.New("a checksum is wrong")

// Next returns [io.ErrUnexpectedEOF] where the file is cut off.
func (r *Reader) Next() (Kind, error) {
	head, err := r.take(headSize)
	if err != nil {
		return 0, err
	}
	_, err = r.take(uint64(binary.LittleEndian.Uint32(head[1:])))
	return Kind(head[0]), err
}

// Split returns the first of some chunks that a [Reader] has checked, and its whole size.
func Split(chunks []byte) (k Kind, payload []byte, size int) {
	const start = headSize + sumSize
	end := start + int(binary.LittleEndian.Uint32(chunks[1:]))
	return Kind(chunks[0]), chunks[start:end:end], end + sumSize
}

// take returns some bytes, and checks the sum that follows them.
func (r *Reader) take(size uint64) ([]byte, error) {
	if size+sumSize > uint64(len(r.Rest)) {
		return nil, io.ErrUnexpectedEOF
	}
	data, stated, after := r.Rest[:size:size], r.Rest[size:size+sumSize], r.Rest[size+sumSize:]
	r.sum = crc32.Update(r.sum, crc32.IEEETable, data)
	if r.sum == binary.LittleEndian.Uint32(stated) {
		r.Rest = after
		return data, nil
	}
	// After a power cut, some file systems keep a file's size and not its last bytes.
	if kept := len(bytes.TrimRight(r.Rest, "\x00")); kept < len(data)+sumSize && kept+sumSize <= len(r.Rest) {
		return nil, io.ErrUnexpectedEOF
	}
	return nil, errSum
}
