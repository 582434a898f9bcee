//go:build !js

package bolt

import (
	"io"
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
