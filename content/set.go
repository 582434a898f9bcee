// Package content reads a game's JSON data (heroes, enemies, levels) and hashes it, so that
// peers can tell before a run whether they hold the same.
//
// A [Set] is a collection of named documents, read by [FromFS], [FromBytes] or [FromValues].
// Each document is reduced to its canonical form (RFC 8785) and hashed with SHA-256. The game
// sees only that form, so equal hashes mean equal data, and how a file was typed or saved makes
// no difference: key order, white space, line ends, number spelling, a byte-order mark, UTF-16,
// comments and trailing commas. What has no single meaning, such as a duplicate key, is refused
// with an [*Error] that gives the file, the line and the cause.
//
// A document's name is its slash-separated path in Unicode NFC, without ".json". Methods that
// take a name also accept it with the suffix, or in another normal form.
package content

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/text/unicode/norm"
)

// Hash is the SHA-256 of a document or a set. The zero Hash stands for no content.
type Hash [sha256.Size]byte

// String returns the hash as 64 lower-case hex digits.
func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// Set is an immutable collection of named JSON documents, safe for concurrent use.
// A nil *Set is valid: it has no documents and the zero [Hash].
type Set struct {
	documents map[string]document
	hash      Hash
}

type document struct {
	file      string // the name as it was given, for errors
	canonical string
	hash      Hash
}

func newSet(documents map[string]document) *Set {
	set := &Set{documents: documents}
	var listing []byte
	for _, name := range set.Names() {
		// Names hold no line ends, so no two sets share a listing.
		listing = fmt.Appendf(listing, "%s  %s\n", documents[name].hash, name)
	}
	set.hash = sha256.Sum256(listing)
	return set
}

// Names returns the names of the documents, sorted bytewise.
func (s *Set) Names() []string {
	if s == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(s.documents))
}

// Hash returns the hash of the whole set: the SHA-256 of one line for each of [Set.Names],
// made of the document's hash in hex, two spaces, the name and a line feed.
func (s *Set) Hash() Hash {
	if s == nil {
		return Hash{}
	}
	return s.hash
}

// Bytes returns a copy of the named document's canonical form, and whether the set has it.
func (s *Set) Bytes(name string) ([]byte, bool) {
	doc, ok := s.lookup(name)
	if !ok {
		return nil, false
	}
	return []byte(doc.canonical), true
}

// DocumentHash returns the SHA-256 of the named document's canonical form, and whether the set has it.
func (s *Set) DocumentHash(name string) (Hash, bool) {
	doc, ok := s.lookup(name)
	return doc.hash, ok
}

func (s *Set) lookup(name string) (document, bool) {
	if s == nil {
		return document{}, false
	}
	// The exact name comes first, since "a.json.json" is named "a.json".
	doc, ok := s.documents[norm.NFC.String(name)]
	if !ok {
		doc, ok = s.documents[documentName(name)]
	}
	return doc, ok
}
