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

func pastStep(step float64) func(line) bool {
	return func(l line) bool { return l["step"].(float64) > step }
}

func lastOf(lines []line) line { return lines[len(lines)-1] }

func TestAGuestsSaveResumesAndPaysOnce(t *testing.T) {
	t.Parallel()
	for preset, flags := range map[string][]string{"resilient": nil, "classic": {"--classic"}} {
		t.Run(preset, func(t *testing.T) {
			t.Parallel()
			s, dir := startSignald(t), t.TempDir()
			save, ann, bob := filepath.Join(dir, "run.save"), filepath.Join(dir, "ann"), filepath.Join(dir, "bob")
			host, code := s.host(append(flags, "--steps", "90", "--map", "ruins", "--profile", ann)...)
			guest := s.join(code, append(flags, "--save", save, "--profile", bob)...)
			agree(90, host)
			assert.EqualValues(t, 90, lastOf(guest.exits(0).lines("saved"))["step"])

			for _, status := range []string{"saved", "paidBefore"} {
				host, code = s.host(append(flags, "--resume", save, "--steps", "150", "--players", "3", "--profile", bob)...)
				bots := []*process{host, s.join(code, flags...), s.join(code, append(flags, "--profile", ann)...)}
				endAlike(150, bots...)
				for i, slot := range []float64{1, 2, 0} {
					started := bots[i].awaitLine("started")
					assert.Equal(t, []any{slot, 90.0}, []any{started["slot"], started["step"]})
				}
				assert.Equal(t, status, host.awaitLine("earned")["status"])
			}
		})
	}
}

func TestAStepOfAReplayOpensAsARoom(t *testing.T) {
	t.Parallel()
	s, path := startSignald(t), filepath.Join(t.TempDir(), "run.replay")
	start(t, "coopdemo", "bots", "--players", "2", "--steps", "90", "--record", path).exits(0)
	host, code := s.host("--resume", path, "--resume-at", "45", "--steps", "100")
	guest := s.join(code)
	endAlike(100, host, guest)
	assert.EqualValues(t, 45, guest.awaitLine("started")["step"])

	data, err := os.ReadFile(path)
	require.NoError(t, err)
	data[len(data)/2] ^= 1
	damaged := path + ".damaged"
	require.NoError(t, os.WriteFile(damaged, data, 0o600))
	for message, args := range map[string][]string{
		"is damaged":                {"--resume", damaged, "--save", damaged},
		"name another file":         {"--save", damaged},
		"cannot end on step 60":     {"--resume", path, "--steps", "60"},
		"0 to 90, and not step 500": {"--resume", path, "--resume-at", "500"},
	} {
		p := s.coopdemo(append([]string{"host"}, args...)...).exits(1)
		assert.Contains(t, p.stderr.String(), message)
		assert.Empty(t, p.stdout.String())
	}
	kept, _ := os.ReadFile(damaged)
	assert.Equal(t, data, kept)
}

func TestAKilledDedicatedHostIsBackUnderItsCode(t *testing.T) {
	t.Parallel()
	s, dir := startSignald(t), t.TempDir()
	save, bobs := filepath.Join(dir, "world.save"), filepath.Join(dir, "bob")
	command := []string{"host", "--json", "--dedicated", "--save", save, "--resume", save, "--steps", "1000000"}
	host, code := s.host(append(command[2:], "--players", "2")...)
	ann, bob := s.join(code), s.join(code, "--profile", bobs)
	assert.EqualValues(t, -1, host.awaitLine("started")["slot"])
	host.awaitLine("saved")

	host.signal(syscall.SIGKILL)
	takenOver := ann.awaitLine("migrated")["step"].(float64)
	host = s.coopdemo(command...)
	assert.Greater(t, host.awaitLine("started")["step"], takenOver-1, "the guests hand back what they have played")
	handedBack := bob.awaitLine("migrated", func(l line) bool { return l["host"] == -1.0 })["step"].(float64)
	hash := host.awaitLine("hash", pastStep(handedBack))
	assert.Equal(t, hash, bob.awaitLine("hash", pastStep(handedBack)))

	ann.signal(syscall.SIGINT)
	bob.signal(syscall.SIGINT)
	left := host.awaitLine("left", func(l line) bool { return l["slot"] == 1.0 })
	assert.Equal(t, false, left["final"])
	host.signal(syscall.SIGTERM)
	until(t, "all have stopped", func() bool { return isClosed(host.exited) && isClosed(bob.exited) })
	stoppedOn := lastOf(host.lines("saved"))["step"]
	assert.Greater(t, stoppedOn, left["step"])

	host, again := s.host(append(command[2:], "--players", "0")...)
	assert.Equal(t, code, again)
	assert.Equal(t, stoppedOn, host.awaitLine("started")["step"])
	assert.EqualValues(t, 1, s.join(code, "--profile", bobs).awaitLine("started")["slot"])
}
