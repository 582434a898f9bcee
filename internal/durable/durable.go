// Package durable writes files that a kill, a full disk or a power cut leaves whole.
package durable

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

const (
	draftPattern = ".coopkit-*.part"
	// draftLife is the age at which a draft must be that of a program that was killed.
	draftLife = 10 * time.Minute
)

// Replace gives a file new contents in one move, or leaves it as it was. Only its owner can read it.
func Replace(path string, data []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a plain file", path)
	}
	dir := filepath.Dir(path)
	removeOldDrafts(dir) // first, since they may be what has filled the disk
	draft, err := os.CreateTemp(dir, draftPattern)
	if err != nil {
		return err
	}
	_, err = draft.Write(data)
	if err = errors.Join(err, draft.Sync(), draft.Close()); err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft.Name()))
	}
	SyncFolder(dir)
	return nil
}

func removeOldDrafts(dir string) {
	entries, _ := os.ReadDir(dir) // the write will say what is wrong with the folder
	for _, entry := range entries {
		if isDraft, _ := filepath.Match(draftPattern, entry.Name()); !isDraft {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > draftLife {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // or else the next write does
		}
	}
}

// SyncFolder makes a folder's names durable, where the system can: Windows cannot.
func SyncFolder(dir string) {
	if folder, err := os.Open(dir); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}
