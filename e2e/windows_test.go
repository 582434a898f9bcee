//go:build integration && linux

package e2e

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var windowsDir = flag.String("windows", "", "a folder with the programs for Windows, to run under Wine; .ci/windows gives it")

// linkWine puts Wine among the built programs.
var linkWine = sync.OnceValue(func() error {
	wine, err := exec.LookPath("wine")
	if err != nil {
		return err
	}
	return os.Symlink(wine, filepath.Join(binDir, "wine"))
})

// system runs the programs that were built for it.
type system struct {
	start func(t *testing.T, program string, args ...string) *process
	// path spells a path of this machine as the system does.
	path func(string) string
}

var (
	linux   = system{start, func(path string) string { return path }}
	windows = system{startOnWine, func(path string) string { return "Z:" + strings.ReplaceAll(path, "/", `\`) }}
)

func needWindows(t *testing.T) {
	if *windowsDir == "" {
		t.Skip(".ci/windows runs this")
	}
	require.NoError(t, linkWine())
}

func startOnWine(t *testing.T, program string, args ...string) *process {
	t.Helper()
	env := []string{"LC_ALL=C.UTF-8"}
	for _, name := range []string{"PATH", "WINEPREFIX", "WINEDEBUG", "WINEDLLOVERRIDES"} {
		env = append(env, name+"="+os.Getenv(name))
	}
	return startIn(t, env, "wine", append([]string{filepath.Join(*windowsDir, program+".exe")}, args...)...)
}

// serve starts signald, and returns its address.
func (s system) serve(t *testing.T) string {
	p := s.start(t, "signald", "--addr", "127.0.0.1:0")
	p.await("its address", func() bool { return listening.MatchString(p.stderr.String()) })
	return "ws://" + listening.FindStringSubmatch(p.stderr.String())[1]
}

// home is a player's folder on a system.
type home struct {
	system

	t   *testing.T
	dir string
}

func newHome(t *testing.T, s system) home {
	dir := filepath.Join(t.TempDir(), "Zoë's games")
	require.NoError(t, os.Mkdir(dir, 0o700))
	return home{s, t, dir}
}

func (h home) file(name string) string { return h.path(filepath.Join(h.dir, name)) }

func (h home) play(server string, args ...string) *process {
	return h.start(h.t, "coopdemo", append(args, "--json", "--signal", server, "--loopback-only",
		"--profile", h.file("profile"), "--record", h.file("run.replay"), "--seat-file", h.file("seat"), "--cache", h.file("cache"))...)
}

func (h home) profile() *process { return h.start(h.t, "coopdemo", "profile", h.file("profile")) }

func TestWindowsPlaysLinuxWithAProfileAndAReplay(t *testing.T) {
	needWindows(t)
	onWindows, onLinux := newHome(t, windows), newHome(t, linux)
	for _, pair := range [][2]home{{onWindows, onLinux}, {onLinux, onWindows}} {
		server := pair[0].serve(t)
		host := pair[0].play(server, "host", "--steps", "600", "--map", "ruins")
		guest := pair[1].play(server, "join", host.awaitLine("lobby")["code"].(string))
		guest.awaitLine("started")
		assert.Contains(t, onWindows.profile().exits(1).stderr.String(), "in use by another process")
		agree(600, host, guest)
		assert.Equal(t, "direct", guest.awaitLine("ended")["stats"].(map[string]any)["path"])

		for i, recorder := range pair {
			other := home{pair[1-i].system, t, recorder.dir}
			agree(600, host, other.start(t, "coopdemo", "replay", "--json", other.file("run.replay")))
		}
	}
	assert.Contains(t, windows.start(t, "coopkit", "inspect", onWindows.file("run.replay")).exits(0).stdout.String(), "windows/amd64")

	kept := onWindows.profile().exits(0).lines("")[0]
	assert.EqualValues(t, 2, kept["runs"])
	assert.Equal(t, totals(kept), totals(profileOf(t, filepath.Join(onWindows.dir, "profile"))), "Linux opens the same folder")
}

func TestWindowsTakesItsSeatAndProfileBackAfterACrash(t *testing.T) {
	needWindows(t)
	onWindows, server := newHome(t, windows), windows.serve(t)
	host := newHome(t, linux).play(server, "host", "--steps", "900")
	code := host.awaitLine("lobby")["code"].(string)
	first := onWindows.play(server, "join", code)
	first.awaitLine("hash", func(l line) bool { return l["step"] == 60.0 })
	first.signal(syscall.SIGKILL)
	first.exits(-1)

	again := onWindows.play(server, "join", code)
	assert.EqualValues(t, 1, again.awaitLine("started")["slot"])
	host.signal(syscall.SIGKILL)
	again.awaitLine("migrated")
	assert.EqualValues(t, 900, again.lastLine(0, "ended")["step"])
	assert.EqualValues(t, 1, onWindows.profile().exits(0).lines("")[0]["runs"])
}
