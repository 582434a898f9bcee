package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// companions match what goes beside the programs at its own path, so that the manual's links hold.
var companions = []string{
	"README.md", "CHANGELOG.md", "CONTRIBUTING.md", "LICENSE", "docs/*.md", "docs/reference/*.md", "docs/img/*",
	"cmd/signald/signald.service", "cmd/signald/Dockerfile", "cmd/signald/compose.yaml",
	"examples/*/*.go", "examples/*/*/*.go", "examples/*/page/*",
}

func copyMatches(pattern, dir string) error {
	files, err := filepath.Glob(pattern)
	if len(files) == 0 {
		return errors.Join(err, fmt.Errorf("no file matches %s", pattern))
	}
	for _, file := range files {
		text, unread := os.ReadFile(file)
		to := filepath.Join(dir, file)
		err = errors.Join(err, unread, os.MkdirAll(filepath.Dir(to), 0o755), os.WriteFile(to, text, 0o644))
	}
	return err
}

// pack adds the manual to a folder of programs, and returns an archive that unpacks to it.
// The folder must be alone in its parent.
func pack(dir string, zipped bool) (name string, data []byte, err error) {
	for _, pattern := range companions {
		err = errors.Join(err, copyMatches(pattern, dir))
	}
	var archive bytes.Buffer
	files := os.DirFS(filepath.Dir(dir))
	name = filepath.Base(dir)
	if zipped {
		w := zip.NewWriter(&archive)
		name, err = name+".zip", errors.Join(err, w.AddFS(files), w.Close())
	} else {
		compressor := gzip.NewWriter(&archive)
		w := tar.NewWriter(compressor)
		name, err = name+".tar.gz", errors.Join(err, w.AddFS(files), w.Close(), compressor.Close())
	}
	return name, archive.Bytes(), err
}
