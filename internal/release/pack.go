package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
)

// companions go beside the programs at their own paths, so that the manual's links hold.
var companions = []string{"README.md", "CONTRIBUTING.md", "LICENSE", "cmd/signald/signald.service"}

// pack adds the manual to a folder of programs, and returns an archive that unpacks to it.
// The folder must be alone in its parent.
func pack(dir string, zipped bool) (name string, data []byte, err error) {
	err = os.CopyFS(filepath.Join(dir, "docs"), os.DirFS("docs"))
	for _, file := range companions {
		text, unread := os.ReadFile(file)
		to := filepath.Join(dir, file)
		err = errors.Join(err, unread, os.MkdirAll(filepath.Dir(to), 0o755), os.WriteFile(to, text, 0o644))
	}
	var archive bytes.Buffer
	files := os.DirFS(filepath.Dir(dir))
	if name = filepath.Base(dir); zipped {
		w := zip.NewWriter(&archive)
		name, err = name+".zip", errors.Join(err, w.AddFS(files), w.Close())
	} else {
		compressor := gzip.NewWriter(&archive)
		w := tar.NewWriter(compressor)
		name, err = name+".tar.gz", errors.Join(err, w.AddFS(files), w.Close(), compressor.Close())
	}
	return name, archive.Bytes(), err
}
