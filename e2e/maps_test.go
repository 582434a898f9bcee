//go:build integration && unix

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBotsLoadTheHostsMapAndItsReplayDoesToo(t *testing.T) {
	t.Parallel()
	cache, mod, recording := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "run.replay")
	require.NoError(t, os.WriteFile(filepath.Join(mod, "extra.json"), []byte("1"), 0o600))
	run := start(t, "coopdemo", "bots", "--json", "--players", "2", "--steps", "30", "--map", "keep",
		"--content", writeContent(t, unchanged), "--mod", mod, "--cache", cache, "--record", recording)
	ended := run.lastLine(0, "ended")
	assert.NotEmpty(t, run.lines("loading"))

	replayed := start(t, "coopdemo", "replay", "--json", "--mod", mod, "--cache", cache, recording).exits(0)
	assert.Equal(t, ended["hash"], replayed.awaitLine("ended")["hash"])
	assert.Contains(t, start(t, "coopdemo", "replay", "--cache", cache, recording).exits(1).stderr.String(), "content")
	assert.Contains(t, start(t, "coopdemo", "bots", "--map", "moon").exits(1).stderr.String(), `no map "moon"`)
}
