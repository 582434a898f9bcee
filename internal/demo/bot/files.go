package bot

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/coopkit/coopkit/coop"
	"github.com/coopkit/coopkit/internal/durable"
)

// checkWritable finds a wrong path before others have to play a run for nothing.
// It leaves any file as it is, since there may be no run to replace it with.
func checkWritable(path string) error {
	if path == "" {
		return nil
	}
	info, err := os.Stat(path)
	if err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		return nil // opening a pipe would wait for its reader, and closing would end it
	}
	absent := errors.Is(err, fs.ErrNotExist)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	if err = file.Close(); absent {
		return errors.Join(err, os.Remove(path))
	}
	return err
}

func writeReport(path string, d *coop.Desync) error {
	if path == "" || d == nil {
		return nil
	}
	return os.WriteFile(path, d.File, 0o644)
}

// recordFile keeps the first error of a replay's file, to be read once the client
// has left.
type recordFile struct {
	path string
	file *os.File
	err  error
}

func (f *recordFile) opener() func() (io.WriteCloser, error) {
	if f.path == "" {
		return nil
	}
	return func() (io.WriteCloser, error) {
		f.file, f.err = os.Create(f.path)
		return f, f.err
	}
}

func (f *recordFile) Write(data []byte) (int, error) {
	n, err := f.file.Write(data)
	f.err = cmp.Or(f.err, err)
	return n, err
}

func (f *recordFile) Close() error {
	f.err = cmp.Or(f.err, f.file.Close())
	return f.err
}

// longestSeatFile is more than any token takes.
const longestSeatFile = 16 << 10

// readSeat refuses a file that holds anything but a token, since it would be
// written over.
func readSeat(path string) (coop.Token, error) {
	if path == "" {
		return "", nil
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", fmt.Errorf("the seat file: %w", err)
	}
	defer file.Close() //nolint:errcheck // it was only read
	data, err := io.ReadAll(io.LimitReader(file, longestSeatFile))
	if err != nil {
		return "", fmt.Errorf("the seat file: %w", err)
	}
	token := coop.Token(strings.TrimSpace(strings.TrimPrefix(string(data), "\ufeff")))
	if token != "" && token.Code() == "" {
		return "", fmt.Errorf("%s does not hold a seat token: name another file", path)
	}
	return token, nil
}

// writeSeat replaces the file in one move, so that a kill leaves a whole token,
// and lets only its owner read it.
func writeSeat(path string, token coop.Token) error {
	if path == "" {
		return nil
	}
	if err := durable.Replace(path, []byte(token+"\n")); err != nil {
		return fmt.Errorf("the seat file: %w", err)
	}
	return nil
}
