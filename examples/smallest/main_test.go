package main

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/signal/server"
)

// With this variable set the test binary is the game, which saves building it.
const beTheGame = "SMALLEST_BE_THE_GAME"

func TestMain(m *testing.M) {
	if os.Getenv(beTheGame) != "" {
		main()
		return
	}
	m.Run()
}

type program struct {
	*exec.Cmd
	keyboard io.Writer
	screen   *bufio.Scanner
}

func start(t *testing.T, args ...string) program {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, os.Args[0], append(args, "-loopback")...)
	cmd.Env, cmd.Stderr = append(os.Environ(), beTheGame+"=1"), os.Stderr
	stdin, err := cmd.StdinPipe()
	require.NoError(t, err)
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	return program{cmd, stdin, bufio.NewScanner(stdout)}
}

// await returns the rest of the next line that has the prefix.
func (p program) await(t *testing.T, prefix string) string {
	for p.screen.Scan() {
		if rest, ok := strings.CutPrefix(p.screen.Text(), prefix); ok {
			return rest
		}
	}
	require.FailNow(t, "the program never printed "+prefix)
	return ""
}

func (p program) typeLines(t *testing.T, lines string) {
	_, err := io.WriteString(p.keyboard, lines)
	require.NoError(t, err)
}

func TestTwoProgramsPlayToTheEnd(t *testing.T) {
	rooms, err := server.New(server.Options{})
	require.NoError(t, err)
	web := httptest.NewServer(rooms)
	defer web.Close()
	defer func() { assert.NoError(t, rooms.Shutdown(t.Context())) }()

	host := start(t, "-server", web.URL)
	code, _, _ := strings.Cut(host.await(t, "room "), " ")
	guest := start(t, "-server", web.URL, "-join", code)
	host.await(t, "type words")
	guest.await(t, "type words")

	host.typeLines(t, "heave\n")
	guest.await(t, "player 1 pushes the cart to 5")
	guest.typeLines(t, strings.Repeat("with all my might\n", 5))
	for _, p := range []program{host, guest} {
		p.await(t, "player 2 pushes the cart to 55")
		p.await(t, "{home}")
		assert.NoError(t, p.Wait())
	}
}

func TestItIsUnder80Lines(t *testing.T) {
	source, err := os.ReadFile("main.go")
	require.NoError(t, err)
	assert.Less(t, bytes.Count(source, []byte("\n")), 80)
}
