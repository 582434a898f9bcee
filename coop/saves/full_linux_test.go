package saves_test

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/coop/saves"
)

func TestAFullDiskLeavesTheLastSaveWhole(t *testing.T) {
	dir := t.TempDir()
	shelf := saves.Folder(dir, 1)
	require.NoError(t, shelf.Put(sample(t, "save")))
	before := listing(t, dir)

	// A limit on a file's size fails a write part of the way through, as a full disk does.
	var usual syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: usual.Max}))
	err := shelf.Put(make([]byte, 2<<20))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))

	assert.ErrorIs(t, err, syscall.EFBIG)
	assert.Equal(t, before, listing(t, dir))
	_, err = shelf.Newest()
	assert.NoError(t, err)
}
