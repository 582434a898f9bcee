package content

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/coopkit/coopkit/content/internal/nfc"
)

// Hash is the SHA-256 of a document or a set. The zero Hash stands for no content.
type Hash [sha256.Size]byte

// String returns the hash as 64 lower-case hex digits.
func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// Set is an immutable collection of named JSON documents and other files, safe for concurrent use.
// A nil *Set is valid: it has no documents and the zero [Hash].
type Set struct {
	// entries has documents by name, and files by fileKey.
	entries map[string]entry
	hash    Hash
}

type entry struct {
	file      string // the name as it was given, for errors
	canonical string
	hash      Hash
	unparsed  bool // it may not be JSON
}

func newSet(entries map[string]entry) *Set {
	set := &Set{entries: entries}
	documents, files := set.keys()
	var listing []byte
	for _, key := range slices.Concat(documents, files) {
		// Names hold no line ends, so no two sets share a listing.
		listing = fmt.Appendf(listing, "%s  %s\n", entries[key].hash, key)
	}
	set.hash = sha256.Sum256(listing)
	return set
}

// keys returns the keys of the documents and those of the files, each sorted.
func (s *Set) keys() (documents, files []string) {
	if s == nil {
		return nil, nil
	}
	for _, key := range slices.Sorted(maps.Keys(s.entries)) {
		if strings.HasPrefix(key, filePrefix) {
			files = append(files, key)
		} else if !isMedia(key) {
			documents = append(documents, key)
		}
	}
	return documents, files
}

// Names returns the names of the documents, sorted bytewise.
func (s *Set) Names() []string {
	documents, _ := s.keys()
	return documents
}

// Files returns the names of the other files that the hash covers, sorted bytewise. Each starts
// with "./", so that it cannot be taken for a document's.
func (s *Set) Files() []string {
	_, files := s.keys()
	return files
}

// Hash returns the hash of the whole set: the SHA-256 of one line for each of [Set.Names] and then
// of [Set.Files], made of its hash in hex, two spaces, the name and a line feed.
func (s *Set) Hash() Hash {
	if s == nil {
		return Hash{}
	}
	return s.hash
}

// Bytes returns a copy of the canonical form of a document or a file, and whether the set holds it.
func (s *Set) Bytes(name string) ([]byte, bool) {
	e, ok := s.lookup(name)
	if !ok {
		return nil, false
	}
	return []byte(e.canonical), true
}

// DocumentHash returns the SHA-256 of the canonical form of a document or a file, and whether the
// set's hash covers it.
func (s *Set) DocumentHash(name string) (Hash, bool) {
	e, ok := s.lookup(name)
	return e.hash, ok
}

func (s *Set) lookup(name string) (entry, bool) {
	if s == nil {
		return entry{}, false
	}
	// The exact name comes first, since "a.json.json" is named "a.json".
	e, ok := s.entries[nfc.Of(name)]
	if !ok && !strings.HasPrefix(name, filePrefix) {
		e, ok = s.entries[documentName(name)]
	}
	if !ok {
		e, ok = s.entries[fileKey(name)]
	}
	return e, ok
}
