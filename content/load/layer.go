package load

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"

	"github.com/coopkit/coopkit/content"
)

// A Layer is one source of a match's files: the common content, a map or a mod. It is read
// afresh by each load, unless it is [Kept]. Its files are content, by the rules of [content.FromFS].
type Layer struct {
	name string
	open func(below *pack) (source, error)
	kept bool
}

// A source is an open layer: files, or documents that were read before.
type source struct {
	files     fs.FS
	closer    io.Closer
	documents *content.Set
}

// Folder is the layer in one folder of a file system, or with "." the whole of it. The name may
// come from the host's settings: it cannot lead out of fsys, and one that names no folder is a [*MissingError].
func Folder(fsys fs.FS, folder string) Layer {
	return Layer{name: folder, open: func(*pack) (source, error) {
		if fsys == nil {
			return source{}, errors.New("the file system is nil")
		}
		if !fs.ValidPath(folder) {
			return source{}, &MissingError{Name: folder}
		}
		switch info, err := fs.Stat(fsys, folder); {
		case errors.Is(err, fs.ErrNotExist):
			return source{}, &MissingError{Name: folder}
		case err != nil:
			return source{}, err
		case !info.IsDir():
			return source{}, fmt.Errorf("%q is not a folder", folder)
		}
		return source{files: subfolder{fsys, folder}}, nil
	}}
}

// Documents is the layer of a set that has been read already, such as the common content.
// No load changes the set.
func Documents(name string, set *content.Set) Layer {
	return Layer{name: name, open: func(*pack) (source, error) { return source{documents: set}, nil }}
}

// A subfolder is like fs.Sub, whose Stat would open the file and so block on a link to a pipe.
type subfolder struct {
	fsys   fs.FS
	folder string
}

func (s subfolder) path(name string) string { return path.Join(s.folder, name) }

func (s subfolder) Open(name string) (fs.File, error)     { return s.fsys.Open(s.path(name)) }
func (s subfolder) Stat(name string) (fs.FileInfo, error) { return fs.Stat(s.fsys, s.path(name)) }
func (s subfolder) ReadDir(name string) ([]fs.DirEntry, error) {
	return fs.ReadDir(s.fsys, s.path(name))
}
