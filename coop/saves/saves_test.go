package saves_test

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop/saves"
	"github.com/coopkit/coopkit/replay"
)

func sample(t testing.TB, name string) []byte {
	data, err := os.ReadFile("../../replay/testdata/format2/" + name + ".replay")
	require.NoError(t, err)
	return data
}

func listing(t *testing.T, dir string) (names []string) {
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestAFolderKeepsTheLastFewAndLeavesOtherFilesAlone(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a world [1]", "saves")
	shelf := saves.Folder(dir, 3)
	none, err := shelf.Newest()
	require.NoError(t, err)
	assert.Nil(t, none)

	require.NoError(t, shelf.Put(sample(t, "late")))
	others := []string{"best.save", "2020-01-01T00-00-00.000.save.bak", ".coopkit-fresh.part"}
	for _, name := range append(others, ".coopkit-killed.part", "2099-01-01T00-00-00.000.save") {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), sample(t, "host"), 0o600))
	}
	require.NoError(t, os.Chtimes(filepath.Join(dir, ".coopkit-killed.part"), time.Time{}, time.Now().Add(-time.Hour)))
	for _, name := range []string{"late", "late", "resumed", "save"} {
		require.NoError(t, shelf.Put(sample(t, name)))
	}

	names, err := shelf.Names()
	require.NoError(t, err)
	assert.Equal(t, "2099-01-01T00-00-00.004.save", names[0], "the clock has been set back")
	assert.Len(t, names, 3)
	assert.ElementsMatch(t, append(others, names...), listing(t, dir))
	newest, err := shelf.Newest()
	require.NoError(t, err)
	before, err := shelf.Read(names[1])
	require.NoError(t, err)
	assert.Equal(t, []any{500, 400}, []any{int(newest.First), int(before.First)})
}

func TestASaveThatCannotBeReadIsNamedAndLeftAlone(t *testing.T) {
	good := sample(t, "save")
	flipped, later := bytes.Clone(good), bytes.Clone(good)
	flipped[len(good)/2] ^= 1
	later[12]++
	for want, data := range map[error][]byte{
		replay.ErrDamaged: flipped, replay.ErrFormat: later, replay.ErrCutOff: good[:len(good)/2], replay.ErrNotReplay: []byte("notes"),
	} {
		dir := t.TempDir()
		shelf, path := saves.Folder(dir, 3), filepath.Join(dir, "2099-01-01T00-00-00.000.save")
		require.NoError(t, shelf.Put(good))
		require.NoError(t, os.WriteFile(path, data, 0o600))
		_, err := shelf.Newest()
		assert.ErrorIs(t, err, want)
		assert.ErrorContains(t, err, filepath.Base(path))
		kept, _ := os.ReadFile(path)
		assert.Equal(t, data, kept)
	}
}

func TestAFileIsReplacedThroughALinkAndNeverAFolder(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	require.NoError(t, saves.File(target).Put(sample(t, "host")))
	if os.Symlink(target, link) != nil {
		t.Skip("this system makes no links")
	}
	require.NoError(t, saves.File(link).Put(sample(t, "save")))
	save, err := saves.File(target).Read()
	require.NoError(t, err)
	assert.EqualValues(t, 500, save.First)
	assert.ErrorContains(t, saves.File(dir).Put(nil), "not a plain file")
}

const writerFolder = "COOPKIT_TEST_SAVES"

func TestAKillAtAnyMomentLeavesEverySaveWhole(t *testing.T) {
	large := bytes.Repeat([]byte("world"), 400_000)
	if dir := os.Getenv(writerFolder); dir != "" {
		for range 10_000 {
			require.NoError(t, saves.Folder(dir, 2).Put(large))
			fmt.Println("saved")
		}
		return
	}
	dir := t.TempDir()
	for round := range 20 {
		writer := exec.Command(os.Args[0], "-test.run", t.Name())
		writer.Env = append(os.Environ(), writerFolder+"="+dir)
		out, err := writer.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, writer.Start())
		require.True(t, bufio.NewScanner(out).Scan())
		time.Sleep(time.Duration(round) * 300 * time.Microsecond)
		require.NoError(t, writer.Process.Kill())
		require.Error(t, writer.Wait())

		names, err := saves.Folder(dir, 2).Names()
		require.NoError(t, err)
		require.NotEmpty(t, names)
		for _, name := range names {
			kept, err := os.ReadFile(filepath.Join(dir, name))
			require.NoError(t, err)
			require.Len(t, kept, len(large))
		}
	}
}
