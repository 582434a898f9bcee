//go:build !js

package bolt

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/testing/profiletest"
)

func TestTheStoreKeepsTheContract(t *testing.T) {
	d, err := openDB(t.TempDir())
	require.NoError(t, err)
	profiletest.CheckDB(t, d)
	require.NoError(t, d.Close())

	var dir string
	open := func(t *testing.T) profile.Store {
		store, err := OpenStore(dir)
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, store.Close()) })
		return store
	}
	profiletest.CheckStore(t, profiletest.Subject{
		New: func(t *testing.T) profile.Store {
			dir = t.TempDir()
			return open(t)
		},
		Restart: func(t *testing.T, store profile.Store) profile.Store {
			require.NoError(t, store.(io.Closer).Close())
			return open(t)
		},
	})
}

func TestAFolderIsItsOwnersAlone(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such modes")
	}
	dir := filepath.Join(t.TempDir(), "game", "ann")
	for range 2 {
		p, err := Open(dir, profile.Options{})
		require.NoError(t, err)
		require.NoError(t, p.Close())
		for name, want := range map[string]os.FileMode{"": 0o700, fileName: 0o600, lockName: 0o600} {
			info, err := os.Stat(filepath.Join(dir, name))
			require.NoError(t, err)
			assert.Equal(t, want, info.Mode().Perm(), name)
		}
		require.NoError(t, os.Chmod(filepath.Join(dir, fileName), 0o644))
	}
}

func TestACrashInTheMakingLeavesAFolderThatOpens(t *testing.T) {
	whole := filepath.Join(t.TempDir(), fileName)
	require.NoError(t, create(whole))
	data, err := os.ReadFile(whole)
	require.NoError(t, err)
	for _, size := range []int{0, 100, pageSize, 3 * pageSize, len(data)} {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, fileName+".new"), data[:size], 0o600))
		p, err := Open(dir, profile.Options{})
		require.NoError(t, err)
		require.NoError(t, p.Close())
		assert.NoFileExists(t, filepath.Join(dir, fileName+".new"))
	}
}

func TestAWriteToAFileThatIsGoneIsNotDurable(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows keeps an open file where it is")
	}
	for name, lose := range map[string]func(path string) error{
		"deleted": func(path string) error { return os.RemoveAll(filepath.Dir(path)) },
		"replaced": func(path string) error {
			return errors.Join(os.WriteFile(path+".synced", []byte("a copy"), 0o600), os.Rename(path+".synced", path))
		},
	} {
		dir := t.TempDir()
		store, err := OpenStore(dir)
		require.NoError(t, err)
		lease, err := store.Acquire(t.Context(), profile.Secret{1}.Key(), profile.WriterID{1}, false)
		require.NoError(t, err)
		require.NoError(t, lose(filepath.Join(dir, fileName)))
		_, err = store.Apply(t.Context(), lease, []profile.Write{{Ticket: 1, Row: profile.Row{Key: "run"}}})
		assert.ErrorContains(t, err, "while it was open", name)
		require.NoError(t, store.Close())
	}
}

func TestALinkToAFileThatIsAwayIsNotReplaced(t *testing.T) {
	dir := t.TempDir()
	link := filepath.Join(dir, fileName)
	if err := os.Symlink(filepath.Join(dir, "unplugged", fileName), link); err != nil {
		t.Skip("this system makes no links:", err)
	}
	_, err := OpenStore(dir)
	assert.ErrorIs(t, err, fs.ErrNotExist)
	_, err = os.Readlink(link)
	assert.NoError(t, err)
}
