package serve

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// cache is a folder of gzipped builds, which several processes may share. The
// empty name is a cache that keeps nothing.
type cache string

const (
	cacheSize   = 4
	cacheSuffix = ".wasm.gz"
)

func (c cache) path(key string) string { return filepath.Join(string(c), key+cacheSuffix) }

// get is nil for a build that is missing or damaged.
func (c cache) get(key string) []byte {
	if c == "" {
		return nil
	}
	data, err := os.ReadFile(c.path(key))
	if err != nil {
		return nil
	}
	if _, err := gunzip(data); err != nil {
		return nil
	}
	_ = os.Chtimes(c.path(key), time.Time{}, time.Now()) // at worst it is pruned early
	return data
}

func (c cache) put(key string, data []byte) error {
	if c == "" {
		return nil
	}
	if err := os.MkdirAll(string(c), 0o750); err != nil {
		return err
	}
	// It has the suffix so that prune takes it, should this process die first.
	partial, err := os.CreateTemp(string(c), "partial-*"+cacheSuffix)
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name()) //nolint:errcheck // gone already, unless something failed
	_, err = partial.Write(data)
	if err := errors.Join(err, partial.Close()); err != nil {
		return err
	}
	if err := os.Rename(partial.Name(), c.path(key)); err != nil {
		return err
	}
	c.prune()
	return nil
}

// prune keeps the builds that were used last. What it cannot remove waits for
// the next time.
func (c cache) prune() {
	entries, _ := os.ReadDir(string(c))
	var builds []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasSuffix(entry.Name(), cacheSuffix) {
			builds = append(builds, info)
		}
	}
	slices.SortFunc(builds, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, old := range builds[min(cacheSize, len(builds)):] {
		_ = os.Remove(filepath.Join(string(c), old.Name()))
	}
}
