//go:build unix

package cli_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/cli"
)

const childVariable = "CLI_TEST_CHILD"

func TestMain(m *testing.M) {
	if os.Getenv(childVariable) != "" {
		cli.Main("stubborn", "Stops only when its input ends.", &stubborn{})
	}
	m.Run()
}

type stubborn struct{}

func (stubborn) Run(ctx context.Context, env cli.Env) error {
	fmt.Fprintln(env.Stdout, "running")
	<-ctx.Done()
	fmt.Fprintln(env.Stdout, "stopping")
	_, err := io.Copy(io.Discard, os.Stdin)
	return err
}

func TestFirstSignalCancelsAndSecondKills(t *testing.T) {
	child := exec.CommandContext(t.Context(), os.Args[0])
	child.Env = append(os.Environ(), childVariable+"=1")
	_, err := child.StdinPipe() // open until the child has gone
	require.NoError(t, err)
	stdout, err := child.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, child.Start())

	lines := bufio.NewScanner(stdout)
	signalAfter := func(line string, signal os.Signal) {
		require.True(t, lines.Scan())
		require.Equal(t, line, lines.Text())
		require.NoError(t, child.Process.Signal(signal))
	}
	signalAfter("running", os.Interrupt)
	signalAfter("stopping", syscall.SIGTERM)
	assert.EqualError(t, child.Wait(), "signal: terminated")
}
