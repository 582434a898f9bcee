package load

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/coopkit/coopkit/content/internal/nfc"
)

const maxZipEntries = 100_000

// Path is the layer in a folder or a zip file on disk, such as a mod that the player names.
// Do not make the path from the host's settings: [Folder] is safe for that.
func Path(name string) Layer {
	return Layer{name: name, open: func(below *pack) (source, error) {
		switch info, err := os.Stat(name); {
		case errors.Is(err, fs.ErrNotExist):
			return source{}, &MissingError{Name: name}
		case err != nil:
			return source{}, err
		case info.IsDir():
			return source{files: os.DirFS(name)}, nil
		case !info.Mode().IsRegular():
			return source{}, errors.New("neither a folder nor a zip file")
		default:
			f, err := os.Open(name)
			if err != nil {
				return source{}, err
			}
			files, err := openZip(name, f, info.Size(), below)
			if err != nil {
				return source{}, errors.Join(err, f.Close())
			}
			return source{files: files, closer: f}, nil
		}
	}}
}

// Zip is the layer in a zip file's bytes, which must not change afterwards.
//
// A zip reads as its folder does, here and in [Path]. Backslashes, __MACOSX, Thumbs.db, desktop.ini
// and hidden files make no difference. When all its files are in one top folder, the first rule
// that fits decides whether that folder's name stays in their paths:
//
//  1. It stays if an earlier layer has that folder, as with enemies/imp.json.
//  2. It is dropped if the zip is the first layer, or is named after it, as with
//     hard/bosses/dragon.json in "hard.zip" or "hard (1).zip".
//  3. It is dropped if it holds a file or a folder that an earlier layer has at its root, other
//     than a README, as with hard/enemies/imp.json.
//  4. Otherwise it stays, as with bosses/dragon.json in "hard.zip".
//
// A zip is refused if it expands past 256 MiB or has over 100,000 entries, or if an entry leads out
// of its root, comes twice, is a link, is encrypted or has a name that is not UTF-8.
func Zip(name string, data []byte) Layer {
	return Layer{name: name, open: func(below *pack) (source, error) {
		files, err := openZip(name, bytes.NewReader(data), int64(len(data)), below)
		return source{files: files}, err
	}}
}

// openZip renames the entries before the reader makes its index of them, which it does on first use.
func openZip(zipName string, data io.ReaderAt, size int64, below *pack) (fs.FS, error) {
	archive, err := zip.NewReader(data, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // cleanName says which
		return nil, err
	}
	if len(archive.File) > maxZipEntries {
		return nil, fmt.Errorf("the zip has more than %d entries", maxZipEntries)
	}
	var kept []*zip.File
	seen := map[string]bool{}
	room := uint64(maxFile)
	for _, f := range archive.File {
		name, err := cleanName(f.Name)
		switch {
		case err != nil:
			return nil, err
		case f.Mode().IsDir() || strings.HasSuffix(f.Name, `\`) || isLitter(name):
			continue
		case !f.Mode().IsRegular():
			return nil, fmt.Errorf("the zip's %q is a link or a device, not a file", f.Name)
		case f.Flags&1 != 0:
			return nil, fmt.Errorf("the zip's %q is encrypted", f.Name)
		case seen[name]:
			return nil, fmt.Errorf("the zip holds %q twice", name)
		case f.UncompressedSize64 > room: // the reader holds each entry to its stated size
			return nil, fmt.Errorf("the zip expands past its limit of %d MiB", maxFile>>20)
		}
		room -= f.UncompressedSize64
		f.Name, seen[name] = name, true
		kept = append(kept, f)
	}
	if top, ok := topFolder(kept); ok && isWrapper(top, zipName, kept, below.root()) {
		for _, f := range kept {
			f.Name = f.Name[len(top)+1:]
		}
	}
	archive.File = kept
	return archive, nil
}

func cleanName(given string) (string, error) {
	name := path.Clean(strings.ReplaceAll(given, `\`, "/"))
	switch hasDrive := len(name) > 1 && name[1] == ':'; {
	case !utf8.ValidString(name):
		return "", fmt.Errorf("the zip's name %q is not UTF-8: rename it, or zip it with another tool", given)
	case hasDrive || !fs.ValidPath(name):
		return "", fmt.Errorf("the zip's %q leads out of its root", given)
	}
	return name, nil
}

// isLitter knows what systems add unasked, which must not count as lying beside the top folder.
func isLitter(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		byWindows := strings.EqualFold(part, "Thumbs.db") || strings.EqualFold(part, "desktop.ini")
		if byWindows || part == "__MACOSX" || strings.HasPrefix(part, ".") {
			return true
		}
	}
	return false
}

// isWrapper tells the mod's own folder, which zipping it puts around its files, from a folder of
// content such as enemies/. Root is what the layers below have at their top.
func isWrapper(top, zipName string, files []*zip.File, root map[string]bool) bool {
	if root[rootName(top+"/")] {
		return false
	}
	if len(root) == 0 || isNamedAfter(zipName, top) {
		return true
	}
	return slices.ContainsFunc(files, func(f *zip.File) bool {
		name := rootName(f.Name[len(top)+1:])
		return root[name] && !strings.HasPrefix(strings.ToLower(name), "readme") // any folder may have one
	})
}

// isNamedAfter allows for what releases and downloads add: "cave-1.2.zip", "cave (1).zip".
func isNamedAfter(zipName, folder string) bool {
	fold := func(name string) string { return strings.ToLower(nfc.Of(name)) }
	base := path.Base(strings.ReplaceAll(zipName, `\`, "/"))
	rest, ok := strings.CutPrefix(strings.TrimSuffix(fold(base), ".zip"), fold(folder))
	return ok && strings.IndexFunc(rest, unicode.IsLetter) != 0
}

func topFolder(files []*zip.File) (top string, ok bool) {
	for i, f := range files {
		folder, _, inFolder := strings.Cut(f.Name, "/")
		if !inFolder || i > 0 && folder != top {
			return "", false
		}
		top = folder
	}
	return top, len(files) > 0
}
