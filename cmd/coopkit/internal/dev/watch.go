package dev

import (
	"context"
	"fmt"
	"hash/fnv"
	"io/fs"
	"slices"
	"strings"
	"time"
)

const (
	// watchEvery is how soon a save is seen. To look needs nothing of the system, and works on any disk.
	watchEvery = 200 * time.Millisecond
	// maxWatched bounds each look.
	maxWatched = 20_000
)

// unwatched are the folders at the top that the workbench's wasm is not made of.
var unwatched = []string{PageFolder, "dist", "node_modules", "testdata"}

// fingerprint changes with the name, size or time of any file that may be a source. Content that a game embeds is one.
func fingerprint(folder fs.FS) uint64 {
	hash, seen := fnv.New64a(), 0
	_ = fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error { // a file may go while it is looked at
		seen++
		switch {
		case seen > maxWatched:
			return fs.SkipAll
		case err != nil || path == ".":
		case entry.IsDir() && (isScratch(entry.Name()) || slices.Contains(unwatched, path)):
			return fs.SkipDir
		case entry.IsDir() || isScratch(entry.Name()) || strings.HasSuffix(path, "_test.go"):
		default:
			if info, err := fs.Stat(folder, path); err == nil {
				fmt.Fprintln(hash, path, info.Size(), info.ModTime().UnixNano())
			}
		}
		return nil
	})
	return hash.Sum64()
}

// isScratch holds for the files that editors and version control keep beside the sources.
func isScratch(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "#") || strings.HasSuffix(name, "~")
}

func awaitChange(ctx context.Context, folder fs.FS, from uint64) {
	for ticks := time.Tick(watchEvery); fingerprint(folder) == from; {
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}
