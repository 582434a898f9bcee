//go:build integration && unix

package e2e

import (
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

var withSecret = []string{"--secret", "sixteen or more bytes"}

// startAgain starts a signald at the address of one that has exited.
func (s signald) startAgain(args ...string) signald {
	s.t.Helper()
	until(s.t, "signald exits", func() bool { return isClosed(s.exited) })
	p := start(s.t, "signald", append(args, "--addr", s.addr)...)
	p.await("its address", func() bool { return listening.MatchString(p.stderr.String()) })
	return signald{p, s.addr}
}

// joinOnceBack joins as a person would, trying again while the room is unknown.
func (s signald) joinOnceBack(code string, args ...string) (p *process) {
	s.t.Helper()
	until(s.t, "the room is back", func() bool {
		time.Sleep(200 * time.Millisecond)
		p = s.join(code, args...)
		return p.lines("")[0]["cause"] != "unknownCode"
	})
	return p
}

func TestALobbyOutlivesAKilledSignald(t *testing.T) {
	t.Parallel()
	for name, preset := range map[string][]string{"classic": {"--classic"}, "resilient": nil} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, knowing := startSignald(t, withSecret...), append([]string{"--password", "swordfish"}, preset...)
			host, code := s.host(append(knowing, "--players", "3", "--steps", "60")...)
			first := s.join(code, knowing...)
			s.signal(syscall.SIGKILL)
			s = s.startAgain(withSecret...)

			began := time.Now()
			assert.Equal(t, "wrongPassword", s.joinOnceBack(code, preset...).fails("room")["cause"])
			t.Logf("the room was back after %v", time.Since(began))
			endAlike(60, host, first, s.join(code, knowing...))
		})
	}
}

func TestARunOutlivesAKilledSignald(t *testing.T) {
	t.Parallel()
	s, seat := startSignald(t, withSecret...), filepath.Join(t.TempDir(), "seat")
	host, code := s.host("--players", "3", "--steps", "900")
	stayer, leaver := s.join(code), s.join(code, "--seat-file", seat)
	leaver.awaitLine("hash", func(l line) bool { return l["step"] == 60.0 })
	s.signal(syscall.SIGKILL)
	leaver.signal(syscall.SIGKILL)
	s = s.startAgain(withSecret...)

	again := s.join(code, "--seat-file", seat)
	newcomer := s.join(code)
	assert.Equal(t, []any{2.0, 3.0}, []any{again.awaitLine("started")["slot"], newcomer.awaitLine("started")["slot"]})
	assert.Empty(t, stayer.lines("reconnecting"))

	host.signal(syscall.SIGKILL)
	endAlike(900, stayer, again, newcomer)
	assert.Len(t, newcomer.migrations(), 1)
}
