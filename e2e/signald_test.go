//go:build integration && unix

package e2e

import (
	"net/http"
	"regexp"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// signald is the server's process, and starts the bots that use it.
type signald struct {
	*process

	addr string
}

var listening = regexp.MustCompile(`listening addr=(\S+)\n`)

func startSignald(t *testing.T, args ...string) signald {
	t.Helper()
	p := start(t, "signald", append(args, "--addr", "127.0.0.1:0")...)
	p.await("its address", func() bool { return listening.MatchString(p.stderr.String()) })
	return signald{p, listening.FindStringSubmatch(p.stderr.String())[1]}
}

func (s signald) coopdemo(args ...string) *process {
	s.t.Helper()
	return start(s.t, "coopdemo", append(args, "--signal", "ws://"+s.addr, "--loopback-only")...)
}

// host returns once the room is open.
func (s signald) host(args ...string) (p *process, code string) {
	s.t.Helper()
	p = s.coopdemo(append([]string{"host", "--json"}, args...)...)
	return p, p.awaitLine("lobby")["code"].(string)
}

// join returns once the guest is in the room, so that slots follow the calls.
func (s signald) join(code string, args ...string) *process {
	s.t.Helper()
	p := s.coopdemo(append([]string{"join", code, "--json"}, args...)...)
	p.await("its first line", func() bool { return len(p.stdout.Lines()) > 0 })
	return p
}

func TestSignaldIsHealthyAndStopsCleanly(t *testing.T) {
	t.Parallel()
	s := startSignald(t)
	client := http.Client{Timeout: patience, Transport: &http.Transport{DisableKeepAlives: true}}
	for _, route := range []string{"/healthz", "/readyz"} {
		response, err := client.Get("http://" + s.addr + route)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Equal(t, http.StatusOK, response.StatusCode, route)
	}

	host, _ := s.host("--classic")
	s.signal(syscall.SIGTERM)
	assert.Empty(t, s.exits(0).stdout.String())
	s.startAgain() // with another secret, so that the room cannot come back
	assert.Equal(t, "shuttingDown", host.fails("room")["cause"])
}

func TestSignaldOnATakenPort(t *testing.T) {
	t.Parallel()
	addr := startSignald(t).addr
	assert.Contains(t, start(t, "signald", "--addr", addr).exits(1).stderr.String(), addr)
}

func TestSignaldRoomSize(t *testing.T) {
	t.Parallel()
	s := startSignald(t, "--room-size", "1")
	_, code := s.host()
	assert.Equal(t, "full", s.join(code).fails("room")["cause"])
}
