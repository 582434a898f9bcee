//go:build integration && unix

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// endAlike checks that the bots end on one step and hash, whenever they came in.
func endAlike(steps float64, bots ...*process) {
	t := bots[0].t
	t.Helper()
	for _, bot := range bots {
		ended := bot.lastLine(0, "ended")
		assert.Equal(t, []any{steps, bots[0].lastLine(0, "ended")["hash"]}, []any{ended["step"], ended["hash"]})
	}
}

// migrations returns those of a run that has ended. One on its last step is left out: that
// is the host going home before this guest has heard all that the link had to say.
func (p *process) migrations() []line {
	last := p.awaitLine("ended")["step"]
	return slices.DeleteFunc(p.lines("migrated"), func(l line) bool { return l["step"] == last })
}

func TestAGuestTakesOverFromAHostThatIsKilledOrLeaves(t *testing.T) {
	t.Parallel()
	for _, signal := range []os.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			host, second, third := trio(t, "--steps", "300")
			host.signal(signal)
			endAlike(300, second, third)
			assert.NotZero(t, third.awaitLine("migrated")["host"])
			assert.Zero(t, third.awaitLine("left")["slot"])
		})
	}
}

func TestARestartedGuestTakesItsSlotBack(t *testing.T) {
	t.Parallel()
	s, seat := startSignald(t), filepath.Join(t.TempDir(), "seat")
	host, code := s.host("--steps", "600")
	first := s.join(code, "--seat-file", seat, "--name", "Ada")
	first.awaitLine("hash", func(l line) bool { return l["step"] == 60.0 })
	first.signal(syscall.SIGKILL)

	again := s.join(code, "--seat-file", seat)
	watcher, newcomer := s.join(code, "--spectate"), s.join(code)
	endAlike(600, host, again, watcher, newcomer)
	started := again.awaitLine("started")
	assert.Contains(t, host.lines("joined"), line{"event": "joined", "slot": 1.0, "step": started["step"], "name": "Ada", "returning": true})
	assert.Equal(t, []any{1.0, -1.0, 2.0}, []any{started["slot"], watcher.awaitLine("started")["slot"], newcomer.awaitLine("started")["slot"]})

	info, err := os.Stat(seat)
	require.NoError(t, err)
	assert.EqualValues(t, 0o600, info.Mode().Perm())
}

func TestASeatFileThatHoldsSomethingElseIsLeftAlone(t *testing.T) {
	t.Parallel()
	notes := filepath.Join(t.TempDir(), "notes")
	require.NoError(t, os.WriteFile(notes, []byte("milk\n"), 0o600))
	assert.Contains(t, startSignald(t).coopdemo("join", "ABCDEF", "--seat-file", notes).exits(1).stderr.String(), "does not hold a seat token")
	kept, err := os.ReadFile(notes)
	require.NoError(t, err)
	assert.Equal(t, "milk\n", string(kept))
}
