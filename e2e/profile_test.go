//go:build integration && unix

package e2e

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// profileOf runs coopdemo profile, and returns what it prints.
func profileOf(t *testing.T, args ...string) line {
	t.Helper()
	return start(t, "coopdemo", append([]string{"profile"}, args...)...).exits(0).lines("")[0]
}

func profileRefuses(t *testing.T, why string, args ...string) {
	t.Helper()
	assert.Contains(t, start(t, "coopdemo", append([]string{"profile"}, args...)...).exits(1).stderr.String(), why)
}

func totals(l line) []any { return []any{l["xp"], l["coins"], l["runs"]} }

func TestRunsAddUpInAProfileThatBuysAndMoves(t *testing.T) {
	t.Parallel()
	s, root := startSignald(t), t.TempDir()
	dir, moved, file := filepath.Join(root, "ada"), filepath.Join(root, "moved"), filepath.Join(root, "export")
	profileRefuses(t, "holds no profile", dir)
	assert.NoDirExists(t, dir)

	for range 2 {
		bot, _ := s.host("--players", "1", "--steps", "10", "--profile", dir)
		bot.lastLine(0, "ended")
	}
	assert.Equal(t, []any{40.0, 20.0, 2.0}, totals(profileOf(t, dir)))
	bought := profileOf(t, dir, "--buy", "--export", file)
	assert.Equal(t, []any{10.0, 1.0}, []any{bought["coins"], bought["vigor"].(map[string]any)["level"]})
	profileRefuses(t, `10 of "coins", and 40 are needed`, dir, "--buy")
	profileRefuses(t, "exists", dir, "--export", file)

	profileRefuses(t, "damaged", moved, "--import", filepath.Join(dir, "profile.db"))
	assert.NoDirExists(t, moved)
	profileOf(t, moved, "--create")
	profileRefuses(t, "--replace", moved, "--import", file)
	assert.Equal(t, bought, profileOf(t, moved, "--import", file, "--replace"))

	require.NoError(t, os.Truncate(filepath.Join(moved, "profile.db"), 5000))
	profileRefuses(t, "It is left as it is", moved)
}

func TestOnlyThoseWhoFinishArePaidAndOnlyOnce(t *testing.T) {
	t.Parallel()
	s, root := startSignald(t), t.TempDir()
	dir := func(name string) string { return filepath.Join(root, name) }
	profileOf(t, dir("ada"), "--create", "--block", profileOf(t, dir("blocked"), "--create")["key"].(string))
	host, code := s.host("--steps", "600", "--profile", dir("host"))
	ada := []string{"--profile", dir("ada"), "--seat-file", dir("seat")}
	first := s.join(code, ada...)
	first.awaitLine("started")
	profileRefuses(t, "in use by another process", dir("ada"))
	first.signal(syscall.SIGKILL)
	first.exits(-1)

	again := s.join(code, ada...)
	again.awaitLine("started")
	host.signal(syscall.SIGTERM)
	again.awaitLine("migrated")
	blocked, watcher := s.join(code, "--profile", dir("blocked")), s.join(code, "--profile", dir("watcher"), "--spectate")
	assert.Equal(t, "the host has blocked this player", blocked.fails("removed")["message"])
	endAlike(600, again, watcher)

	earned := again.lines("earned")
	require.Len(t, earned, 1)
	assert.Equal(t, "saved", earned[0]["status"])
	assert.Equal(t, []any{earned[0]["xp"], earned[0]["coins"], 1.0}, totals(profileOf(t, dir("ada"))))
	host.exits(1)
	for _, name := range []string{"host", "blocked", "watcher"} {
		assert.Equal(t, []any{0.0, 0.0, 0.0}, totals(profileOf(t, dir(name))), name)
	}
}
