package load

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/content/internal/bounded"
	"github.com/coopkit/coopkit/content/internal/nfc"
)

// maxFile is the most that one file may hold, and that a zip may expand to.
const maxFile = 256 << 20

var errTooLarge = fmt.Errorf("larger than %d MiB", maxFile>>20)

// A pack is the merged layers. Content is read at once, and the files that it skips when a stage asks.
type pack struct {
	documents *content.Set
	files     map[string]file // those skipped, by name in NFC
	closers   []io.Closer
	// kept are the layers that are, by name, and reused names those that an earlier load has read.
	kept   map[string]*listedLayer
	reused []string
	// read keeps a second layer of one name from passing for the first.
	read map[string]bool

	layers, overrides, duplicates int
}

type file struct {
	fsys        fs.FS
	layer, path string
	kept        bool
	// order is its layer's place. given is all of a file that has no fsys.
	order int
	given []byte
}

func (p *pack) add(layer Layer) error {
	if layer.open == nil {
		return errors.New("the layer is the zero Layer")
	}
	p.layers++
	src, err := layer.open(p)
	if err != nil {
		return err
	}
	if src.closer != nil {
		p.closers = append(p.closers, src.closer)
	}
	if src.files != nil {
		if src.documents, err = p.addFolder(layer, src.files); err != nil {
			return err
		}
	}
	for _, name := range slices.Concat(src.documents.Names(), src.documents.Files()) {
		if old, ok := p.documents.DocumentHash(name); ok {
			hash, _ := src.documents.DocumentHash(name)
			p.count(hash == old)
		}
	}
	p.documents = p.documents.With(src.documents)
	return nil
}

// addFolder adds the files that content skips, and returns the rest.
func (p *pack) addFolder(layer Layer, fsys fs.FS) (_ *content.Set, err error) {
	listed := p.kept[layer.name]
	if layer.kept && listed != nil && !p.read[layer.name] {
		p.reused = append(p.reused, layer.name)
	} else if listed, err = readFolder(fsys); err != nil {
		return nil, err
	}
	if layer.kept && !p.read[layer.name] {
		p.kept[layer.name], p.read[layer.name] = listed, true
	}
	for _, name := range listed.skipped {
		if err := p.addFile(file{fsys: fsys, layer: layer.name, path: name, kept: layer.kept, order: p.layers}); err != nil {
			return nil, err
		}
	}
	return listed.documents, nil
}

func readFolder(fsys fs.FS) (*listedLayer, error) {
	set, err := content.FromFS(fsys)
	if err != nil && !errors.Is(err, content.ErrEmpty) {
		return nil, err
	}
	skipped, err := content.Skipped(fsys)
	if err != nil {
		return nil, err
	}
	skipped = slices.DeleteFunc(skipped, isLitter)
	// A layer of pictures alone is sound. One with nothing in it is a wrong path.
	if set == nil && len(skipped) == 0 {
		return nil, errors.New("it holds no files")
	}
	return &listedLayer{set, skipped}, nil
}

func (p *pack) addFile(f file) error {
	if _, overrides := p.documents.DocumentHash("./" + f.path); overrides {
		// A broken link must not leave in place what it was to override.
		if _, err := f.read(); err != nil {
			return err
		}
	}
	if old, ok := p.file(f.path); ok {
		data, err := f.read()
		if err != nil {
			return err
		}
		before, err := old.read() // a broken file may be overridden
		p.count(err == nil && bytes.Equal(data, before))
	}
	p.files[nfc.Of(f.path)] = f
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
	f, ok := p.files[nfc.Of(name)]
	return f, ok
}

// root returns the files and folders at the top of the layers, as rootName gives them.
func (p *pack) root() map[string]bool {
	root := map[string]bool{}
	for _, name := range p.documents.Names() {
		root[rootName(name+".json")] = true
	}
	for _, name := range p.documents.Files() {
		root[rootName(path.Clean(name))] = true
	}
	for name := range p.files {
		root[rootName(name)] = true
	}
	return root
}

// rootName is the first element of a path: a file's name, or a folder's with its slash.
func rootName(name string) string {
	first := nfc.Of(strings.SplitAfterN(name, "/", 2)[0])
	if suffix := path.Ext(first); strings.EqualFold(suffix, ".json") {
		return strings.TrimSuffix(first, suffix) + ".json"
	}
	return first
}

func (p *pack) close() {
	if p != nil {
		for _, closer := range p.closers {
			_ = closer.Close() // only read
		}
	}
}

func (f file) read() ([]byte, error) {
	if f.fsys == nil {
		return bytes.Clone(f.given), nil
	}
	data, err := bounded.ReadFile(f.fsys, f.path, maxFile, errTooLarge)
	if err != nil {
		return nil, &content.Error{File: f.path, Err: fmt.Errorf("in layer %q: %w", f.layer, err)}
	}
	return content.CanonicalFile(f.path, data), nil
}
