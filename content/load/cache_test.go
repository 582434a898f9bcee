package load_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/content"
	"github.com/coopkit/coopkit/content/load"
)

// derive checks the product of a load, and reports whether it was built afresh.
func derive(t *testing.T, cache load.Cache, recipe load.Recipe, input string) (built bool) {
	recipe.Inputs = []string{"in"}
	options := optionsOf([]load.Layer{layer("in", input)}, stage("bake", func(j *load.Job) error {
		product, err := j.Derive(recipe, func(in [][]byte) ([]byte, error) { return bytes.ToUpper(in[0]), nil })
		assert.Equal(t, bytes.ToUpper([]byte(input)), product)
		clear(product) // it is the caller's
		return err
	}))
	options.Cache = cache
	status, outcome := finish(t, options)
	require.NoError(t, status.Err)
	return len(outcome.Counts.Built) == 1
}

func TestEveryInputIsInTheKey(t *testing.T) {
	for _, cache := range []load.Cache{load.MemoryCache(0), load.DiskCache(filepath.Join(t.TempDir(), "new"), 0)} {
		for _, cold := range []bool{true, false, false} {
			for _, recipe := range []load.Recipe{{}, {Name: "a"}, {Version: 1}, {Params: []byte("a")}} {
				assert.Equal(t, cold, derive(t, cache, recipe, "one"))
				assert.Equal(t, cold, derive(t, cache, recipe, "two"))
			}
		}
	}
}

func TestADiskThatTakesNothingIsAMiss(t *testing.T) {
	cache := load.DiskCache(filepath.Join("cache_test.go", "inside a file"), 0)
	assert.True(t, derive(t, cache, load.Recipe{}, "one"))
	assert.True(t, derive(t, cache, load.Recipe{}, "one"))
}

func FuzzDamagedEntry(f *testing.F) {
	f.Add([]byte{}, uint8(0))
	f.Add([]byte{}, uint8(34))
	f.Add([]byte("X"), uint8(34))
	f.Fuzz(func(t *testing.T, tail []byte, keep uint8) {
		folder := t.TempDir()
		cache := load.DiskCache(folder, 0)
		derive(t, cache, load.Recipe{}, "one")
		files, err := os.ReadDir(folder)
		require.NoError(t, err)
		path := filepath.Join(folder, files[0].Name())
		sound, err := os.ReadFile(path)
		require.NoError(t, err)
		damaged := append(bytes.Clone(sound[:min(int(keep), len(sound))]), tail...)
		require.NoError(t, os.WriteFile(path, damaged, 0o600))
		assert.Equal(t, !bytes.Equal(sound, damaged), derive(t, cache, load.Recipe{}, "one"))
		assert.False(t, derive(t, cache, load.Recipe{}, "one"), "the entry is mended")
	})
}

func TestTheLeastRecentlyUsedGoesFirst(t *testing.T) {
	folder := t.TempDir()
	foreign := filepath.Join(folder, "notes.txt")
	require.NoError(t, os.WriteFile(foreign, make([]byte, 100), 0o600))
	for _, cache := range []load.Cache{load.MemoryCache(25), load.DiskCache(folder, 25)} {
		cache.Put(content.Hash{1}, make([]byte, 10))
		cache.Put(content.Hash{2}, make([]byte, 10))
		files, _ := filepath.Glob(filepath.Join(folder, "*"))
		for _, file := range files { // a file's time can be coarse
			require.NoError(t, os.Chtimes(file, time.Unix(1e9, 0), time.Unix(1e9, 0)))
		}
		cache.Get(content.Hash{1})
		cache.Put(content.Hash{3}, make([]byte, 10))
		cache.Put(content.Hash{4}, make([]byte, 26))
		for key, size := range map[byte]int{1: 10, 2: 0, 3: 10, 4: 0} {
			assert.Len(t, cache.Get(content.Hash{key}), size, "key %d", key)
		}
	}
	assert.FileExists(t, foreign)
}

// A reader in another process, or a clock that was set back, makes the others look newer.
func TestAPutKeepsItsOwnEntry(t *testing.T) {
	folder := t.TempDir()
	cache := load.DiskCache(folder, 15)
	cache.Put(content.Hash{1}, make([]byte, 10))
	later := time.Now().Add(time.Hour)
	require.NoError(t, os.Chtimes(filepath.Join(folder, content.Hash{1}.String()+".product"), later, later))
	cache.Put(content.Hash{2}, make([]byte, 10))
	assert.Nil(t, cache.Get(content.Hash{1}))
	assert.Len(t, cache.Get(content.Hash{2}), 10)
}

func TestAWriteUnderWayStaysAndAnAbandonedOneGoes(t *testing.T) {
	folder := t.TempDir()
	underWay, abandoned := filepath.Join(folder, "1.product-part"), filepath.Join(folder, "2.product-part")
	require.NoError(t, os.WriteFile(underWay, make([]byte, 10), 0o600))
	require.NoError(t, os.WriteFile(abandoned, make([]byte, 10), 0o600))
	require.NoError(t, os.Chtimes(abandoned, time.Unix(1e9, 0), time.Unix(1e9, 0)))
	load.DiskCache(folder, 15).Put(content.Hash{1}, make([]byte, 10))
	assert.FileExists(t, underWay)
	assert.NoFileExists(t, abandoned)
}

const (
	sharedCacheVariable = "LOAD_TEST_SHARED_CACHE"
	entrySize           = 32 << 10
)

// hammerCache is a child process. It reads unchecked entries, so a torn write would show.
func hammerCache(folder string) (exitCode int) {
	cache := load.DiskCache(folder, 4*entrySize)
	for i := range 300 {
		key := byte(i % 5)
		cache.Put(content.Hash{key}, bytes.Repeat([]byte{key}, entrySize))
		for key := range byte(5) {
			if entry := cache.Get(content.Hash{key}); entry != nil && bytes.Count(entry, []byte{key}) != entrySize {
				return 1
			}
		}
	}
	return 0
}

func TestTwoProcessesShareACache(t *testing.T) {
	folder := t.TempDir()
	children := []*exec.Cmd{exec.Command(os.Args[0]), exec.Command(os.Args[0])}
	for _, child := range children {
		child.Env = append(os.Environ(), sharedCacheVariable+"="+folder, "GORACE=atexit_sleep_ms=0")
		require.NoError(t, child.Start())
	}
	for _, child := range children {
		assert.NoError(t, child.Wait())
	}
	files, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.LessOrEqual(t, len(files), 4)
	assert.Len(t, load.DiskCache(folder, 0).Get(content.Hash{4}), entrySize, "the last that they wrote")
}
