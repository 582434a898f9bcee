package content

import (
	"crypto/sha256"
	"maps"
	"slices"
	"strings"
)

// mediaPrefix begins the key of a picture, a sound or a font. No other name can.
const mediaPrefix = "/"

func isMedia(key string) bool { return strings.HasPrefix(key, mediaPrefix) }

// WithMedia returns the set with these pictures, sounds and fonts, by path, in place of any that it
// has. They travel in its listing, and are no part of its hash, its names or its files.
func (s *Set) WithMedia(media map[string][]byte) *Set {
	if s == nil {
		return nil
	}
	entries := maps.Clone(s.entries)
	maps.DeleteFunc(entries, func(key string, _ entry) bool { return isMedia(key) })
	for path, data := range media {
		entries[mediaPrefix+path] = entry{file: path, canonical: string(data), hash: sha256.Sum256(data), unparsed: true}
	}
	return &Set{entries, s.hash}
}

// Media returns what [Set.WithMedia] was given.
func (s *Set) Media() map[string][]byte {
	media := map[string][]byte{}
	for _, key := range s.mediaKeys() {
		media[key[len(mediaPrefix):]] = []byte(s.entries[key].canonical)
	}
	return media
}

func (s *Set) mediaKeys() []string {
	if s == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.entries)), func(key string) bool { return !isMedia(key) })
}
