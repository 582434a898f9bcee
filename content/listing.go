package content

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/coopkit/coopkit/content/internal/nfc"
)

// File is one line of a set's listing. Size and Hash are those of its canonical form.
type File struct {
	// Name is one of [Set.Names] or of [Set.Files], or a slash and the path of one of [Set.Media].
	Name string
	Size int
	Hash Hash
}

// Path returns the file's name as a folder would have it.
func (f File) Path() string {
	if path, isFile := strings.CutPrefix(f.Name, filePrefix); isFile {
		return path
	}
	if path, ok := strings.CutPrefix(f.Name, mediaPrefix); ok {
		return path
	}
	return f.Name + suffix
}

// Check says why data is not the file's, in an [*Error] that names it.
func (f File) Check(data []byte) error {
	if got := Hash(sha256.Sum256(data)); got != f.Hash || len(data) != f.Size {
		return &Error{File: f.Path(), Err: fmt.Errorf("its hash is %.12s, where the listing has %.12s", got, f.Hash)}
	}
	return nil
}

// Listing returns the documents, the other files and the media, each sorted by name.
func (s *Set) Listing() (listing []File) {
	documents, files := s.keys()
	for _, name := range slices.Concat(documents, files, s.mediaKeys()) {
		e := s.entries[name]
		listing = append(listing, File{name, len(e.canonical), e.hash})
	}
	return listing
}

// Has reports whether the set holds a file under that name, with that hash. Of media any will
// do, since peers may differ in them.
func (s *Set) Has(f File) bool {
	if s == nil {
		return false
	}
	e, ok := s.entries[f.Name]
	return ok && (e.hash == f.Hash || isMedia(f.Name))
}

// CheckListing refuses one that no set could have, as from a stranger, in an [*Error] that names the file.
func CheckListing(listing []File) error {
	if len(listing) > maxEntries {
		return &Error{Err: errTooMany}
	}
	seen := make(map[string]bool, len(listing))
	for _, f := range listing {
		path := f.Path()
		err := checkName(path)
		switch {
		case err != nil:
		case isHidden(path) || nfc.Of(path) != path:
			err = errors.New("the name is hidden, or not in its normal form")
		case seen[f.Name]:
			err = errors.New("it is listed twice")
		case f.Size < 0 || f.Size > maxFileBytes:
			err = errFileTooLarge
		}
		if err != nil {
			return &Error{File: path, Err: err}
		}
		seen[f.Name] = true
	}
	return nil
}

// FromListing makes the set of a listing, such as another player's. It takes each file from
// have, which may be nil, or else asks read for it and checks what that gives.
func FromListing(listing []File, have *Set, read func(File) []byte) (*Set, error) {
	if err := CheckListing(listing); err != nil {
		return nil, err
	}
	if len(listing) == 0 {
		return nil, &Error{Err: ErrEmpty}
	}
	entries := make(map[string]entry, len(listing))
	for _, f := range listing {
		if have.Has(f) {
			entries[f.Name] = have.entries[f.Name]
			continue
		}
		data, isFile := read(f), strings.HasPrefix(f.Name, filePrefix)
		if err := f.Check(data); err != nil {
			return nil, err
		}
		if !isFile && !isMedia(f.Name) {
			if canonical, err := Canonical(f.Path(), data); err != nil || !bytes.Equal(canonical, data) {
				return nil, &Error{File: f.Path(), Err: errors.New("it is not JSON in the canonical form")}
			}
		}
		entries[f.Name] = entry{file: f.Path(), canonical: string(data), hash: f.Hash, unparsed: isFile}
	}
	return newSet(entries), nil
}
