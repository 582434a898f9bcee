//go:build !js

package bolt

import (
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.etcd.io/bbolt"

	"github.com/coopkit/coopkit/coop/profile"
	"github.com/coopkit/coopkit/coop/profile/kv"
)

var update = flag.Bool("update", false, "write the golden file, which only a new format may do")

func read(t testing.TB, path ...string) []byte {
	data, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return data
}

func folderOf(t testing.TB, data []byte) string {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, fileName), data, 0o600))
	return dir
}

func exportOf(t testing.TB, dir string) []byte {
	p, err := Open(dir, profile.Options{})
	require.NoError(t, err)
	export, err := p.Export(t.Context())
	require.NoError(t, err)
	require.NoError(t, p.Close())
	return export
}

func TestAFolderOfFormat1Opens(t *testing.T) {
	export := read(t, "../testdata/format1/export")
	if *update {
		dir := t.TempDir()
		store, err := OpenStore(dir)
		require.NoError(t, err)
		_, err = profile.Import(t.Context(), store, export, profile.ImportOptions{})
		require.NoError(t, err)
		require.NoError(t, store.Close())
		require.NoError(t, os.WriteFile("testdata/format1/"+fileName, read(t, dir, fileName), 0o644))
	}
	if order.Uint16([]byte{1, 0}) != 1 {
		t.Skip("bbolt's files are in the byte order of their machine")
	}
	assert.Equal(t, export, exportOf(t, folderOf(t, read(t, "testdata/format1", fileName))))
}

// sample returns a file with branch, leaf, overflow and free pages.
func sample(t testing.TB) []byte {
	dir := t.TempDir()
	p, err := Open(dir, profile.Options{})
	require.NoError(t, err)
	for i := range 60 {
		_, err := p.Post(profile.RowKey(fmt.Sprint("row ", i)), profile.Earn("coins", 1))
		require.NoError(t, err)
	}
	for i := range byte(130) {
		_, err := p.SetTie(profile.Tie{Player: [32]byte{1, i}, Kind: profile.Friend})
		require.NoError(t, err)
	}
	require.NoError(t, p.Close())
	return read(t, dir, fileName)
}

// refused wants a file to get an error, and to be left as it is.
func refused(t *testing.T, dir string, want error) {
	t.Helper()
	before := read(t, dir, fileName)
	_, err := Open(dir, profile.Options{})
	require.ErrorIs(t, err, want)
	require.ErrorContains(t, err, fmt.Sprintf("%q", dir))
	require.True(t, bytes.Equal(before, read(t, dir, fileName)), "the file was changed")
}

// rowsOf reads a file's rows through bbolt, once it has passed the check.
func rowsOf(t testing.TB, dir string) (rows []byte, err error) {
	d, err := openDB(dir)
	if err != nil {
		return nil, err
	}
	defer func() { require.NoError(t, d.Close()) }()
	require.NoError(t, d.file.View(func(tx *bbolt.Tx) (err error) {
		for err = range tx.Check() {
			t.Log(err)
		}
		return err
	}))
	require.NoError(t, d.Transact(t.Context(), false, func(tx kv.Tx) error {
		return tx.Scan(nil, func(key, value []byte) error {
			rows = append(append(rows, key...), value...)
			return nil
		})
	}))
	return rows, nil
}

// harmless writes data as a folder's file, which must be refused and left alone, or else hold
// the rows that it should: some bytes of a file are unused. It reports which.
func harmless(t *testing.T, dir string, data, want []byte) bool {
	file, err := os.OpenFile(filepath.Join(dir, fileName), os.O_WRONLY, 0)
	require.NoError(t, err)
	_, err = file.Write(data)
	require.NoError(t, errors.Join(err, file.Truncate(int64(len(data))), file.Close()))
	rows, err := rowsOf(t, dir)
	if err != nil {
		require.ErrorIs(t, err, profile.ErrDamaged)
	} else {
		require.True(t, bytes.Equal(want, rows), "damage went unnoticed")
	}
	after := read(t, dir, fileName)
	if err == nil && runtime.GOOS == "windows" {
		// There bbolt pads a file that it opens to the size of its memory map.
		data = append(bytes.Clone(data), make([]byte, max(len(after)-len(data), 0))...)
	}
	require.True(t, bytes.Equal(data, after), "the file was changed")
	return err == nil
}

func TestEveryCutAndFlipIsRefusedOrHarmless(t *testing.T) {
	whole := sample(t)
	dir := folderOf(t, whole)
	want, err := rowsOf(t, dir)
	require.NoError(t, err)
	used := (len(bytes.TrimRight(whole, "\x00"))/pageSize + 1) * pageSize
	whole = whole[:min(used, len(whole))]

	tries, refusals := 0, 0
	try := func(data []byte) {
		if tries++; !harmless(t, dir, data, want) {
			refusals++
		}
	}
	for at := range whole {
		// Every byte of a page's header and first elements, and one in 61 of the rest.
		if at%pageSize < 80 || at%61 == 0 {
			whole[at] ^= 1 << (at % 7)
			try(whole)
			whole[at] ^= 1 << (at % 7)
		}
		if at%(pageSize/4) == 0 {
			try(whole[:at])
		}
	}
	for to := 0; to < len(whole); to += pageSize {
		for from := 0; from < len(whole); from += pageSize {
			data := bytes.Clone(whole)
			if copy(data[to+8:to+pageSize], whole[from+8:]); from == to {
				clear(data[to : to+pageSize])
			}
			if to >= 2*pageSize || from >= 2*pageSize { // two equal heads are a sound, older file
				try(data)
			}
		}
	}
	assert.Greater(t, refusals, tries/5)
	t.Logf("%d of %d were refused", refusals, tries)
}

func FuzzFile(f *testing.F) {
	whole := sample(f)
	want, err := rowsOf(f, folderOf(f, whole))
	require.NoError(f, err)
	f.Add(uint32(2*pageSize+10), []byte{0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF})
	f.Fuzz(func(t *testing.T, at uint32, patch []byte) {
		data := bytes.Clone(whole)
		copy(data[int(at)%len(data):], patch)
		harmless(t, folderOf(t, nil), data, want)
	})
}

func TestWhatIsNoProfileIsLeftAlone(t *testing.T) {
	noise := make([]byte, 10*pageSize)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for _, data := range [][]byte{{}, []byte("a shopping list"), make([]byte, 10*pageSize), noise} {
		refused(t, folderOf(t, data), profile.ErrDamaged)
	}
	// bbolt would write to the second of these as it opened it.
	for _, options := range []*bbolt.Options{{PageSize: pageSize}, {PageSize: pageSize, NoFreelistSync: true}, {PageSize: 4 * pageSize}} {
		dir := t.TempDir()
		other, err := bbolt.Open(filepath.Join(dir, fileName), 0o600, options)
		require.NoError(t, err)
		require.NoError(t, other.Update(func(tx *bbolt.Tx) error { _, err := tx.CreateBucket([]byte("recipes")); return err }))
		require.NoError(t, other.Close())
		refused(t, dir, profile.ErrDamaged)
	}
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, fileName), 0o700))
	_, err := Open(dir, profile.Options{})
	assert.ErrorIs(t, err, profile.ErrDamaged)
}

func TestANewerFileIsLeftAlone(t *testing.T) {
	whole := sample(t)
	dir := folderOf(t, whole)
	d, err := openDB(dir)
	require.NoError(t, err)
	require.NoError(t, d.Transact(t.Context(), true, func(tx kv.Tx) error {
		return tx.Put([]byte("format"), binary.BigEndian.AppendUint32([]byte{2}, crc32.ChecksumIEEE([]byte("format\x02"))))
	}))
	require.NoError(t, d.Close())
	refused(t, dir, profile.ErrNewer)
}

func TestAFileCutWhileOpenIsAnErrorAndNoCrash(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not cut a file that is mapped")
	}
	whole := sample(t)
	for _, size := range []int64{2 * pageSize, 0} {
		dir := folderOf(t, whole)
		store, err := OpenStore(dir)
		require.NoError(t, err)
		require.NoError(t, os.Truncate(filepath.Join(dir, fileName), size))
		for range 2 {
			_, err = profile.Open(t.Context(), store, profile.Options{})
			assert.ErrorIs(t, err, profile.ErrDamaged)
			_, err = store.Apply(t.Context(), profile.Lease{}, nil)
			assert.ErrorIs(t, err, profile.ErrDamaged)
		}
		require.NoError(t, store.Close())
		refused(t, dir, profile.ErrDamaged)
	}
}

// The check must never refuse a file that bbolt made, however its tree has grown and shrunk.
func TestASoundFilePassesTheCheck(t *testing.T) {
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	d, err := openDB(dir)
	require.NoError(t, err)
	d.file.NoSync = true
	for round := range 120 {
		require.NoError(t, d.Transact(t.Context(), true, func(tx kv.Tx) (err error) {
			for n, step := random.IntN(3000), 0; step < 400 && err == nil; step++ {
				key := fmt.Appendf(nil, "%0100d", (n+step)%3000)
				if shrinks := round/30%2 == 1; shrinks || random.IntN(4) == 0 {
					err = tx.Delete(key)
				} else {
					err = tx.Put(key, make([]byte, 1+random.IntN(1<<random.IntN(14))))
				}
			}
			return err
		}))
		require.NoError(t, verify(filepath.Join(dir, fileName)), "round %d", round)
	}
	require.NoError(t, d.Close())
}
