package bot

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/coopkit/coopkit/coop"
)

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
	file, err := os.CreateTemp(filepath.Dir(path), ".seat-*")
	if err != nil {
		return fmt.Errorf("the seat file: %w", err)
	}
	_, err = fmt.Fprintln(file, token)
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("the seat file: %w", err), os.Remove(file.Name()))
	}
	return nil
}
