package content

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// ErrEmpty is the cause when the input holds nothing that a set would keep.
var ErrEmpty = errors.New("no JSON documents or other data files found")

// FromBytes makes a set from the text of its documents, keyed by name with or without ".json".
// Hidden names are skipped, as in [FromFS]. The slices are neither changed nor kept.
func FromBytes(files map[string][]byte) (*Set, error) {
	return build(slices.Sorted(maps.Keys(files)), func(file string, _ int) ([]byte, error) {
		return files[file], nil
	})
}

// A reader fetches a file's text. It may give up on one that is longer than limit bytes.
type reader func(file string, limit int) ([]byte, error)

func build(files []string, read reader) (*Set, error) {
	documents, err := readDocuments(files, read)
	if err != nil {
		return nil, err
	}
	if len(documents) == 0 {
		return nil, &Error{Err: ErrEmpty}
	}
	return newSet(documents), nil
}

// readDocuments goes in order and stops at the first fault, so one input always gives one error.
func readDocuments(files []string, read reader) (map[string]entry, error) {
	documents := make(map[string]entry, len(files))
	room := MaxBytes
	for _, file := range files {
		if err := checkName(file); err != nil {
			return nil, &Error{File: file, Err: err}
		}
		if isHidden(file) {
			continue
		}
		name := documentName(file)
		if twin, ok := documents[name]; ok {
			// ASCII escapes tell apart two normal forms, which look the same.
			return nil, &Error{File: file, Err: fmt.Errorf("%+q and %+q both name the document %q", twin.file, file, name)}
		}

		data, err := read(file, room)
		if err != nil {
			return nil, &Error{File: file, Err: err}
		}
		room -= len(data)
		if room < 0 {
			return nil, &Error{File: file, Err: errTooLarge}
		}
		canonical, err := Canonical(file, data)
		if err != nil {
			return nil, err
		}
		documents[name] = entry{file: file, canonical: string(canonical), hash: sha256.Sum256(canonical)}
	}
	return documents, nil
}
