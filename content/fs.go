package content

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/coopkit/coopkit/content/internal/bounded"
)

var (
	errNoFS     = errors.New("the file system is nil")
	errLinkLoop = errors.New("the link leads back to a folder that holds it")
)

// FromFS makes a set from the files in fsys, at any depth. Those whose names end in ".json", in any
// case, are its documents, and the rest are its [Set.Files], apart from the [Skipped].
// Files and folders whose names start with a dot are ignored. Symbolic links are followed.
//
// Names are relative to the root of fsys, so use [fs.Sub] to give an embedded folder the
// same hash as that folder on disk.
//
// Embed it with the prefix "all:", or Go leaves out names that start with "_". For a folder on
// disk, give [os.DirFS] the whole path: [fs.Sub] can tell what a link leads to only by opening it,
// so there a link to a pipe blocks.
func FromFS(fsys fs.FS) (*Set, error) {
	w, err := list(fsys)
	if err != nil {
		return nil, err
	}
	entries, err := readDocuments(w.documents, func(file string, limit int) ([]byte, error) {
		data, err := bounded.ReadFile(fsys, file, limit, errTooLarge)
		return data, withoutPath(err)
	})
	if err != nil {
		return nil, err
	}
	files, err := readFiles(fsys, w.files)
	if err != nil {
		return nil, err
	}
	maps.Copy(entries, files)
	if len(entries) == 0 {
		return nil, &Error{Err: ErrEmpty}
	}
	return newSet(entries), nil
}

// Skipped returns the paths that [FromFS] leaves out, other than hidden ones: pictures, sounds and
// fonts, and what editors and systems leave behind. So are a broken link, a pipe and a file with
// a bad name, unless it is named like a document.
func Skipped(fsys fs.FS) ([]string, error) {
	w, err := list(fsys)
	if err != nil {
		return nil, err
	}
	return w.skipped, nil
}

func list(fsys fs.FS) (*walker, error) {
	if fsys == nil {
		return nil, &Error{Err: errNoFS}
	}
	w := &walker{fsys: fsys}
	return w, w.walk(".", nil)
}

// A walker lists files. Unlike fs.WalkDir it follows links, since a folder that was
// linked in would otherwise be missing from the set with no error.
type walker struct {
	fsys      fs.FS
	documents []string
	files     []string
	skipped   []string
	entries   int
}

func (w *walker) walk(folder string, parents []fs.FileInfo) error {
	info, err := fs.Stat(w.fsys, folder)
	switch {
	case err != nil:
		return pathError(folder, err)
	case slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) }):
		return pathError(folder, errLinkLoop)
	case len(parents) > maxFolderDepth: // also ends a loop where SameFile cannot see it
		return pathError(folder, errFolderTooDeep)
	}
	entries, err := fs.ReadDir(w.fsys, folder)
	if err != nil {
		return pathError(folder, err)
	}
	for _, entry := range entries {
		if isHidden(entry.Name()) {
			continue
		}
		w.entries++
		if w.entries > maxEntries {
			return pathError(folder, errTooMany)
		}
		switch file := path.Join(folder, entry.Name()); {
		case w.isFolder(file, entry):
			if err := w.walk(file, append(parents, info)); err != nil {
				return err
			}
		case hasJSONSuffix(file):
			if entry.Type()&bounded.Special != 0 { // known from the listing, since fs.Stat may open the file
				return pathError(file, bounded.ErrSpecial)
			}
			w.documents = append(w.documents, file)
		case w.isData(file, entry):
			w.files = append(w.files, file)
		default:
			w.skipped = append(w.skipped, file)
		}
	}
	return nil
}

func (w *walker) isData(file string, entry fs.DirEntry) bool {
	if IsMedia(file) || isLeftover(file) || checkName(file) != nil {
		return false
	}
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.Type()&bounded.Special == 0
	}
	target, err := fs.Stat(w.fsys, file)
	return err == nil && target.Mode()&bounded.Special == 0
}

// isFolder takes a broken link for a file, which matters only if it is named like a document.
func (w *walker) isFolder(file string, entry fs.DirEntry) bool {
	if entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) == 0 { // a Windows junction is irregular
		return entry.IsDir()
	}
	target, err := fs.Stat(w.fsys, file)
	return err == nil && target.IsDir()
}

func pathError(file string, err error) *Error {
	if file == "." {
		return &Error{Err: fmt.Errorf("cannot read the folder: %w", withoutPath(err))}
	}
	return &Error{File: file, Err: withoutPath(err)}
}

// withoutPath drops the path from a file system's error, since an Error already gives it.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
