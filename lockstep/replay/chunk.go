package replay

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"strings"
)

const (
	// magic does not survive a transfer that takes the file for text.
	magic = "\x89coopkit\r\n\x1a\n"
	// Format is the version of the format that this release writes.
	Format = 1
)

// kind is a chunk's first byte.
type kind uint8

const (
	kindHeader kind = iota + 1
	kindSetup
	// kindJump is a snapshot that the run went on from, and kindSeek one that
	// only repeats what the steps before it lead to.
	kindJump
	kindSeek
	kindSteps
	kindReport
	kindEnd
)

// endedByGame is a flag of the end's first byte.
const endedByGame = 1

// A chunk is its kind and size, a sum, its payload and another sum. The first sum
// tells a damaged size from a file that is cut off. Each continues the one before,
// so that a chunk cannot go missing unseen.
const (
	headSize = 5
	sumSize  = 4
)

func checkStart(start []byte) error {
	switch {
	case len(start) == 0:
		return fmt.Errorf("%w: the file is empty", ErrNotReplay)
	case len(start) <= len(magic) && strings.HasPrefix(magic, string(start)):
		return fmt.Errorf("%w before its first state", ErrCutOff)
	case bytes.HasPrefix(start, []byte(magic)) && start[len(magic)] != Format:
		return fmt.Errorf("%w: it has version %d, and this program reads version %d", ErrFormat, start[len(magic)], Format)
	case bytes.HasPrefix(start, []byte(magic)):
		return nil
	case bytes.Contains(start, []byte("coopkit")) && start[0] > '~':
		return fmt.Errorf("%w: it has been copied as text", ErrDamaged)
	}
	return ErrNotReplay
}

type chunkWriter struct{ sum uint32 }

func (w *chunkWriter) append(dst []byte, k kind, payload []byte) []byte {
	dst = binary.LittleEndian.AppendUint32(append(dst, byte(k)), uint32(len(payload)))
	dst = w.appendSum(dst, dst[len(dst)-headSize:])
	return w.appendSum(append(dst, payload...), payload)
}

func (w *chunkWriter) appendSum(dst, covered []byte) []byte {
	w.sum = crc32.Update(w.sum, crc32.IEEETable, covered)
	return binary.LittleEndian.AppendUint32(dst, w.sum)
}

type chunkReader struct {
	rest   []byte
	offset int
	sum    uint32
}

var errSum = errors.New("a checksum is wrong")

func (r *chunkReader) next() (k kind, payload []byte, err error) {
	head, err := r.take(headSize)
	if err != nil {
		return 0, nil, err
	}
	payload, err = r.take(uint64(binary.LittleEndian.Uint32(head[1:])))
	return kind(head[0]), payload, err
}

// take returns some bytes, and checks the sum that follows them.
func (r *chunkReader) take(size uint64) ([]byte, error) {
	if size+sumSize > uint64(len(r.rest)) {
		return nil, ErrCutOff
	}
	data, stated, after := r.rest[:size:size], r.rest[size:size+sumSize], r.rest[size+sumSize:]
	if r.sum = crc32.Update(r.sum, crc32.IEEETable, data); r.sum == binary.LittleEndian.Uint32(stated) {
		r.rest, r.offset = after, r.offset+len(data)+sumSize
		return data, nil
	}
	// After a power cut, some file systems keep a file's size and not its last bytes.
	if kept := len(bytes.TrimRight(r.rest, "\x00")); kept < len(data)+sumSize && kept+sumSize <= len(r.rest) {
		return nil, ErrCutOff
	}
	return nil, errSum
}
