// Package bounded reads a file that may be huge, or no plain file at all.
package bounded

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
)

// Special is the kinds of file that can block for ever, even on being opened.
const Special = fs.ModeNamedPipe | fs.ModeDevice | fs.ModeSocket

// ErrSpecial refuses a file that is [Special].
var ErrSpecial = errors.New("a pipe, device or socket, not a file")

// ReadFile returns a file's bytes, or tooLarge if it has more than limit.
func ReadFile(fsys fs.FS, file string, limit int, tooLarge error) ([]byte, error) {
	info, err := fs.Stat(fsys, file)
	switch {
	case err != nil:
		return nil, err
	case info.Mode()&Special != 0:
		return nil, ErrSpecial
	case info.Size() > int64(limit):
		return nil, tooLarge
	}
	f, err := fsys.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // only read

	// The size is only a hint: a file may grow, and an archive may lie.
	data := bytes.NewBuffer(make([]byte, 0, max(info.Size(), 0)+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(f, int64(limit)+1))
	if data.Len() > limit {
		return nil, tooLarge
	}
	return data.Bytes(), err
}
