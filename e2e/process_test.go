//go:build integration && unix

package e2e

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/coopkit/coopkit/internal/capture"
)

// process is one of the built programs. It is killed when its test ends.
type process struct {
	t              *testing.T
	cmd            *exec.Cmd
	stdout, stderr capture.Text
	exited         chan struct{}
}

// watchSources has go test's cache notice changes to the programs, which this
// package does not import: it watches the folders that a test reads.
var watchSources = sync.OnceFunc(func() {
	for _, dir := range []string{"../cmd", "../internal", "../web", "../coop", "testdata"} {
		_ = filepath.WalkDir(dir, func(string, fs.DirEntry, error) error { return nil })
	}
})

func start(t *testing.T, program string, args ...string) *process {
	t.Helper()
	return startIn(t, []string{}, program, args...) // the developer's SIGNALD_* must not count
}

func startIn(t *testing.T, env []string, program string, args ...string) *process {
	t.Helper()
	watchSources()
	if slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--domain") }) {
		require.NotEmpty(t, os.Getenv(binDirVariable), "--domain needs a namespace, from which no public CA can be reached")
	}
	p := &process{t: t, cmd: exec.Command(filepath.Join(binDir, program), args...), exited: make(chan struct{})}
	p.cmd.Stdout, p.cmd.Stderr = &p.stdout, &p.stderr
	p.cmd.Env = env
	require.NoError(t, p.cmd.Start())
	go func() {
		defer close(p.exited)
		_ = p.cmd.Wait() // exits checks the status
	}()
	t.Cleanup(func() {
		_ = p.cmd.Process.Kill()
		<-p.exited
		if t.Failed() {
			t.Logf("%s %q\n%s%s", program, args, &p.stdout, &p.stderr)
		}
	})
	return p
}

func (p *process) signal(s os.Signal) { require.NoError(p.t, p.cmd.Process.Signal(s)) }

// exits waits for the end, and checks the exit status.
func (p *process) exits(status int) *process {
	p.t.Helper()
	until(p.t, "the program exits", func() bool { return isClosed(p.exited) })
	require.Equal(p.t, status, p.cmd.ProcessState.ExitCode())
	return p
}

// await waits for the program to have written something.
func (p *process) await(what string, written func() bool) {
	p.t.Helper()
	seen := -1
	until(p.t, "the program writes "+what, func() bool {
		exited, size := isClosed(p.exited), p.stdout.Len()+p.stderr.Len()
		// A dozen tests that parse at every poll would starve the servers in this process.
		found := size != seen && written()
		seen = size
		require.True(p.t, found || !exited, "the program exited without writing %s", what)
		return found
	})
}

// line is one line of --json.
type line map[string]any

// lines returns the lines of one event so far, or all of them for "".
func (p *process) lines(event string) (found []line) {
	p.t.Helper()
	for _, text := range p.stdout.Lines() {
		var l line
		require.NoError(p.t, json.Unmarshal([]byte(text), &l), text)
		if event == "" || l["event"] == event {
			found = append(found, l)
		}
	}
	return found
}

// awaitLine returns the first line of an event that meets every condition.
func (p *process) awaitLine(event string, conditions ...func(line) bool) line {
	p.t.Helper()
	var found []line
	p.await("a line for "+event, func() bool {
		found = p.lines(event)
		for _, met := range conditions {
			found = slices.DeleteFunc(found, func(l line) bool { return !met(l) })
		}
		return len(found) > 0
	})
	return found[0]
}
