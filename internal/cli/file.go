package cli

import (
	"fmt"
	"io"
	"os"
)

// ReadFile gives a file to read, and names the file in any error.
func ReadFile[T any](path string, read func(io.Reader) (T, error)) (value T, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return value, err
	}
	if !info.Mode().IsRegular() { // a pipe or a device can block for ever
		return value, fmt.Errorf("%s: a folder, pipe or device, not a file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return value, err
	}
	defer file.Close() //nolint:errcheck // only read
	if value, err = read(file); err != nil {
		return value, fmt.Errorf("%s: %w", path, err)
	}
	return value, nil
}
