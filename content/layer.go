package content

import (
	"maps"
	"slices"
	"strconv"
)

// With returns a set of the documents and files of both s and over. Where they share a name, that
// of over is taken. Neither is changed, and either may be nil.
func (s *Set) With(over *Set) *Set {
	switch {
	case s == nil:
		return over
	case over == nil:
		return s
	}
	entries := map[string]entry{}
	maps.Copy(entries, s.entries)
	maps.Copy(entries, over.entries)
	return newSet(entries)
}

// WithHashes returns a set whose hash also covers files that it does not hold, such as a picture
// from which the game takes a map's heights. They are among its [Set.Files], but cannot be read.
// The set s is not changed, and may be nil.
func (s *Set) WithHashes(files map[string]Hash) *Set {
	if len(files) == 0 {
		return s
	}
	entries := make(map[string]entry, len(files))
	for _, file := range slices.Sorted(maps.Keys(files)) {
		key := fileKey(file)
		if checkName(file) != nil {
			key = fileKey(strconv.Quote(file)) // a line end would break the listing
		}
		entries[key] = entry{file: file, hash: files[file], hashOnly: true}
	}
	return s.With(newSet(entries))
}
