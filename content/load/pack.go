package load

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/coopkit/coopkit/content"
)

// maxFile is the most that one file may hold, and that a zip may expand to.
const maxFile = 256 << 20

// A pack is layers merged. Documents are read at once, and other files when a stage asks.
type pack struct {
	documents *content.Set
	files     map[string]file // by name in NFC
	closers   []io.Closer

	overrides, duplicates int
}

type file struct {
	fsys        fs.FS
	layer, path string
}

func (p *pack) add(layer Layer) error {
	if layer.open == nil {
		return errors.New("the layer is the zero Layer")
	}
	src, err := layer.open(p)
	if err != nil {
		return err
	}
	if src.closer != nil {
		p.closers = append(p.closers, src.closer)
	}
	if src.files != nil {
		list := &listing{fsys: src.files, others: map[string]bool{}}
		// A layer of pictures alone is sound. One with nothing in it is a wrong path.
		if src.documents, err = content.FromFS(list); errors.Is(err, content.ErrEmpty) {
			if len(list.others) == 0 {
				return errors.New("it holds no files")
			}
		} else if err != nil {
			return err
		}
		for _, name := range slices.Sorted(maps.Keys(list.others)) {
			if err := p.addFile(file{src.files, layer.name, name}); err != nil {
				return err
			}
		}
	}
	for _, name := range src.documents.Names() {
		if old, ok := p.documents.DocumentHash(name); ok {
			hash, _ := src.documents.DocumentHash(name)
			p.count(hash == old)
		}
	}
	p.documents = p.documents.With(src.documents)
	return nil
}

func (p *pack) addFile(f file) error {
	if old, ok := p.file(f.path); ok {
		data, err := f.read()
		if err != nil {
			return err
		}
		before, err := old.read() // a broken file may be overridden
		p.count(err == nil && bytes.Equal(data, before))
	}
	p.files[norm.NFC.String(f.path)] = f
	return nil
}

func (p *pack) count(same bool) {
	if same {
		p.duplicates++
	} else {
		p.overrides++
	}
}

func (p *pack) file(name string) (file, bool) {
	f, ok := p.files[norm.NFC.String(name)]
	return f, ok
}

func (p *pack) hasFolder(folder string) bool {
	inside := func(name string) bool { return strings.HasPrefix(name, norm.NFC.String(folder)+"/") }
	return slices.ContainsFunc(p.documents.Names(), inside) || slices.ContainsFunc(slices.Collect(maps.Keys(p.files)), inside)
}

func (p *pack) close() {
	if p != nil {
		for _, closer := range p.closers {
			_ = closer.Close() // only read
		}
	}
}

func (f file) read() ([]byte, error) {
	data, err := readBounded(f.fsys, f.path)
	if err != nil {
		return nil, &content.Error{File: f.path, Err: fmt.Errorf("in layer %q: %w", f.layer, err)}
	}
	return data, nil
}

func readBounded(fsys fs.FS, name string) ([]byte, error) {
	errTooLarge := fmt.Errorf("larger than %d MiB", maxFile>>20)
	switch info, err := fs.Stat(fsys, name); {
	case err != nil:
		return nil, err
	case info.Mode()&(fs.ModeNamedPipe|fs.ModeDevice|fs.ModeSocket|fs.ModeDir) != 0: // opening it may block
		return nil, errors.New("not a plain file")
	case info.Size() > maxFile:
		return nil, errTooLarge
	}
	f, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // only read
	data, err := io.ReadAll(io.LimitReader(f, maxFile+1))
	if len(data) > maxFile {
		return nil, errTooLarge
	}
	return data, err
}

// A listing notes the files that content.FromFS passes over, so that one walk with its limits
// and its care for links finds both kinds.
type listing struct {
	fsys   fs.FS
	others map[string]bool
}

func (l *listing) Open(name string) (fs.File, error)     { return l.fsys.Open(name) }
func (l *listing) Stat(name string) (fs.FileInfo, error) { return fs.Stat(l.fsys, name) }

func (l *listing) ReadDir(folder string) ([]fs.DirEntry, error) {
	delete(l.others, folder) // it was a link to a folder
	entries, err := fs.ReadDir(l.fsys, folder)
	for _, entry := range entries {
		name := entry.Name()
		if !entry.IsDir() && !isLitter(name) && !strings.EqualFold(path.Ext(name), ".json") {
			l.others[path.Join(folder, name)] = true
		}
	}
	return entries, err
}
