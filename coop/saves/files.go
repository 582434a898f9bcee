package saves

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/coopkit/coopkit/internal/durable"
	"github.com/coopkit/coopkit/replay"
)

// File is the path of one save, which each new one replaces.
type File string

// Put replaces the file, or leaves it as it was.
func (f File) Put(save []byte) error { return durable.Replace(string(f), save) }

// Read reads a save or a replay. The error is the file's, or as that of [replay.Read].
func (f File) Read() (*replay.Replay, error) {
	file, err := os.Open(string(f))
	if err != nil {
		return nil, err
	}
	return read(string(f), file)
}

// Folder returns a shelf that keeps so many saves in a folder, which it makes for the first.
func Folder(dir string, keep int) *Shelf { return newShelf(folder(dir), keep) }

type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func (f folder) list() (names []string, err error) {
	entries, err := os.ReadDir(f.path("."))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}

func (f folder) open(name string) (io.ReadCloser, error) { return os.OpenInRoot(f.path("."), name) }

func (f folder) write(name string, data []byte) error {
	if err := os.MkdirAll(f.path("."), 0o700); err != nil {
		return err
	}
	return durable.Replace(f.path(name), data)
}

func (f folder) remove(name string) error { return os.Remove(f.path(name)) }
