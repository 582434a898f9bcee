package content

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
)

// special is the kinds of file that can block for ever, even on being opened.
const special = fs.ModeNamedPipe | fs.ModeDevice | fs.ModeSocket

var (
	errNoFS     = errors.New("the file system is nil")
	errSpecial  = errors.New("a pipe, device or socket, not a file")
	errLinkLoop = errors.New("the link leads back to a folder that holds it")
)

// FromFS makes a set from every file in fsys, at any depth, whose name ends in ".json" in any case.
// Other files are skipped, and so are files and folders whose names start with a dot.
// Symbolic links are followed.
//
// Names are relative to the root of fsys, so use [fs.Sub] to give an embedded folder the
// same hash as that folder on disk.
func FromFS(fsys fs.FS) (*Set, error) {
	if fsys == nil {
		return nil, &Error{Err: errNoFS}
	}
	w := walker{fsys: fsys}
	if err := w.walk(".", nil); err != nil {
		return nil, err
	}
	return build(w.files, func(file string, limit int) ([]byte, error) {
		data, err := readFile(fsys, file, limit)
		return data, withoutPath(err)
	})
}

// A walker lists JSON files. Unlike fs.WalkDir it follows links, since a folder that was
// linked in would otherwise be missing from the set without a word.
type walker struct {
	fsys    fs.FS
	files   []string
	entries int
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
		if w.entries++; w.entries > maxEntries {
			return pathError(folder, errTooMany)
		}
		switch file := path.Join(folder, entry.Name()); {
		case w.isFolder(file, entry):
			if err := w.walk(file, append(parents, info)); err != nil {
				return err
			}
		case !hasJSONSuffix(file):
		case entry.Type()&special != 0: // known from the listing, since fs.Stat may open the file
			return pathError(file, errSpecial)
		default:
			w.files = append(w.files, file)
		}
	}
	return nil
}

// isFolder takes a broken link for a file, which matters only if it is named like a document.
func (w *walker) isFolder(file string, entry fs.DirEntry) bool {
	if entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) == 0 { // a Windows junction is irregular
		return entry.IsDir()
	}
	target, err := fs.Stat(w.fsys, file)
	return err == nil && target.IsDir()
}

func readFile(fsys fs.FS, file string, limit int) ([]byte, error) {
	info, err := fs.Stat(fsys, file)
	switch {
	case err != nil:
		return nil, err
	case info.Mode()&special != 0: // behind a link
		return nil, errSpecial
	case info.Size() > int64(limit):
		return nil, errTooLarge
	}
	f, err := fsys.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // only read

	// The size is only a hint: a file may grow, and an archive may lie.
	data := bytes.NewBuffer(make([]byte, 0, max(info.Size(), 0)+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(f, int64(limit)+1))
	return data.Bytes(), err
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
