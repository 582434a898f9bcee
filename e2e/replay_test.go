//go:build integration && unix

package e2e

import (
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestARecordingPlaysToTheSameHashes(t *testing.T) {
	t.Parallel()
	s, dir := startSignald(t), t.TempDir()
	whole, cut := filepath.Join(dir, "whole.replay"), filepath.Join(dir, "cut.replay")
	host, code := s.host("--players", "2", "--steps", "300", "--record", whole)
	guest := s.join(code, "--record", cut)
	guest.awaitLine("hash", func(l line) bool { return l["step"] == 180.0 })
	guest.signal(syscall.SIGKILL)
	host.exits(0)
	agree(300, host, start(t, "coopdemo", "replay", "--json", whole))

	played := start(t, "coopdemo", "replay", "--json", cut).exits(0)
	assert.Equal(t, true, played.awaitLine("ended")["cutOff"])
	assert.Contains(t, played.stderr.String(), "the replay is cut off after step")
	assert.Subset(t, host.lines("hash"), played.lines("hash"))
	assert.Contains(t, start(t, "coopkit", "inspect", cut).exits(0).stdout.String(), "where the file is cut off")

	other := filepath.Join(dir, "content")
	start(t, "coopdemo", "content", other).exits(0)
	require.NoError(t, os.WriteFile(filepath.Join(other, "more.json"), []byte("1"), 0o644))
	assert.Contains(t, start(t, "coopdemo", "replay", "--content", other, whole).exits(1).stderr.String(), "made with other content")
}

func TestAPathThatCannotBeRecordedToIsRefusedBeforeTheRun(t *testing.T) {
	t.Parallel()
	p := start(t, "coopdemo", "bots", "--record", filepath.Join(t.TempDir(), "no", "such.replay")).exits(1)
	assert.Contains(t, p.stderr.String(), "no such file or directory")
	assert.Empty(t, p.stdout.String())
}

func TestAReplayThatCannotBeWrittenFailsTheProgram(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has /dev/full")
	}
	p := start(t, "coopdemo", "bots", "--steps", "30", "--record", "/dev/full").exits(1)
	assert.Contains(t, p.stderr.String(), "no space left on device")
}

func TestAFlippedBitFailsEveryPeerWithOneReport(t *testing.T) {
	t.Parallel()
	s, file := startSignald(t), filepath.Join(t.TempDir(), "desync.replay")
	host, code := s.host("--players", "3", "--steps", "6000")
	sound := s.join(code)
	sound.awaitLine("lobby")
	odd := s.join(code, "--desync-at", "100", "--report", file)
	first := host.fails("desync")
	for _, bot := range []*process{sound, odd} {
		assert.Equal(t, first, bot.fails("desync"))
	}
	assert.Equal(t, []any{120.0, []any{2.0}, 100.0, 100.0}, []any{first["step"], first["odd"], first["earliest"], first["latest"]})
	require.Len(t, first["fields"], 1)
	assert.Regexp(t, `^Rand: \d+, \d+$`, first["fields"].([]any)[0])

	assert.Contains(t, start(t, "coopkit", "inspect", file).exits(0).stdout.String(), first["fields"].([]any)[0])
	assert.Contains(t, start(t, "coopdemo", "replay", "--json", file).fails("desync")["message"], "as slot 0 had")
	start(t, "coopdemo", "replay", "--json", "--desync-at", "100", file).lastLine(0, "ended")
}

func TestBotsHealTheirHost(t *testing.T) {
	t.Parallel()
	bots := start(t, "coopdemo", "bots", "--json", "--players", "3", "--steps", "150", "--heal", "--desync-at", "30").exits(0)
	bots.checkedLines()
	assert.Equal(t, []any{0.0}, bots.awaitLine("desynced")["odd"])
	assert.Len(t, bots.lines("resynced"), 1)
	assert.Len(t, bots.lines("ended"), 3)
}
