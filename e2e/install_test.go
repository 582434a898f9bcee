//go:build integration && unix && !race

package e2e

import (
	"flag"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var install = flag.Bool("install", false, "install the programs in both ways and use them, which takes git and some minutes")

func TestProgramsFromAnArchive(t *testing.T) {
	if !*install {
		t.Skip("needs -install")
	}
	out, name := t.TempDir(), "coopkit_"+runtime.GOOS+"_"+runtime.GOARCH
	shell(t, "..", nil, "go", "run", "./internal/release", "--out", out, "--target", runtime.GOOS+"/"+runtime.GOARCH)
	shell(t, out, nil, "tar", "xzf", name+".tar.gz")
	assert.FileExists(t, filepath.Join(out, name, "docs", "operating.md"))
	checkout, err := filepath.Abs("..")
	require.NoError(t, err)
	useInstalled(t, filepath.Join(out, name), []string{}) // no PATH, and so no Go
	env, err := servingEnv()
	require.NoError(t, err)
	makeAndShip(t, append(env[:len(env):len(env)], "GOPROXY=off", "GONOSUMDB=*"), "--kit", checkout)
}

func TestProgramsFromGoInstall(t *testing.T) {
	if !*install {
		t.Skip("needs -install")
	}
	// The repository has the checkout's files as they stand, committed or not.
	repository, bin := t.TempDir(), t.TempDir()
	checkout, err := filepath.Abs("..")
	require.NoError(t, err)
	shell(t, repository, nil, "git", "init", "--bare", "--initial-branch=main")
	there := []string{"GIT_DIR=" + repository, "GIT_WORK_TREE=" + checkout}
	shell(t, checkout, there, "git", "add", "--all")
	shell(t, checkout, there, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message=all")

	// The module cache is empty. With the flags of a release, the build cache has all but the kit.
	modules, flags := t.TempDir(), shell(t, "", nil, "go", "env", "GOFLAGS")+" -modcacherw -trimpath"
	env, err := servingEnv()
	require.NoError(t, err)
	env = append(env[:len(env):len(env)], "GOBIN="+bin, "GOPRIVATE="+module, "GOFLAGS="+flags, "CGO_ENABLED=0", "GOMODCACHE="+modules,
		// What the kit stands on comes from the usual cache, and git may use nothing but files.
		"GOPROXY=file://"+shell(t, "", nil, "go", "env", "GOMODCACHE")+"/cache/download,"+shell(t, "", nil, "go", "env", "GOPROXY"),
		"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+repository+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module)
	shell(t, bin, env, "go", "install", module+"/cmd/signald@latest", module+"/cmd/coopdemo@latest", module+"/cmd/coopkit@latest")
	assert.Contains(t, shell(t, bin, nil, "./signald", "--version"), "v0.0.0-")
	useInstalled(t, bin, env)
	makeAndShip(t, append(env, "GONOSUMDB=*"))
}

// makeAndShip takes a new game through the installed coopkit's commands.
func makeAndShip(t *testing.T, env []string, newArgs ...string) {
	browser, g := startChromium(t), makeGame(t, env, newArgs...)
	g.shipsAndPlays(browser)
	bench, _ := g.openWorkbench(browser)
	bench.close()
}

func shell(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), env...)
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return strings.TrimSpace(string(out))
}

// useInstalled has each program in a folder do its main job, outside the checkout.
func useInstalled(t *testing.T, bin string, env []string) {
	built := binDir
	binDir = bin
	t.Cleanup(func() { binDir = built })
	t.Chdir(t.TempDir())

	s := startSignald(t)
	host, code := s.host("--steps", "30", "--record", "run.replay")
	agree(30, host, s.join(code))
	assert.Contains(t, start(t, "coopkit", "inspect", "run.replay").exits(0).stdout.String(), "coopdemo")
	start(t, "coopdemo", "content", "content").exits(0)
	assert.Regexp(t, `(?m)^[0-9a-f]{64}  heroes$`, start(t, "coopkit", "hash", "content").exits(0).stdout.String())

	browser, site := startChromium(t), siteOf(t, awaitServing(startIn(t, env, "coopdemo", "--addr", "127.0.0.1:0", "--json")))
	host, code = site.host("--steps", "60")
	browser.openPage(site.url+"/?bot=1&join="+code).finishesWith(host, 60)
}
