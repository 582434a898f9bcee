package testfrom

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coopkit/coopkit/cmd/coopkit/internal/vet"
	"github.com/coopkit/coopkit/replay"
)

// Recording is a replay, with the name and the bytes of its file.
type Recording struct {
	*replay.Replay
	Name string
	Data []byte
}

// Test is what [Write] has written.
type Test struct {
	// Name is that of the function.
	Name string
	// Files are the paths of the new files.
	Files []string
	// Notes are sentences for the developer.
	Notes []string
}

// Write adds a test and a copy of the recording to a game's package. It overwrites nothing,
// and after an error it leaves nothing behind.
func Write(game vet.Game, r Recording) (Test, error) {
	n, err := freeName(game.Folder, r)
	if err != nil {
		return Test{}, err
	}
	s := newSource(game, r, n)
	text, err := s.format()
	if err != nil {
		return Test{}, fmt.Errorf("making the test: %w", err)
	}
	var files newFiles
	if dataPath := filepath.Join(game.Folder, n.dataFile()); !exists(dataPath) {
		err = files.create(dataPath, r.Data)
	}
	if err == nil {
		err = files.create(filepath.Join(game.Folder, n.testFile()), text)
	}
	if err != nil {
		return Test{}, errors.Join(err, files.remove())
	}
	return Test{Name: n.function(), Files: files.paths, Notes: s.notes(r)}, nil
}

// freeName numbers a name that is taken, since all of a game's players send files of one name.
func freeName(folder string, r Recording) (name, error) {
	taken, err := testFunctions(folder)
	if err != nil {
		return nil, err
	}
	for nth := 1; ; nth++ {
		n := nameOf(r.Name).numbered(nth)
		dataPath := filepath.Join(folder, n.dataFile())
		copied := holds(dataPath, r.Data)
		tested := slices.Contains(taken, n.function())
		if copied && tested {
			return nil, fmt.Errorf("%s already plays this file, as %s", n.function(), n.dataFile())
		}
		testIsFree := !tested && !exists(filepath.Join(folder, n.testFile()))
		if testIsFree && (copied || !exists(dataPath)) {
			return n, nil
		}
	}
}

// testFunctions returns the names of the functions in a folder's tests.
func testFunctions(folder string) (names []string, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), "_test.go") {
			continue
		}
		// A file with a syntax error still gives the functions before it.
		file, _ := parser.ParseFile(token.NewFileSet(), filepath.Join(folder, entry.Name()), nil, parser.SkipObjectResolution)
		if file == nil {
			continue
		}
		for _, declaration := range file.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok {
				names = append(names, function.Name.Name)
			}
		}
	}
	return names, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func holds(path string, data []byte) bool {
	info, err := os.Stat(path)
	if err != nil || info.Size() != int64(len(data)) {
		return false
	}
	held, err := os.ReadFile(path)
	return err == nil && bytes.Equal(held, data)
}

// newFiles remembers what it creates, to take it back after an error.
type newFiles struct{ folders, paths []string }

func (f *newFiles) create(path string, data []byte) error {
	if folder := filepath.Dir(path); !exists(folder) {
		if err := os.Mkdir(folder, 0o777); err != nil {
			return err
		}
		f.folders = append(f.folders, folder)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	f.paths = append(f.paths, path)
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

func (f *newFiles) remove() (err error) {
	for _, path := range slices.Concat(f.paths, f.folders) {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}
