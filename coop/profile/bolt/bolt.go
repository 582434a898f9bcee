//go:build !js

// Package bolt keeps profiles in a folder, with bbolt. It needs no set-up: the folder and
// the player's key are made on first use, for their owner's eyes alone.
//
// The folder has mode 0700, and its files 0600. On Windows they inherit the permissions of the
// folder, so keep it under [os.UserConfigDir].
//
// The file is checked in full as it is opened. One that is damaged, cut short or another program's
// gets [profile.ErrDamaged], and one of a later format [profile.ErrNewer]. Either is left byte for
// byte as it was. There is no repair: import an export into a new folder.
//
// If the file is deleted, moved or replaced while it is open, as by a tool that syncs folders, the
// game gets [profile.StoreFailing] and its writes wait.
package bolt

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/kv"
	"github.com/coopkit/coopkit/internal/durable"
)

const (
	fileName = "profile.db"
	lockName = "profile.lock"
	bucket   = "coopkit"
	pageSize = 4096
)

// Open opens the profile of a folder's owner. Closing it frees the folder.
func Open(dir string, options profile.Options) (*profile.Profile, error) {
	store, err := OpenStore(dir)
	if err != nil {
		return nil, err
	}
	options.CloseStore = true
	return profile.Open(context.Background(), store, options)
}

// OpenStore opens a folder as a store of any number of profiles, for [profile.Import] or
// for a server. A folder that another process has open gets [profile.ErrInUse] at once. All
// of the file is checked first, and one that is damaged or newer is left as it is.
func OpenStore(dir string) (*kv.Store, error) {
	d, err := openDB(dir)
	if err != nil {
		return nil, fmt.Errorf("opening the profile in %q: %w", dir, err)
	}
	store := kv.New(d)
	if _, err := store.SwapSecret(context.Background(), profile.Secret{}, profile.Secret{}); err != nil {
		return nil, errors.Join(fmt.Errorf("opening the profile in %q: %w", dir, err), store.Close())
	}
	return store, nil
}

// OpenDB opens a folder as a database of plain rows, as package service takes one. It is
// locked and checked as by [OpenStore].
func OpenDB(dir string) (kv.DB, error) {
	d, err := openDB(dir)
	if err != nil {
		return nil, fmt.Errorf("opening the profiles in %q: %w", dir, err)
	}
	return d, nil
}

func openDB(dir string) (*db, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	path, err := filepath.Abs(filepath.Join(dir, fileName))
	if err != nil {
		return nil, err
	}
	// bbolt's own lock comes too late to guard the making and the checking of its file.
	lock := flock.New(filepath.Join(dir, lockName), flock.SetPermissions(0o600))
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, profile.ErrInUse
	}
	file, err := openFile(path)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	opened, err := os.Stat(path)
	if err != nil {
		return nil, errors.Join(err, file.Close(), lock.Close())
	}
	return &db{file: file, opened: opened, lock: lock}, nil
}

func openFile(path string) (*bbolt.DB, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if target, noLink := os.Readlink(path); noLink == nil {
			return nil, fmt.Errorf("%s is a link to %q: %w", fileName, target, fs.ErrNotExist)
		}
		err = create(path)
	case err == nil && !info.Mode().IsRegular():
		err = fmt.Errorf("%w: %s is not a file", profile.ErrDamaged, fileName)
	case err == nil:
		// A copy may have come with a wider mode. Some file systems have no modes to set.
		if err = verify(path); err == nil && info.Mode().Perm()&0o077 != 0 {
			_ = os.Chmod(path, 0o600)
		}
	}
	if err != nil {
		return nil, err
	}
	return openBolt(path)
}

func openBolt(path string) (*bbolt.DB, error) {
	file, err := bbolt.Open(path, 0o600, &bbolt.Options{Timeout: time.Nanosecond, PageSize: pageSize, NoStatistics: true})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, profile.ErrInUse
	}
	return file, err
}

// create makes the file under another name, so that a crash leaves a whole one or none.
func create(path string) error {
	draft := path + ".new"
	if err := os.Remove(draft); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	file, err := openBolt(draft)
	if err != nil {
		return err
	}
	err = file.Update(func(tx *bbolt.Tx) error {
		_, err := tx.CreateBucket([]byte(bucket))
		return err
	})
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return err
	}
	durable.SyncFolder(filepath.Dir(path))
	durable.SyncFolder(filepath.Dir(filepath.Dir(path)))
	return nil
}
