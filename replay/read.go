package replay

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/coopkit/coopkit/internal/tape"
)

// MaxSize is the size in bytes of the largest replay that can be read.
const MaxSize = 512 << 20

const (
	startSize = len(tape.Magic) + 1
	// blockSize is how much is read at a time where the size is unknown. With the room that
	// a buffer wants past its end, it is a size that Go allocates without waste.
	blockSize = 64<<10 - bytes.MinRead
)

var errTooLarge = fmt.Errorf("%w: it is larger than %d MiB", ErrDamaged, MaxSize>>20)

// Read reads a replay. The error is the reader's, or wraps [ErrNotReplay],
// [ErrFormat] or [ErrDamaged], or [ErrCutOff] if not even the first state is there.
//
// A reader that can seek, as a file can, is refused unread if it holds more than [MaxSize].
func Read(r io.Reader) (*Replay, error) {
	// The first bytes spare a wrong file from being read whole.
	start := make([]byte, startSize)
	n, err := io.ReadFull(r, start)
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, err
	}
	if err := checkStart(start[:n]); err != nil {
		return nil, err
	}
	chunks, err := readRest(r, int64(MaxSize-startSize))
	if err != nil {
		return nil, err
	}
	return parse(start[len(tape.Magic)], chunks)
}

// readRest allocates what a reader holds once, or twice if the reader cannot tell its size.
func readRest(r io.Reader, limit int64) ([]byte, error) {
	size, err := remaining(r)
	if err != nil {
		return nil, err
	}
	if size > limit {
		return nil, errTooLarge
	}
	// The size is only a hint: a file may still be growing.
	var blocks [][]byte
	for want := size + 1; err == nil; want = blockSize {
		block := bytes.NewBuffer(make([]byte, 0, want+bytes.MinRead))
		_, err = io.CopyN(block, r, want)
		blocks = append(blocks, block.Bytes())
		limit -= int64(block.Len())
		if limit < 0 {
			return nil, errTooLarge
		}
	}
	switch {
	case err != io.EOF: //nolint:errorlint // a wrapped one is the reader's own failure
		return nil, err
	case len(blocks) == 1:
		return blocks[0], nil
	}
	return bytes.Join(blocks, nil), nil
}

// remaining returns how many bytes a reader has left, or 0 if it cannot tell.
func remaining(r io.Reader) (int64, error) {
	seeker, ok := r.(io.Seeker)
	if !ok {
		return 0, nil
	}
	here, err := seeker.Seek(0, io.SeekCurrent)
	if err != nil {
		return 0, nil //nolint:nilerr // a pipe has the method, and cannot seek
	}
	end, err := seeker.Seek(0, io.SeekEnd)
	if err != nil {
		return 0, nil //nolint:nilerr // it has not moved
	}
	_, err = seeker.Seek(here, io.SeekStart)
	return max(end-here, 0), err
}

func checkStart(start []byte) error {
	switch {
	case len(start) == 0:
		return fmt.Errorf("%w: the file is empty", ErrNotReplay)
	case len(start) <= len(tape.Magic) && string(start) == tape.Magic[:len(start)]:
		return fmt.Errorf("%w before its first state", ErrCutOff)
	case bytes.HasPrefix(start, []byte(tape.Magic)) && !isFormat(start[len(tape.Magic)]):
		return fmt.Errorf("%w: it has version %d, and this program reads up to version %d", ErrFormat, start[len(tape.Magic)], tape.Format)
	case bytes.HasPrefix(start, []byte(tape.Magic)):
		return nil
	case bytes.Contains(start, []byte("coopkit")) && start[0] > '~':
		return fmt.Errorf("%w: it has been copied as text", ErrDamaged)
	}
	return ErrNotReplay
}

func isFormat(version byte) bool { return version >= 1 && version <= tape.Format }
