package content

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode/utf8"

	"github.com/coopkit/coopkit/content/internal/bounded"
	"github.com/coopkit/coopkit/content/internal/nfc"
)

// filePrefix sets the key of a file apart from a document's: "map.csv.json" and "map.csv" may
// lie side by side.
const filePrefix = "./"

func fileKey(file string) string { return filePrefix + nfc.Of(file) }

// CanonicalFile returns the form in which a set holds and hashes a file that is not named ".json".
// JSON is as from [Canonical]. Other text, and broken JSON, loses its byte-order mark and has a
// line feed for each line end. Anything else is returned as it is.
//
// The name's suffix helps to tell these apart. Data is not changed, and the result may share it.
func CanonicalFile(name string, data []byte) []byte {
	if !isText(name, data) {
		return data
	}
	if hasSuffixIn(name, jsonSuffixes) {
		canonical, err := Canonical(name, data)
		switch {
		case err == nil:
			return canonical
		case errors.Is(err, errBadUTF16):
			return data // as text it would lose the fault, and Decode would accept it
		}
		return plainText(data)
	}
	text := plainText(data)
	// A lone number is not taken for JSON, or the version 1.10 would become 1.1.
	canonical, err := Canonical(name, text)
	if err == nil && bytes.ContainsAny(canonical[:1], "[{") {
		return canonical
	}
	return text
}

func isText(name string, data []byte) bool {
	switch {
	case hasSuffixIn(name, jsonSuffixes), hasSuffixIn(name, textSuffixes):
		return true
	case hasSuffixIn(name, binarySuffixes):
		return false
	}
	isControl := func(r rune) bool { return r < ' ' && !strings.ContainsRune(whiteSpace, r) }
	return utf8.Valid(data) && !bytes.ContainsFunc(data, isControl)
}

func plainText(data []byte) []byte {
	text, _, _ := toUTF8(data) // a table in a legacy code page is still text
	if bytes.IndexByte(text, 0) >= 0 {
		return data // the suffix was wrong, and a 13 may be no line end
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
}

// readFiles returns the entries of files that are not documents.
func readFiles(fsys fs.FS, files []string) (map[string]entry, error) {
	entries := make(map[string]entry, len(files))
	room := maxFilesBytes
	for _, file := range files {
		key := fileKey(file)
		if twin, ok := entries[key]; ok {
			return nil, &Error{File: file, Err: fmt.Errorf("%+q and %+q are one name in two normal forms", twin.file, file)}
		}
		data, err := bounded.ReadFile(fsys, file, min(room, maxFileBytes), errFileTooLarge)
		if err != nil {
			return nil, pathError(file, err)
		}
		room -= len(data)
		canonical := CanonicalFile(file, data)
		entries[key] = entry{file: file, canonical: string(canonical), hash: sha256.Sum256(canonical), unparsed: true}
	}
	return entries, nil
}
