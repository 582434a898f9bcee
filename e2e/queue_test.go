//go:build integration && unix

package e2e

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
)

func (s signald) queue(args ...string) *process {
	return s.coopdemo(append([]string{"queue", "--json"}, args...)...)
}

func TestTwoQueuedBotsPlayEachOther(t *testing.T) {
	t.Parallel()
	for name, preset := range map[string][]string{"classic": {"--classic"}, "resilient": nil} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, args := startSignald(t), append([]string{"--steps", "60", "--timeout", "15s"}, preset...)
			one, two := s.queue(args...), s.queue(args...)
			agree(60, one, two)
			assert.ElementsMatch(t, []any{0.0, 1.0}, column(append(one.lines("started"), two.lines("started")...), "slot"))
			assert.Equal(t, line{"event": "searching", "seconds": 0.0, "found": 1.0, "players": 2.0}, one.lines("searching")[0])
			assert.Len(t, two.lines("matched"), 1)
		})
	}
}

func TestASearchOutlivesAKilledSignald(t *testing.T) {
	t.Parallel()
	s := startSignald(t, withSecret...)
	one := s.queue("--steps", "30")
	one.awaitLine("searching")
	s.signal(syscall.SIGKILL)
	agree(30, one, s.startAgain(withSecret...).queue("--steps", "30"))
}

func TestALoneBotGivesUpOrPlaysWithBots(t *testing.T) {
	t.Parallel()
	s := startSignald(t)
	s.queue("--timeout", "300ms").fails("timeout")
	agree(30, s.queue("--steps", "30", "--bots", "--patience", "100ms"))
}
