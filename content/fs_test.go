package content_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
)

func file(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text)} }

func link(target string) *fstest.MapFile {
	return &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
}

func TestFromFS(t *testing.T) {
	set, err := content.FromFS(fstest.MapFS{
		"heroes.JSON":             file("1"),
		"enemies/cafe\u0301.json": file("2"),
		"old.json/bat.json":       file("3"),
		"alias.json":              link("heroes.JSON"),
		"linked":                  link("old.json"),

		"hero.PNG":               file("?"),
		"heroes.json~":           file("?"),
		".git/config.json":       file("?"),
		"__MACOSX/._heroes.json": file("?"),
		".#heroes.json":          link("an editor's lock"),
		"broken":                 link("nowhere"),
		"pipe":                   {Mode: fs.ModeNamedPipe},
	})
	require.NoError(t, err)
	want := files{"heroes": "1", "enemies/café": "2", "old.json/bat": "3", "alias": "1", "linked/bat": "3"}.set(t)
	assert.Equal(t, want.Names(), set.Names())
	assert.Equal(t, want.Hash(), set.Hash())
}

func TestFromFSRefuses(t *testing.T) {
	for want, fsys := range map[string]fs.FS{
		"the file system is nil":         nil,
		"cannot read the folder":         os.DirFS(filepath.Join(t.TempDir(), "missing")),
		"no JSON documents":              fstest.MapFS{"hero.png": file("1")},
		"a/b.json:2:1: invalid":          fstest.MapFS{"a/b.json": file("[\n?]")},
		"both name the document":         fstest.MapFS{"a.json": file("1"), "a.JSON": file("1")},
		"a.json: file does not exist":    fstest.MapFS{"a.json": link("nowhere")},
		"a.json: a pipe, device":         fstest.MapFS{"a.json": {Mode: fs.ModeDevice}},
		"b.json: a pipe, device":         fstest.MapFS{"b.json": link("pipe"), "pipe": {Mode: fs.ModeNamedPipe}},
		"folders nest more than 64":      fstest.MapFS{strings.Repeat("a/", 65) + "a.json": file("1")},
		"a.json: takes the content past": endlessFS{fstest.MapFS{"a.json": file("1")}},
	} {
		_, err := content.FromFS(fsys)
		assert.ErrorContains(t, err, want)
	}
}

func TestFromFSBoundsItsWalk(t *testing.T) {
	fsys := fstest.MapFS{}
	for i := range 100_001 {
		fsys[strconv.Itoa(i)] = file("")
	}
	_, err := content.FromFS(fsys)
	assert.ErrorContains(t, err, "more than 100000 files and folders")
}

// endlessFS has files that claim to be small and never end.
type endlessFS struct{ fstest.MapFS }

func (e endlessFS) Open(name string) (fs.File, error) {
	f, err := e.MapFS.Open(name)
	return endlessFile{f}, err
}

type endlessFile struct{ fs.File }

func (endlessFile) Read(p []byte) (int, error) { return len(p), nil }
